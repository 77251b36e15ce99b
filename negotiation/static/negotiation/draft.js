// The person's edits, on their way to the server's draft. Until they arrive, a copy waits in the browser.
import { tabCopy } from "../parley/dom.js";

const SAVE_AFTER_MS = 200;
const RETRY_MS = 2000;

export class Draft extends EventTarget {
  #desk;
  #pending;
  #timer;
  #saving = null;
  #saved = null;
  #suggested = null;
  undo = null;

  constructor(desk) {
    super();
    this.#desk = desk;
    this.#pending = tabCopy(desk.settings.url) ?? this.#nothing();
    this.error = "";
    this.#saveSoon(0);
    desk.live.addEventListener("change", () => this.#dropIfSent());
    this.#dropIfSent();
    addEventListener("pagehide", () => this.#send());
  }

  // The server's draft. A save's reply can be newer than the last event.
  get stored() {
    const { draft } = this.#desk.state;
    return this.#saved?.version > draft.version ? this.#saved : draft;
  }

  get offer() {
    return { ...this.stored.offer, ...this.#pending.values };
  }

  get message() {
    return this.#pending.message ?? this.stored.message;
  }

  get isSaved() {
    return !Object.keys(this.#pending.values).length;
  }

  // Takes a suggestion. Words that the person has typed stay, and `undo` is offered until the next edit.
  adopt(offer, message) {
    const before = [{ ...Object.fromEntries(Object.keys(offer).map((name) => [name, null])), ...this.offer }, this.message];
    const mayReplace = !this.message.trim() || this.message === this.#suggested;
    if (mayReplace && message) this.#suggested = message;
    this.edit(offer, mayReplace ? message : undefined);
    this.undo = () => this.edit(...before);
    this.#changed();
  }

  edit(values, message = this.#pending.message) {
    this.undo = null;
    this.#pending = { seen: this.#desk.state.round.moves_made, values: { ...this.#pending.values, ...values }, message };
    this.#changed();
    this.#saveSoon(SAVE_AFTER_MS);
  }

  // Resolves once the server has the edits so far, or cannot be reached.
  async save() {
    while (this.#saving) await this.#saving;
    this.#saving = this.#send();
    await this.#saving;
    this.#saving = null;
  }

  async #send() {
    const sent = this.#pending;
    if (sent.message === null && !Object.keys(sent.values).length) return;
    const reply = await this.#desk.post("draft", sent);
    if (["offline", "too_fast"].includes(reply.code)) return this.#saveSoon(RETRY_MS);
    this.error = reply.code === "invalid" ? reply.error : "";
    if (reply.ok) this.#saved = reply.draft;
    if (this.#pending === sent && !this.error) this.#pending = this.#nothing();
    this.#changed();
  }

  #saveSoon(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), delay);
  }

  #dropIfSent() {
    // In free talk the person goes on writing while their moves arrive.
    if (this.#desk.settings.is_free_talk) return;
    if (!this.#desk.state.moves.some((move) => move.mine && move.id > this.#pending.seen)) return;
    this.#pending = this.#nothing();
    this.error = "";
    this.undo = null;
    this.#changed();
  }

  #nothing() {
    return { seen: this.#desk.state.round.moves_made, values: {}, message: null };
  }

  #changed() {
    tabCopy(this.#desk.settings.url, this.#pending);
    this.dispatchEvent(new Event("change"));
  }
}
