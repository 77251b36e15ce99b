// Free talk: the offer that stands, and messages, which wait in the tab until the server has them.
import { byId, element, isComposing, setText, tabCopy, whenChanged } from "../parley/dom.js";
import { breachWords, pointsLabel, termsList } from "./points.js";

const RETRY_MS = 1500;

export function startFreeTalk(desk) {
  const { draft, settings } = desk;
  const key = `${settings.url}unsent`;
  const unsent = tabCopy(key) ?? [];
  let [isSending, lastSent] = [false, 0];

  const showStanding = whenChanged((offer) => {
    byId("on-table").className = `standing ${offer ? (offer.mine ? "mine" : "theirs") : ""}`;
    if (!offer) return byId("standing").replaceChildren(element("p", { class: "note" }, gettext("No offer is on the table.")));
    const worth = offer.utility === null ? "" : ` · ${interpolate(gettext("%s for you"), [pointsLabel(offer.utility)])}`;
    const title = element("p", {}, element("strong", {}, offer.mine ? gettext("Your offer") : gettext("Their offer")), worth);
    const breaches = breachWords(gettext("You cannot accept this: it breaks your hard limits."), offer);
    byId("standing").replaceChildren(title, termsList(offer.terms), element("p", { class: "notice bad" }, breaches));
  });
  const showUnsent = whenChanged((texts) => byId("unsent").replaceChildren(...texts.map((text) => element("p", { class: "turn mine words", dir: "auto" }, text))));

  function render() {
    const [offer, due] = [desk.standingOffer, desk.state.round.messages_due];
    showStanding(offer ?? null);
    showUnsent(unsent.filter((message) => !hasArrived(message)).map(({ text }) => text));
    byId("accept").hidden = !(settings.closes_in_private ? offer : desk.offerToAnswer);
    byId("reject").hidden = !desk.may("reject");
    byId("accept").setAttribute("aria-disabled", !desk.may(settings.closes_in_private ? "enter" : "accept") || offer?.breaches.length > 0);
    setText(byId("messages-due"), due ? interpolate(ngettext("Talk first: a deal needs %s more message.", "Talk first: a deal needs %s more messages.", due), [due]) : "");
  }

  const hasArrived = ({ seen, text }) => desk.state.moves.some((move) => move.mine && move.id > seen && move.message === text);

  // A message keeps its `seen` through every try, so that the server can tell a repeat.
  async function sendAll() {
    if (isSending) return;
    isSending = true;
    while (unsent.length) {
      unsent[0].seen ??= Math.max(desk.state.round.moves_made, lastSent);
      tabCopy(key, unsent);
      const reply = await desk.post("move", { kind: "say", seen: unsent[0].seen, message: unsent[0].text });
      if (["offline", "too_fast"].includes(reply.code)) {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      if (reply.code === "repeated") await desk.live.refresh();
      const [{ text }, isRefused] = [unsent.shift(), !reply.ok && reply.code !== "repeated"];
      lastSent = reply.number ?? lastSent;
      if (isRefused) draft.edit({}, [text, draft.message].filter(Boolean).join(" "));
      setText(byId("say-refusal"), isRefused ? reply.error : "");
      tabCopy(key, unsent);
      render();
    }
    isSending = false;
  }

  function say(event) {
    event.preventDefault();
    const text = byId("message").value.trim();
    if (!text) return;
    unsent.push({ text });
    tabCopy(key, unsent);
    byId("message").value = "";
    draft.edit({}, "");
    byId("message").focus();
    render();
    sendAll();
  }

  byId("say-form").addEventListener("submit", say);
  byId("message").addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && !isComposing(event) && say(event));
  byId("reject").addEventListener("click", ({ detail: taps }) => taps > 1 || desk.move("reject", desk.state.round.moves_made));
  desk.live.addEventListener("change", render);
  render();
  sendAll();
}
