import { byId, setText, whenChanged } from "../parley/dom.js";
import { LiveState, post } from "../parley/live.js";
import { startArranging } from "./arrange.js";
import { confirmMove, withdrawConfirmation } from "./confirmation.js";
import { Draft } from "./draft.js";
import { startEditor } from "./editor.js";
import { startFreeTalk } from "./free-talk.js";
import { startPanes } from "./panes.js";
import { startStatus } from "./status.js";
import { startTable, startThread } from "./thread.js";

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

  // In free talk, the one offer that stands, whoever made it.
  get standingOffer() {
    return this.state.moves.find((move) => move.id === this.state.round.standing);
  }

  get offerToAnswer() {
    if (!this.settings.is_free_talk) return this.theirLastOffer;
    return this.standingOffer?.mine ? undefined : this.standingOffer;
  }

  // In free talk, messages are sent by themselves.
  get messageWithMove() {
    return this.settings.is_free_talk ? "" : this.draft.message;
  }

  may(kind) {
    const { round } = this.state;
    return round.may ? round.may.includes(kind) : round.my_turn && (kind !== "offer" || round.may_offer);
  }

  hasWholeDraft() {
    const open = this.settings.issues.filter(({ name }) => (this.draft.offer[name] ?? null) === null);
    if (open.length) this.complain(interpolate(gettext("Your offer still needs: %s."), [open.map(({ name }) => name).join(", ")]));
    return !open.length;
  }

  // As in SessionSetup.relative_time.
  get relativeTime() {
    const [{ deadline, given_back = 0 }, { n_steps }] = [this.state.round, this.settings];
    const started = this.settings.started + given_back;
    const offers = this.state.moves.filter((move) => move.kind === "offer").length;
    const bySteps = n_steps ? (Math.floor(offers / 2) + 1) / (n_steps + 1) : 0;
    const byTime = deadline ? (this.live.now() - started) / (deadline - started) : 0;
    return Math.min(1, Math.max(bySteps, byTime));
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
    const arrivedAnyway = reply.code === "offline" && this.state.moves.some((move) => move.mine && move.kind === kind && move.id > seen);
    this.complain(reply.ok || arrivedAnyway || reply.code === "repeated" ? "" : reply.error);
    return reply;
  }

  complain(text) {
    setText(byId("refusal"), text);
    if (text) byId("refusal").scrollIntoView({ block: "nearest" });
  }
}

const desk = new Desk(JSON.parse(byId("page").textContent));

// What each closing button would do, or nothing if it cannot be done yet.
const closings = {
  accept: () => (desk.settings.closes_in_private ? ["enter", desk.standingOffer] : ["accept", desk.offerToAnswer]),
  end: () => ["end", {}],
  async enter() {
    if (!desk.hasWholeDraft()) return null;
    await desk.draft.save();
    return desk.draft.isSaved ? ["enter", desk.draft.stored] : desk.complain(desk.draft.error || gettext("The server did not answer. Please try again."));
  },
};
let isClosing = false;
for (const [button, choose] of Object.entries(closings)) {
  byId(button)?.addEventListener("click", async ({ currentTarget, detail: taps }) => {
    if (isClosing || taps > 1 || currentTarget.getAttribute("aria-disabled") === "true") return;
    const [seen, message] = [desk.state.round.moves_made, desk.messageWithMove];
    isClosing = true;
    const [kind, offer] = (await choose()) ?? [];
    if (kind) {
      desk.note("confirmation_opened", kind);
      const answer = await confirmMove(desk, kind, { ...offer, message });
      if (answer) await desk.move(kind, seen, { message, offer: kind === "enter" ? offer.offer : null });
      else if (answer === false) desk.note("confirmation_cancelled", kind);
    }
    isClosing = false;
  });
}

const followMoves = whenChanged(() => {
  withdrawConfirmation();
  if (desk.state.round.status !== "running") setTimeout(() => location.replace(`${desk.settings.url}result/`), LAST_LOOK_MS);
});
// In free talk, a message leaves the question as it was.
const table = ({ status, standing, moves_made }) => [status, desk.settings.is_free_talk ? standing : moves_made];
desk.live.addEventListener("change", () => followMoves(table(desk.state.round)));
followMoves(table(desk.state.round));

for (const start of [startStatus, startThread, desk.settings.is_free_talk ? startFreeTalk : startTable, startPanes, startArranging, startEditor]) start(desk);
for (const module of desk.settings.panels) import(module).then(({ default: start }) => start(desk));
