// The notices above every participant's page. "parley:news" says that there may be new ones.
import { byId, setText } from "../parley/dom.js";
import { minutesAndSeconds } from "./summons.js";
import { post } from "../parley/live.js";

const banner = byId("banner");
const idsIn = (root) => [...root.querySelectorAll("[data-notice]")].map(({ dataset }) => dataset.notice).join();
let loadedAt = performance.now();

async function refresh() {
  const response = await fetch(`${banner.dataset.url}?language=${document.documentElement.lang}`);
  const { body } = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || idsIn(body) === idsIn(banner)) return;
  banner.replaceChildren(...body.children);
  loadedAt = performance.now();
  countDown();
}

function countDown() {
  for (const timer of banner.querySelectorAll("[data-until]")) {
    const left = 1000 * (timer.dataset.until - timer.dataset.now) - (performance.now() - loadedAt);
    setText(timer, minutesAndSeconds(left));
  }
}

banner.addEventListener("click", async ({ target }) => {
  const notice = target.closest("button")?.closest("[data-notice]");
  if (notice && (await post(`${banner.dataset.url}read/`, { id: Number(notice.dataset.notice) })).ok) notice.remove();
});
document.addEventListener("parley:news", () => refresh().catch(() => {}));
setInterval(countDown, 500);
countDown();
