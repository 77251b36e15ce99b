// A page's state, kept current by a stream's events. The server holds the truth; this is a copy.

const SILENCE_MS = 25000;
const LONGEST_RETRY_MS = 3000;
const REQUEST_MS = 10000;

export class LiveState extends EventTarget {
  #socket = null;
  #silence = null;
  #retryMs = 250;
  #clockOffset = 0;

  // `page` is { state, cursor, now, socket, refresh }. `refresh` is a URL that gives a new `page`.
  // Listen for "change", for "connection", or for an event's kind.
  constructor(page) {
    super();
    this.page = page;
    this.state = page.state;
    this.cursor = page.cursor;
    this.reachable = true;
    this.#clockOffset = page.now - performance.now();
    this.#connect();
    // A phone that slept has a dead socket and a clock that stood still.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    addEventListener("online", () => this.refresh());
  }

  get connected() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  // The server's time in milliseconds, whatever the device's clock says.
  now() {
    return performance.now() + this.#clockOffset;
  }

  async refresh() {
    try {
      const response = await fetch(this.page.refresh, { signal: timeLimit() });
      if (response.status === 404) return location.reload();
      const page = await response.json();
      this.#clockOffset = page.now - performance.now();
      if (page.cursor >= this.cursor) {
        this.state = page.state;
        this.cursor = page.cursor;
        this.dispatchEvent(new Event("change"));
      }
      this.#setReachable(true);
      document.dispatchEvent(new Event("parley:news"));
    } catch {
      this.#setReachable(false);
    }
  }

  #setReachable(reachable) {
    if (reachable === this.reachable) return;
    this.reachable = reachable;
    this.dispatchEvent(new Event("connection"));
  }

  #connect() {
    const url = new URL(`${this.page.socket}?after=${this.cursor}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = new WebSocket(url);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = () => this.#reconnect();
    this.#expectFrame();
  }

  #expectFrame() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#reconnect(), SILENCE_MS);
  }

  // Each try also reads the state, so the page works on a network that blocks sockets.
  #reconnect() {
    clearTimeout(this.#silence);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    setTimeout(() => this.refresh().then(() => this.#connect()), this.#retryMs * (1 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  #receive({ cursor, events }) {
    this.#retryMs = 250;
    this.#expectFrame();
    this.#setReachable(true);
    const fresh = events.filter((event) => event.number > this.cursor);
    this.cursor = Math.max(this.cursor, cursor);
    for (const { data } of fresh) {
      Object.assign(this.state, data.set);
      for (const [list, item] of Object.entries(data.add ?? {})) {
        this.state[list] ??= [];
        if (!this.state[list].some(({ id }) => id === item.id)) this.state[list].push(item);
      }
    }
    if (fresh.length) this.dispatchEvent(new Event("change"));
    for (const { kind, data } of fresh) this.dispatchEvent(new CustomEvent(kind, { detail: data }));
    if (fresh.some(({ kind }) => kind === "notice")) document.dispatchEvent(new Event("parley:news"));
  }
}

// Safari 15 has no AbortSignal.timeout.
function timeLimit() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), REQUEST_MS);
  return controller.signal;
}

// Resolves to the server's { ok, ... }, or to { ok: false, code: "offline" }. It never rejects.
export async function post(url, body = {}) {
  // Under a sub-path, the plain name may be another site's.
  const cookie = document.cookie.match(/(?:^|; )parley_csrftoken=([^;]+)/) ?? document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": cookie?.[1] ?? "" },
      body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
      keepalive: true,
      signal: timeLimit(),
    });
    return await response.json();
  } catch {
    return { ok: false, code: "offline", error: gettext("The server did not answer. Please try again.") };
  }
}

// The same content keeps its key until the sender deletes it from `keys`,
// so sending it again after a lost answer cannot double it.
export function keyFor(keys, command, content) {
  if (keys[command]?.content !== content) keys[command] = { content, key: `${Date.now()}-${Math.random()}` };
  return keys[command].key;
}
