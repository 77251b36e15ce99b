// A box in a table's head ticks every row, and a list to paste is selected whole.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("[name=chosen]")) box.checked = target.checked;
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".prolific-paste")) target.select();
});

// Show a payment's progress, unless that would undo ticks that the researcher has made.
let hasTicked = false;
document.addEventListener("input", () => { hasTicked = true; });
const movingIn = (page) => page.querySelector("[data-moving]")?.dataset.moving;

async function awaitProgress(delay) {
  await new Promise((resolve) => setTimeout(resolve, delay));
  const html = await fetch(location.href).then((response) => response.text()).catch(() => "");
  if (hasTicked) return;
  const fresh = movingIn(new DOMParser().parseFromString(html, "text/html"));
  if (fresh !== undefined && fresh !== movingIn(document)) location.reload();
  else awaitProgress(Math.min(delay * 1.5, 60_000));
}
if (movingIn(document)) awaitProgress(1500);
