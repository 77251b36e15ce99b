import { byId, setText } from "../parley/dom.js";
import { LiveState } from "../parley/live.js";

const page = JSON.parse(byId("tournament-page").textContent);
const shownStatus = page.state.status;
const live = new LiveState(page);

live.addEventListener("change", () => {
  // The server draws the buttons and the report that go with each status.
  if (live.state.status !== shownStatus) return location.reload();
  setText(byId("played"), String(live.state.played));
  byId("progress").value = live.state.played;
});
