// The view switch, and the dialog in which a person shows, enables and orders the tools.
import { byId, element, fill, whenChanged } from "../parley/dom.js";

export function startArranging(desk) {
  const panes = { upper: gettext("Upper"), lower: gettext("Lower"), side: gettext("Side") };
  const list = byId("arrange-list");
  const change = (tool, values) => desk.post("tab", { tool: tool.name, ...values });

  function row(tool, position) {
    const named = (key, text) => ({ id: `arrange-${tool.name}-${key}`, "aria-label": fill(text, tool) });
    const box = (key, label, text) => {
      const onchange = ({ target }) => change(tool, { [key]: target.checked });
      return element("label", { class: "check note" }, element("input", { type: "checkbox", checked: tool[key], onchange, ...named(key, text) }), label);
    };
    const options = Object.entries(panes).map(([value, label]) => element("option", { value, selected: value === tool.pane }, label));
    const onclick = () => change(tool, { position: Math.max(0, position - 1) });
    return element(
      "div",
      { class: "arranged" },
      element("strong", {}, tool.title),
      box("visible", gettext("Shown"), gettext("Shown: %(title)s")),
      box("enabled", gettext("Enabled"), gettext("Enabled: %(title)s")),
      element("select", { onchange: ({ target }) => change(tool, { pane: target.value }), ...named("pane", gettext("Pane of %(title)s")) }, options),
      element("button", { type: "button", class: "button small", onclick, "aria-disabled": String(position === 0), ...named("up", gettext("Move %(title)s earlier")) }, "↑"),
    );
  }

  const render = whenChanged(({ view, tools }) => {
    const focused = list.contains(document.activeElement) && document.activeElement.id;
    list.replaceChildren(...Object.keys(panes).flatMap((pane) => tools.filter((tool) => tool.pane === pane).flatMap((tool, position) => (tool.may_arrange ? row(tool, position) : []))));
    if (focused) byId(focused)?.focus();
    if (byId("full-view")) byId("full-view").checked = view === "full";
    byId("arrange-open").hidden = view !== "full" && tools.every((tool) => !tool.was_arranged);
  });

  byId("full-view")?.addEventListener("change", ({ target }) => desk.post("view", { view: target.checked ? "full" : "simple" }));
  byId("arrange-open").addEventListener("click", () => byId("arrange").showModal());
  desk.live.addEventListener("change", () => render(desk.state.layout));
  render(desk.state.layout);
}
