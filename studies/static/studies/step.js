// A step's page works without this. It adds sliders, saved drafts, and news from the researcher.
import { byId } from "../parley/dom.js";

const TYPING_PAUSE_MS = 400;
const RETRY_MS = 2000;

const form = byId("step");
const warning = byId("unsaved");
const content = () => new URLSearchParams(new FormData(form));
const post = (url, keepalive = false) => fetch(url, { method: "POST", body: content(), keepalive });
let saved = String(content());
let isSending = false;
let isSaving = false;
let timer = null;

function saveAfter(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(saveDraft, milliseconds);
}

// One request at a time, so that an older draft cannot overtake a newer one.
async function saveDraft() {
  const sent = String(content());
  if (isSending || isSaving || (sent === saved && warning.hidden)) return;
  isSaving = true;
  const isStored = await post(form.dataset.draft).then(({ ok }) => ok, () => false);
  isSaving = false;
  warning.hidden = isStored;
  if (isStored) saved = sent;
  saveAfter(isStored ? 0 : RETRY_MS);
}

async function pulse() {
  const response = await post(form.dataset.pulse);
  // Somebody else has begun in this browser.
  if (response.status === 404) return location.reload();
  const state = await response.json();
  if (isSending) return;
  // A hidden tab may be flashing its title to call the person back.
  if (state.turn !== form.elements.turn.value) return document.hidden || location.reload();
  if (state.notices !== byId("banner").children.length) document.dispatchEvent(new Event("parley:news"));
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

for (const clear of form.querySelectorAll("[data-clear]")) {
  clear.addEventListener("click", () => {
    for (const option of clear.parentNode.querySelectorAll("input")) option.checked = false;
    saveDraft();
  });
}

form.addEventListener("input", () => saveAfter(TYPING_PAUSE_MS));
form.addEventListener("change", saveDraft);
form.addEventListener("submit", (event) => {
  // The browser's error page would take the answers with it.
  isSending = warning.hidden;
  if (!isSending) event.preventDefault();
});
addEventListener("beforeunload", (event) => warning.hidden || event.preventDefault());
// Enter in a number field would hand in the whole page, and could cost a try.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});
addEventListener("pagehide", () => isSending || saved === String(content()) || post(form.dataset.draft, true).catch(() => {}));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
setInterval(() => pulse().catch(() => {}), form.dataset.pulseMs);
// Not its first option, whose focus ring would look like a choice.
form.querySelector(".has-error")?.focus();
