import { byId, setText, whenChanged } from "../parley/dom.js";
import { LiveState, post } from "../parley/live.js";
import { startArranging } from "./arrange.js";
import { confirmMove, withdrawConfirmation } from "./confirmation.js";
import { Draft } from "./draft.js";
import { startEditor } from "./editor.js";
import { startPanes } from "./panes.js";
import { startStatus } from "./status.js";
import { startThread } from "./thread.js";

const LAST_LOOK_MS = 900;

// What the desk's parts and a panel's module are given.
class Desk {
  constructor(page) {
    this.settings = page.desk;
    this.live = new LiveState(page);
    this.draft = new Draft(this);
  }

  get state() {
    return this.live.state;
  }

  get theirLastOffer() {
    return this.state.moves.findLast((move) => !move.mine && move.kind === "offer");
  }

  async post(command, body) {
    const reply = await post(`${this.settings.url}${command}/`, body);
    if (!this.live.connected && reply.code !== "offline") await this.live.refresh();
    return reply;
  }

  note(kind, subject = "") {
    post(`${this.settings.url}activity/`, { kind, subject });
  }

  // `seen` is the number of moves that the person had seen when they decided.
  async move(kind, seen, fields = {}) {
    const reply = await this.post("move", { kind, seen, ...fields });
    if (!reply.ok) await this.live.refresh();
    const arrivedAnyway = reply.code === "offline" && this.state.round.moves_made > seen;
    this.complain(reply.ok || arrivedAnyway ? "" : reply.error);
  }

  complain(text) {
    setText(byId("refusal"), text);
    if (text) byId("refusal").scrollIntoView({ block: "nearest" });
  }
}

const desk = new Desk(JSON.parse(byId("page").textContent));

for (const kind of ["accept", "end"]) {
  byId(kind).addEventListener("click", async ({ currentTarget }) => {
    if (currentTarget.getAttribute("aria-disabled") === "true") return;
    const seen = desk.state.round.moves_made;
    desk.note("confirmation_opened", kind);
    const answer = await confirmMove(desk, kind, desk.theirLastOffer);
    if (answer) desk.move(kind, seen);
    else if (answer === false) desk.note("confirmation_cancelled", kind);
  });
}

const followMoves = whenChanged(() => {
  withdrawConfirmation();
  if (desk.state.round.status !== "running") setTimeout(() => location.replace(`${desk.settings.url}result/`), LAST_LOOK_MS);
});
desk.live.addEventListener("change", () => followMoves(desk.state.round.moves_made));
followMoves(desk.state.round.moves_made);

for (const start of [startStatus, startThread, startPanes, startArranging, startEditor]) start(desk);
for (const module of desk.settings.panels) import(module).then(({ default: start }) => start(desk));
