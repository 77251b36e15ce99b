// Puts the person's preparation above the desk's reference tools.

import { byId, element } from "../parley/dom.js";

export default function start(desk) {
  const card = byId("preparation");
  const notes = desk.state.preparation.map(([question, answer]) =>
    element("div", {}, element("dt", { class: "note" }, question), element("dd", { class: "label" }, answer)),
  );
  card.querySelector("dl").append(...notes);
  card.hidden = notes.length === 0;
  byId("reference").prepend(card);
}
