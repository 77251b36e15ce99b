import { byId, element, fill } from "../parley/dom.js";
import { gauge, pointsLabel, termsList } from "./points.js";

let settle = null;

// Asks before a move. `offer` has `terms`, `utility` and the `message` to send.
// Resolves to true or false, or to null if it was withdrawn.
export function confirmMove(desk, kind, offer, introduction) {
  withdrawConfirmation();
  const [title, yes] = {
    accept: [gettext("Accept this offer?"), gettext("Yes, accept")],
    end: [gettext("End with no deal?"), gettext("Yes, end it")],
    offer: [gettext("Send this offer?"), gettext("Yes, send it")],
    say: [gettext("Send this message?"), gettext("Yes, send it")],
    reject: [gettext("Reject this offer?"), gettext("Yes, reject it")],
    enter: [gettext("Enter this as your deal?"), gettext("Yes, enter it")],
  }[kind];
  byId("confirmation-title").textContent = title;
  byId("confirmation-yes").textContent = yes;
  byId("confirmation-body").replaceChildren(
    ...(introduction ? [element("p", { class: "notice" }, introduction)] : []),
    ...(["end", "say"].includes(kind) ? [] : [termsList(offer.terms), gauge(offer.utility, desk.settings)]),
    ...(["accept", "end"].includes(kind) ? [element("p", {}, consequence(desk, kind === "end" ? desk.settings.reserved_value : offer.utility))] : []),
    ...(kind === "enter" ? [element("p", {}, gettext("It is a deal only if the other side enters the same. This cannot be undone."))] : []),
    ...(offer?.message ? [element("p", { class: "turn mine" }, element("strong", {}, gettext("With your message:")), element("span", { class: "words", dir: "auto" }, offer.message))] : []),
  );
  const dialog = byId("confirmation");
  dialog.onsubmit = ({ submitter }) => finish(submitter.value === "yes");
  dialog.oncancel = () => finish(false);
  // The second tap of a double tap may land on a button that was not there for the first. False cancels it.
  dialog.onclick = (event) => event.detail < 2;
  dialog.showModal();
  return new Promise((resolve) => (settle = resolve));
}

function consequence(desk, utility) {
  const { discount, hides_steps } = desk.settings;
  if (utility === null || (discount < 1 && hides_steps)) return gettext("This cannot be undone.");
  const text =
    discount < 1
      ? gettext("After the cost of time, you would get about %(points)s. This cannot be undone.")
      : gettext("You would get %(points)s. This cannot be undone.");
  return fill(text, { points: pointsLabel(utility * discount ** desk.relativeTime) });
}

export function withdrawConfirmation() {
  byId("confirmation").close();
  finish(null);
}

function finish(answer) {
  settle?.(answer);
  settle = null;
}
