// What the assistant does outside its panel: toasts, the board, highlights and confirmations.
import { confirmMove, withdrawConfirmation } from "../negotiation/confirmation.js";
import { byId, element, whenChanged } from "../parley/dom.js";

const BUTTONS = { reject: "send", accept: "accept", end: "end" };
const MOST_TOASTS = 3;
const TOAST_MS = 6000;
const MS_PER_LETTER = 50;

export function startEffects(desk) {
  let isAsking = false;

  const showBoard = whenChanged((html) => {
    // The server has cut it down to a few harmless tags.
    byId("board").innerHTML = html;
    byId("board").hidden = !html;
  });

  const ask = whenChanged(async (asked) => {
    if (!asked) return isAsking && withdrawConfirmation();
    const reason = asked.is_below_reserved ? gettext("Your assistant proposes this, but it is worth less than no deal.") : gettext("Your assistant proposes this.");
    const answer = confirmMove(desk, asked.kind, asked, reason);
    isAsking = asked;
    const approved = await answer;
    if (isAsking === asked) isAsking = false;
    if (approved === null) return;
    const reply = await desk.post("assistant/confirmation", { id: asked.id, approved });
    desk.complain(reply.ok ? "" : reply.error);
  });

  function render() {
    const { assistant } = desk.state;
    if (byId("board")) showBoard(assistant?.board ?? "");
    for (const [key, id] of Object.entries(BUTTONS)) {
      const isHighlighted = assistant?.highlight === key;
      byId(id).classList.toggle("highlighted", isHighlighted);
      byId(id).title = isHighlighted ? gettext("Your assistant suggests this") : "";
    }
    ask(assistant?.confirmation ?? null);
  }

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
