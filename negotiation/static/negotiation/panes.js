// The tools' tabs. A tab's content comes from the server when it is opened, and again after each move.
import { byId, element, setText, whenChanged } from "../parley/dom.js";

export function startPanes(desk) {
  const panes = [...document.querySelectorAll("[data-pane]")].map((node) => new Pane(desk, node));
  const render = () => panes.forEach((pane) => pane.render());
  desk.live.addEventListener("change", render);
  desk.live.addEventListener("connection", render);
  desk.live.addEventListener("layout", ({ detail }) => {
    if (detail.by !== "person") panes.forEach((pane) => pane.open(detail.tool));
  });
  render();
}

class Pane {
  #active = null;
  #loaded = null;

  constructor(desk, node) {
    Object.assign(this, { desk, node, name: node.dataset.pane });
    this.tabs = element("div", { class: "tabs", role: "tablist", onkeydown: (event) => this.#step(event) });
    this.body = element("div", { class: "stack tight tool", role: "tabpanel", tabindex: 0, id: `pane-${this.name}` });
    this.error = element("p", { class: "notice bad", role: "alert" });
    this.body.addEventListener("submit", (event) => this.#act(event));
    this.body.addEventListener("click", (event) => this.#useOffer(event));
    this.showTabs = whenChanged((tools) => this.tabs.replaceChildren(...tools.map((tool) => this.#tab(tool))));
    node.append(this.tabs, this.body, this.error);
  }

  get tools() {
    return this.desk.state.layout.tools.filter((tool) => tool.pane === this.name && tool.visible);
  }

  open(name) {
    if (this.tools.some((tool) => tool.name === name && tool.enabled)) this.#active = name;
    this.render();
  }

  render() {
    const usable = this.tools.filter((tool) => tool.enabled);
    const active = usable.find((tool) => tool.name === this.#active) ?? usable[0];
    this.#active = active?.name;
    this.node.hidden = this.tools.length === 0;
    this.body.hidden = !active;
    this.showTabs(this.tools.map(({ name, title, enabled }) => ({ name, title, enabled })));
    for (const tab of this.tabs.children) {
      tab.setAttribute("aria-selected", tab.dataset.tool === this.#active);
      tab.tabIndex = tab.dataset.tool === this.#active ? 0 : -1;
    }
    if (active) this.#load(active);
  }

  #tab({ name, title, enabled }) {
    const onclick = () => {
      this.desk.note("tab_viewed", name);
      this.open(name);
    };
    return element("button", { type: "button", role: "tab", id: `tab-${name}`, "data-tool": name, "aria-controls": this.body.id, disabled: !enabled, onclick }, title);
  }

  #step(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const tabs = [...this.tabs.querySelectorAll(":enabled")];
    const next = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
    next.focus();
    next.click();
  }

  async #load(tool) {
    const version = `${tool.name}:${tool.revision}:${tool.follows_moves && this.desk.state.round.moves_made}`;
    if (version === this.#loaded) return;
    this.#loaded = version;
    const html = await fetch(`${this.desk.settings.url}tools/${encodeURIComponent(tool.name)}/`)
      .then((response) => (response.ok ? response.text() : null))
      .catch(() => null);
    if (version !== this.#loaded) return;
    setText(this.error, html === null ? gettext("This tool did not load. Open its tab to try again.") : "");
    if (html === null) return (this.#loaded = null);
    const hadFocus = this.body.contains(document.activeElement);
    this.body.setAttribute("aria-labelledby", `tab-${tool.name}`);
    this.body.innerHTML = html;
    if (hadFocus) this.body.focus({ preventScroll: true });
  }

  async #act(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target, event.submitter));
    const reply = await this.desk.post(`tools/${encodeURIComponent(this.#active)}/act`, { values });
    setText(this.error, reply.ok ? "" : reply.error);
  }

  #useOffer({ target }) {
    const { offer, message } = target.closest("[data-offer]")?.dataset ?? {};
    if (!offer) return;
    this.desk.note("suggestion_used", this.#active);
    this.desk.draft.adopt(JSON.parse(offer), message);
    byId("editor").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}
