// A participant's page in a mediated room.
import { appendNew, byId, element, fill, isComposing, setText, tabCopy, whenChanged } from "../parley/dom.js";
import { keyFor, LiveState, post } from "../parley/live.js";

// A click that was meant for the last package must not land on the next.
const SETTLE_MS = 1000;
const NEAR_THE_END_PX = 80;
const LAST_MINUTE = 60;
const WIDE = "(min-width: 60.01rem)";

const page = JSON.parse(byId("room-page").textContent);
const live = new LiveState(page);
const builder = byId("pane-package");
const draftKey = `parley:${location.pathname}`;
const saved = tabCopy(draftKey) ?? {};
const keys = saved.keys ?? {};
let messagesRead = live.state.messages.length;
let settling;
let follows = true;

const points = (value) => Number(value.toFixed(2));
const optionIn = (topic, choice) => topic.options.find(({ id }) => id === choice[topic.id]);
const terms = (choice) => page.topics.map((topic) => `${topic.name}: ${optionIn(topic, choice).label}`);
const worth = (choice) => points(page.topics.reduce((sum, topic) => sum + optionIn(topic, choice).points, 0));
const isChatVisible = () => byId("log").offsetParent !== null;

function worthText(choice) {
  const text =
    worth(choice) < page.walkAway
      ? gettext("%(points)s points, below your %(floor)s with no deal")
      : gettext("%(points)s points for you");
  return fill(text, { points: worth(choice), floor: page.walkAway });
}

function messageNode({ speaker, text, package: tabled }) {
  const kind = { [page.me]: "mine", mediator: "mediator" }[speaker] ?? "";
  return element(
    "li",
    { class: `message ${speaker === null ? "notice" : kind}` },
    element("strong", {}, speaker === null ? gettext("Notice from the researcher") : page.names[speaker]),
    element("p", { class: "written", dir: "auto" }, text),
    tabled ? element("ul", {}, terms(tabled).map((term) => element("li", {}, term))) : null,
  );
}

const leaverNode = (leaver) => element("li", { class: "message notice" }, fill(gettext("%(name)s has left."), leaver));

function seatNode({ id, simulated, away, left }, table) {
  const vote = table?.votes[id];
  const notes = [
    id === page.me && gettext("you"),
    simulated && gettext("simulated"),
    left ? gettext("has left") : away && gettext("away"),
  ].filter(Boolean);
  const stance = vote === true ? gettext("accepts") : vote === false ? gettext("refuses") : "";
  return element(
    "li",
    { class: `badge ${vote === true ? "good" : vote === false ? "bad" : ""}` },
    `${page.names[id]}${notes.length ? ` (${notes.join(", ")})` : ""} ${stance}`.trim(),
  );
}

const settleBallot = whenChanged(() => {
  const hold = (isHeld) => ["accept", "refuse"].forEach((id) => (byId(id).disabled = isHeld));
  hold(true);
  clearTimeout(settling);
  settling = setTimeout(() => hold(false), SETTLE_MS);
});

const renderTable = whenChanged(({ table, seats, result }) => {
  const nothing = gettext("Nothing yet. Build a package to start a vote.");
  setText(byId("table-terms"), table ? terms(table.package).join(" · ") : result ? "" : nothing);
  byId("votes").replaceChildren(...seats.map((seat) => seatNode(seat, table)));
  const count = (vote) => Object.values(table?.votes ?? {}).filter((cast) => cast === vote).length;
  const tally = table ? gettext("Votes: %(yes)s for, %(no)s against, of %(all)s") : gettext("Who is here");
  setText(byId("tally"), fill(tally, { yes: count(true), no: count(false), all: seats.length }));
  byId("table-worth").hidden = !table;
  byId("ballot").hidden = !table || Boolean(result);
  if (!table) return;
  setText(byId("table-worth"), worthText(table.package));
  byId("table-worth").className = `badge ${worth(table.package) < page.walkAway ? "bad" : "good"}`;
  byId("accept").setAttribute("aria-pressed", table.votes[page.me] === true);
  byId("refuse").setAttribute("aria-pressed", table.votes[page.me] === false);
  settleBallot(table.turn);
});

const renderResult = whenChanged((result) => {
  if (!result) return;
  const why = result.reason === "deadline" && !result.somebody_left ? gettext("Time is up, with no agreement") : null;
  const heading = result.agreement ? gettext("Everyone agreed") : (why ?? gettext("The talks ended with no agreement"));
  setText(byId("result-heading"), heading);
  const somebodyLeft = gettext("Somebody has left, so the talks ended without a deal. It is not held against you.");
  setText(byId("result-text"), result.somebody_left ? somebodyLeft : fill(gettext("You get %(points)s points."), { points: points(result.points) }));
  setText(byId("chat-error"), "");
  byId("composer").hidden = byId("clock").hidden = byId("propose").disabled = true;
  byId("result").hidden = false;
  showPane("chat");
  byId("result").focus();
});

function render() {
  const { messages, table, seats, consensus, result } = live.state;
  const log = byId("log");
  const hasNew = appendNew(byId("messages"), messages, messageNode);
  const leavers = seats.filter(({ id, left }) => left && id !== page.me);
  appendNew(byId("messages"), leavers.map(({ id }) => ({ id: `left:${id}`, name: page.names[id] })), leaverNode);
  renderTable({ table, seats, result });
  renderResult(result);
  if (follows || (hasNew && messages.at(-1).speaker === page.me)) log.scrollTop = log.scrollHeight;
  if (byId("consensus")) {
    byId("consensus-box").hidden = consensus === null;
    byId("consensus").value = consensus ?? 0;
  }
  renderUnread();
}

function renderUnread() {
  if (isChatVisible()) messagesRead = live.state.messages.length;
  const unread = live.state.messages.length - messagesRead;
  byId("unread").hidden = unread === 0;
  setText(byId("unread"), String(unread));
}

function renderClock() {
  const seconds = Math.max(0, Math.ceil((live.state.deadline - live.now()) / 1000));
  setText(byId("clock"), `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  byId("clock").classList.toggle("bad", seconds <= LAST_MINUTE);
}

function showPane(name) {
  for (const tab of document.querySelectorAll("[data-pane]")) {
    tab.setAttribute("aria-current", tab.dataset.pane === name);
    byId(`pane-${tab.dataset.pane}`).classList.toggle("shown", tab.dataset.pane === name);
  }
  byId("log").scrollTop = byId("log").scrollHeight;
  renderUnread();
}

function draft() {
  const chosen = new FormData(builder);
  return Object.fromEntries(page.topics.map(({ id }) => [id, chosen.get(`topic:${id}`)]));
}

function noteDraft() {
  const choice = draft();
  const isWhole = Object.values(choice).every((option) => option !== null);
  setText(byId("draft-worth"), isWhole ? worthText(choice) : gettext("Choose one option for every topic."));
  tabCopy(draftKey, { text: byId("text").value, choice, keys });
}

async function send(command, body, errorId) {
  const key = keyFor(keys, command, JSON.stringify(body));
  noteDraft();
  const answer = await post(`${command}/`, { ...body, key });
  if (answer.ok) delete keys[command];
  return settle(answer, errorId);
}

function settle(answer, errorId) {
  setText(byId(errorId), answer.ok ? "" : answer.error);
  if (!live.connected || !answer.ok) live.refresh();
  return answer.ok;
}

byId("composer").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = byId("text").value;
  if (!text.trim() || !(await send("say", { text }, "chat-error"))) return;
  // Whatever was typed while the message travelled stays.
  if (byId("text").value.startsWith(text)) byId("text").value = byId("text").value.slice(text.length);
  noteDraft();
});

byId("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  byId("composer").requestSubmit();
});

builder.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await send("table", { package: draft() }, "package-error")) showPane("chat");
  noteDraft();
});

for (const [id, accept] of [["accept", true], ["refuse", false]]) {
  byId(id).addEventListener("click", async () => {
    settle(await post("vote/", { tabled_at: live.state.table.turn, accept }), "chat-error");
  });
}

for (const tab of document.querySelectorAll("[data-pane]")) {
  tab.addEventListener("click", () => showPane(tab.dataset.pane));
}
byId("log").addEventListener("scroll", ({ target }) => {
  follows = target.scrollHeight - target.scrollTop - target.clientHeight < NEAR_THE_END_PX;
});
// A phone's keyboard, or a package on the table, takes height from the messages.
new ResizeObserver(([{ target }]) => follows && (target.scrollTop = target.scrollHeight)).observe(byId("log"));
byId("room").addEventListener("input", noteDraft);
live.addEventListener("change", render);
live.addEventListener("reload", () => location.reload());
live.addEventListener("connection", () => (byId("connection").hidden = live.reachable));

byId("text").value = saved.text ?? "";
for (const [topic, option] of Object.entries(saved.choice ?? {})) {
  if (option !== null) builder.elements[`topic:${topic}`].value = option;
}
byId("roll").open = matchMedia(WIDE).matches;
showPane(saved.choice ? "chat" : "brief");
noteDraft();
render();
renderClock();
setInterval(renderClock, 250);
