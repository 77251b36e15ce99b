// A box in a table's head ticks every row, and a list to paste is selected whole.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("[name=chosen]")) box.checked = target.checked;
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".prolific-paste")) target.select();
});

// While a payment is being sent, show its outcome as soon as there is one.
async function awaitOutcome() {
  const html = await fetch(location.href).then((response) => response.text()).catch(() => null);
  const page = html && new DOMParser().parseFromString(html, "text/html");
  if (page && !page.querySelector("[data-sending]")) location.reload();
  else setTimeout(awaitOutcome, 2000);
}
if (document.querySelector("[data-sending]")) setTimeout(awaitOutcome, 2000);
