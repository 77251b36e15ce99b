// What the assistant does outside its panel: toasts, the board, highlights, proposals and the undo.
import { confirmMove, withdrawConfirmation } from "../negotiation/confirmation.js";
import { byId, element, setText, whenChanged } from "../parley/dom.js";

const BUTTONS = { reject: "send", accept: "accept", end: "end", say: "say", decline: "reject", enter: "enter" };
const MOST_TOASTS = 3;
const TOAST_MS = 6000;
const MS_PER_LETTER = 50;

export function startEffects(desk) {
  let isReviewing = false;

  const showBoard = whenChanged((html) => {
    // The server has cut it down to a few harmless tags.
    byId("board").innerHTML = html;
    byId("board").hidden = !html;
  });

  // A dialog that opened by itself would take the keys from somebody who is typing.
  const propose = whenChanged((asked) => {
    if (isReviewing) withdrawConfirmation();
    const proposals = {
      accept: gettext("Your assistant proposes to accept the offer."),
      end: gettext("Your assistant proposes to end the negotiation."),
      offer: gettext("Your assistant proposes to send an offer."),
      say: gettext("Your assistant proposes to send a message."),
      reject: gettext("Your assistant proposes to reject the offer."),
      enter: gettext("Your assistant proposes to enter a deal."),
    };
    byId("proposal").hidden = !asked;
    setText(byId("proposal-words"), asked ? proposals[asked.kind] : "");
  });

  async function review() {
    const asked = desk.state.assistant.confirmation;
    const reason = asked.is_below_reserved ? gettext("Your assistant proposes this, but it is worth less than no deal.") : gettext("Your assistant proposes this.");
    const answer = confirmMove(desk, asked.kind, asked, reason);
    isReviewing = true;
    const approved = await answer;
    isReviewing = false;
    if (approved !== null) command("confirmation", { id: asked.id, approved });
  }

  async function command(name, body) {
    const reply = await desk.post(`assistant/${name}`, body);
    desk.complain(reply.ok ? "" : reply.error);
  }

  function render() {
    const { assistant } = desk.state;
    if (byId("board")) showBoard(assistant?.board ?? "");
    for (const [key, id] of Object.entries(BUTTONS).filter(([, id]) => byId(id))) {
      const isHighlighted = assistant?.highlight === key;
      byId(id).classList.toggle("highlighted", isHighlighted);
      byId(id).title = isHighlighted ? gettext("Your assistant suggests this") : "";
    }
    if (byId("undo")) byId("undo").hidden = !assistant?.may_undo;
    propose(assistant?.confirmation ?? null);
  }

  if (byId("undo")) byId("refusal").before(byId("undo"));
  byId("undo-button")?.addEventListener("click", () => command("undo"));
  byId("proposal-review").addEventListener("click", review);
  byId("proposal-decline").addEventListener("click", () => command("confirmation", { id: desk.state.assistant.confirmation.id, approved: false }));
  desk.live.addEventListener("toast", ({ detail }) => toast(detail));
  desk.live.addEventListener("change", render);
  render();
}

function toast({ text, level }) {
  const toasts = byId("toasts");
  const dismiss = element("button", { type: "button", class: "button small quiet", "aria-label": gettext("Dismiss"), onclick: () => node.remove() }, "✕");
  const node = element("div", { class: `toast ${level}` }, element("p", { class: "words" }, text), dismiss);
  toasts.append(node);
  if (toasts.children.length > MOST_TOASTS) toasts.firstChild.remove();
  setTimeout(() => node.remove(), TOAST_MS + MS_PER_LETTER * text.length);
}
