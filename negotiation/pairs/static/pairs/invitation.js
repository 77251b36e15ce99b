import { byId, setText } from "../parley/dom.js";
import { LiveState } from "../parley/live.js";
import { offerNotification, summon } from "../live/summons.js";

const live = new LiveState(JSON.parse(byId("page").textContent));
const follow = () => live.state.go && summon(gettext("The other person has joined"), live.state.go);
live.addEventListener("change", follow);
follow();

offerNotification(byId("notify"));
byId("link").addEventListener("focus", ({ target }) => target.select());
// Browsers offer the clipboard on https and on localhost only.
byId("copy").hidden = !navigator.clipboard;
byId("copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(byId("link").value);
  setText(byId("copy"), gettext("Copied"));
});
