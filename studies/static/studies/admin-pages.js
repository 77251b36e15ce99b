// Keeps the part of a page that is marked #live current, and asks before a drastic button acts.
async function refresh() {
  const live = document.getElementById("live");
  const stale = document.getElementById("stale");
  if (!live?.dataset.refreshMs) return;
  await new Promise((resolve) => setTimeout(resolve, live.dataset.refreshMs));
  if (!document.hidden) {
    const html = await fetch(location.href).then((response) => response.text()).catch(() => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("live");
    if (stale) stale.hidden = fresh !== null;
    // Replacing what has not changed would drop the reader's focus and selection.
    if (fresh && !fresh.isEqualNode(live) && !live.querySelector("select:focus")) {
      const chosen = [...live.querySelectorAll("select")].map(({ name, value }) => [name, value]);
      live.replaceWith(fresh);
      for (const [name, value] of chosen) for (const select of document.getElementsByName(name)) select.value = value;
    }
  }
  refresh();
}

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.getElementById("public-link")?.addEventListener("focus", ({ target }) => target.select());
refresh();
