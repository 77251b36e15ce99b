// A step's page works without this. It adds sliders, saved drafts, and news from the researcher.
import { element } from "../parley/dom.js";

const PULSE_MS = 15000;
const TYPING_PAUSE_MS = 400;

const form = document.getElementById("step");
const notices = document.getElementById("notices");
let isSending = false;
let unsaved = null;

const post = (url, keepalive = false) =>
  fetch(url, { method: "POST", body: new URLSearchParams(new FormData(form)), keepalive });

function saveDraft({ isLeaving = false } = {}) {
  if (unsaved === null || isSending) return;
  clearTimeout(unsaved);
  unsaved = null;
  // The answers are still in the form, and go with it when it is sent.
  post(form.dataset.draft, isLeaving).catch(() => {});
}

async function pulse() {
  const state = await post(form.dataset.pulse).then((response) => response.json(), () => null);
  if (!state || isSending) return;
  // A hidden tab may be flashing its title to call the person back.
  if (state.turn !== form.elements.turn.value) return document.hidden || location.reload();
  if (state.notices.length === notices.children.length) return;
  const label = () => element("strong", {}, notices.dataset.label);
  notices.replaceChildren(...state.notices.map((text) => element("p", { class: "notice" }, label(), " ", text)));
}

// The slider has no handle until it is touched, since a starting position would anchor the answer.
for (const slider of form.querySelectorAll(".slider")) {
  const [range, number] = slider.querySelectorAll("input");
  const follow = () => {
    range.classList.toggle("untouched", number.value === "");
    if (number.value !== "") range.value = number.value;
  };
  const choose = () => {
    number.value = range.value;
    number.dispatchEvent(new Event("input", { bubbles: true }));
  };
  number.addEventListener("input", follow);
  range.addEventListener("input", choose);
  range.addEventListener("click", choose);
  follow();
}

form.addEventListener("input", () => {
  clearTimeout(unsaved);
  unsaved = setTimeout(saveDraft, TYPING_PAUSE_MS);
});
form.addEventListener("change", () => saveDraft());
form.addEventListener("submit", () => (isSending = true));
// Enter in a number field would hand in the whole page, and could cost a try.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});
addEventListener("pagehide", () => saveDraft({ isLeaving: true }));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
setInterval(() => pulse().catch(() => {}), PULSE_MS);
// Not its first option, whose focus ring would look like a choice.
form.querySelector(".has-error")?.focus();
