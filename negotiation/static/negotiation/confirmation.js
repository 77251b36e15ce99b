import { byId, element } from "../parley/dom.js";
import { gauge, pointsLabel, termsList } from "./points.js";

let settle = null;

// Asks before a move. `offer` has `terms` and `utility`. Resolves to true or false, or to null if it was withdrawn.
export function confirmMove(desk, kind, offer, introduction) {
  withdrawConfirmation();
  const [title, yes] = {
    accept: [gettext("Accept this offer?"), gettext("Yes, accept")],
    end: [gettext("End with no deal?"), gettext("Yes, end it")],
    offer: [gettext("Send this offer?"), gettext("Yes, send it")],
  }[kind];
  const walkingAway = interpolate(gettext("You would get %s. This cannot be undone."), [pointsLabel(desk.settings.reserved_value)]);
  byId("confirmation-title").textContent = title;
  byId("confirmation-yes").textContent = yes;
  byId("confirmation-body").replaceChildren(
    ...(introduction ? [element("p", { class: "notice" }, introduction)] : []),
    ...(kind === "end" ? [element("p", {}, walkingAway)] : [termsList(offer.terms), gauge(offer.utility, desk.settings)]),
    ...(kind === "offer" && offer.message ? [element("p", { class: "words" }, offer.message)] : []),
  );
  const dialog = byId("confirmation");
  dialog.onsubmit = ({ submitter }) => finish(submitter.value === "yes");
  dialog.oncancel = () => finish(false);
  dialog.showModal();
  return new Promise((resolve) => (settle = resolve));
}

export function withdrawConfirmation() {
  byId("confirmation").close();
  finish(null);
}

function finish(answer) {
  settle?.(answer);
  settle = null;
}
