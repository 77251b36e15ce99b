import { appendNew, byId, element, setText, whenChanged } from "../parley/dom.js";
import { breachWords, gauge, pointsLabel, termsList } from "./points.js";

export function startThread(desk) {
  const thread = byId("thread");

  function render() {
    const { moves } = desk.state;
    byId("thread-empty").hidden = moves.length > 0;
    thread.hidden = moves.length === 0;
    if (appendNew(thread, moves, (move) => turn(move, moves, desk.settings.partner))) thread.scrollTop = thread.scrollHeight;
  }

  // Its height follows the editor's, which is built later.
  new ResizeObserver(() => (thread.scrollTop = thread.scrollHeight)).observe(thread);
  desk.live.addEventListener("change", render);
  render();
}

// With turns, the other side's last offer stands below the thread.
export function startTable(desk) {
  const showGauge = whenChanged((utility) => byId("table-gauge").replaceChildren(gauge(utility, desk.settings)));

  function render() {
    const [{ round }, onTable] = [desk.state, desk.theirLastOffer];
    byId("on-table").hidden = !onTable;
    if (!onTable) return;
    showGauge(onTable.utility);
    setText(byId("table-breaches"), breachWords(gettext("You cannot accept this: it breaks your hard limits."), onTable));
    byId("on-table").classList.toggle("answered", !round.my_turn);
    byId("accept").setAttribute("aria-disabled", !round.my_turn || onTable.breaches.length > 0);
    byId("final-offer").hidden = !round.my_turn || round.may_offer;
  }

  desk.live.addEventListener("change", render);
  render();
}

function turn(move, moves, partner) {
  const endings = {
    accept: gettext("Accepted the offer."),
    reject: gettext("Rejected the offer."),
    enter: gettext("Entered a deal in private."),
    end: gettext("Ended the negotiation."),
    timeout: gettext("Time ran out."),
    failure: gettext("The other side could not go on."),
    stop: gettext("The round was stopped."),
  };
  const helpers = { agent: gettext("by your assistant"), autopilot: gettext("by autopilot"), stall_net: gettext("by autopilot's fallback") };
  const isOffer = move.kind === "offer";
  const isNobodys = ["timeout", "failure", "stop"].includes(move.kind);
  const earlier = moves.findLast((other) => other.id < move.id && other.mine === move.mine && other.kind === "offer");
  const isWords = move.kind === "say";
  return element(
    "article",
    { class: `turn ${move.mine ? "mine" : "theirs"} ${isWords ? "" : "deal"}` },
    !isNobodys &&
      element(
        "p",
        { class: isWords && !move.assisted_by ? "unseen" : "row apart" },
        element("span", {}, element("strong", {}, move.mine ? gettext("You") : partner), " ", element("span", { class: "note" }, helpers[move.assisted_by])),
        isOffer && move.utility !== null && element("span", { class: "note number" }, interpolate(gettext("%s for you"), [pointsLabel(move.utility)])),
      ),
    isOffer ? termsList(move.terms, earlier?.terms) : !isWords && element("p", {}, endings[move.kind]),
    move.message ? element("p", { class: "words", dir: "auto" }, move.message) : null,
  );
}
