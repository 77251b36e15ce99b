// An admin page's part that follows a stream. An event only says when to ask the server for the part again.
import { byId } from "./dom.js";
import { LiveState } from "./live.js";

const REST_MS = 1000;
const page = JSON.parse(byId("watched-page").textContent);
const shownStatus = page.state.status;
let timer = null;

async function show() {
  timer = null;
  const { state } = await (await fetch(page.refresh)).json();
  // The buttons and reports around the part go with the status.
  if (state.status !== shownStatus) return location.reload();
  const opened = [...byId("watched").querySelectorAll("details[id][open]")];
  byId("watched").innerHTML = state.html;
  for (const { id } of opened) byId(id)?.setAttribute("open", "");
}

new LiveState(page).addEventListener("change", () => (timer ??= setTimeout(() => show().catch(() => {}), REST_MS)));
