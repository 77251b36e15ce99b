// The lobby, and the wait until a group is ready. Its socket is what shows that the person is there.
import { minutesAndSeconds, offerNotification, summon } from "../live/summons.js";
import { byId, element, fill, setText } from "../parley/dom.js";
import { LiveState } from "../parley/live.js";

const live = new LiveState(JSON.parse(byId("page").textContent));
const seats = byId("seats");

function render() {
  const { go, present } = live.state;
  if (go) return summon(gettext("The wait is over"), go);
  if (!seats) return;
  const size = Number(seats.dataset.size);
  // The count can lag behind this page's own arrival.
  const here = Math.max(1, present);
  seats.replaceChildren(...Array.from({ length: size }, (_, index) => element("span", { class: index < here && "taken" })));
  setText(byId("present"), fill(gettext("%(here)s of %(size)s people here, counting you."), { here, size }));
}

function tick() {
  const { since, deadline } = live.state;
  const times = { waited: minutesAndSeconds(live.now() - since), left: minutesAndSeconds(deadline - live.now()) };
  const text = since ? gettext("You have waited %(waited)s, and will wait at most %(left)s more.") : gettext("You will wait at most %(left)s more.");
  setText(byId("clock"), fill(text, times));
}

live.addEventListener("change", render);
live.addEventListener("begun", () => live.refresh());
live.addEventListener("connection", () => {
  setText(byId("connection"), live.reachable ? "" : gettext("Reconnecting… Your place is kept."));
});
offerNotification(byId("notify"));
setInterval(tick, 250);
tick();
render();
