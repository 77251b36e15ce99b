import { byId, fill, setText } from "../parley/dom.js";

const HURRY_SECONDS = 60;

function talkStatus({ moves }) {
  const entry = moves.find((move) => move.kind === "enter");
  if (!entry) return gettext("Free talk");
  return entry.mine ? gettext("Waiting for their entry…") : gettext("They have entered a deal. Enter yours.");
}

export function startStatus(desk) {
  const { live, settings } = desk;
  const title = document.title;
  let hasAskedIfOver = false;

  function render() {
    const { round } = desk.state;
    let turn = round.my_turn ? gettext("Your turn") : fill(gettext("Waiting for %(partner)s…"), settings);
    if (settings.is_free_talk) turn = talkStatus(desk.state);
    if (round.status !== "running") turn = gettext("The negotiation is over");
    setText(byId("turn"), turn);
    byId("turn").classList.toggle("mine", round.my_turn);
    byId("turn").classList.toggle("plain", turn === gettext("Free talk"));
    document.title = round.my_turn && document.hidden ? `● ${turn} · ${title}` : title;
    if (settings.n_steps) {
      const step = Math.min(settings.n_steps, Math.floor(round.moves_made / 2) + 1);
      const left = settings.n_steps - desk.state.moves.filter((move) => move.mine && move.kind === "offer").length;
      const steps = fill(gettext("Step %(step)s of %(steps)s"), { step, steps: settings.n_steps });
      setText(byId("steps"), settings.is_free_talk ? interpolate(ngettext("%s offer left", "%s offers left", left), [left]) : steps);
    }
    tick();
  }

  function tick() {
    const { deadline, status } = desk.state.round;
    if (!deadline || status !== "running") return;
    const seconds = Math.max(0, Math.ceil((deadline - live.now()) / 1000));
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    setText(byId("clock"), fill(gettext("%(time)s left"), { time }));
    byId("clock").classList.toggle("hurry", seconds <= HURRY_SECONDS);
    if (seconds === 0 && !hasAskedIfOver) setTimeout(() => live.refresh(), 1000);
    hasAskedIfOver = seconds === 0;
  }

  live.addEventListener("change", render);
  live.addEventListener("connection", () => {
    setText(byId("connection"), live.reachable ? "" : gettext("Reconnecting… Your draft is kept, and the clock goes on."));
  });
  document.addEventListener("visibilitychange", () => {
    desk.note(document.hidden ? "page_hidden" : "page_shown");
    render();
  });
  setInterval(tick, 250);
  render();
}
