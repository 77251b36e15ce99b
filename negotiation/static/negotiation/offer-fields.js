import { element, fill, setText } from "../parley/dom.js";
import { amount, local, pointsLabel, shortLabel } from "./points.js";

const MOST_CHIPS = 6;

// A domain's editor. It calls `onChange({ issue: value })`, and returns `show(draft, offerOnTable, moves)`
// and, if it can tell without the server, `utility(draft)`. A draft may lack issues, and an issue its gains.
export default function offerFields(container, { issues, settings, onChange }) {
  const fields = issues.map((issue, index) => {
    const build = issue.span ? typed : issue.values.length <= MOST_CHIPS ? chips : menu;
    return build(issue, `issue-${index}`, (value) => onChange({ [issue.name]: value }));
  });
  container.append(...fields.map((field) => field.node));
  return {
    show(draft, offerOnTable) {
      issues.forEach((issue, index) => {
        fields[index].select(draft[issue.name]);
        const value = offerOnTable?.[issue.name];
        const theirs = issue.span ? value !== undefined && amount(value, issue.span.unit) : issue.labels[issue.values.indexOf(value)];
        fields[index].hint.textContent = theirs ? interpolate(gettext("Their offer: %s"), [theirs]) : "";
      });
    },
    utility(draft) {
      // Only the server reads a typed number.
      const gains = issues.map((issue) => (issue.span ? undefined : issue.gains?.[issue.values.indexOf(draft[issue.name])]));
      if (!("ceiling" in settings) || gains.includes(undefined)) return null;
      return Math.min(settings.ceiling ?? Infinity, gains.reduce((sum, gain) => sum + gain, 0));
    },
  };
}

// An item's options go from none for the person to all.
const inOrder = (issue) => [...issue.values.keys()].sort((a, b) => (issue.shares ? issue.shares[a] - issue.shares[b] : 0));

function chips(issue, id, choose) {
  const [hint, share] = [element("span", { class: "note hint" }), element("p", { class: "note share" })];
  const inputs = issue.values.map((value, option) =>
    element("input", { type: "radio", name: id, "aria-label": issue.shares && issue.labels[option], onchange: () => choose(value) }),
  );
  const labels = inOrder(issue).map((option) => {
    const worth = issue.gains && element("small", {}, shortLabel(issue.gains[option]));
    return element("label", {}, inputs[option], element("span", {}, String(issue.shares?.[option] ?? issue.labels[option]), " ", worth));
  });
  const node = element("fieldset", { class: "field issue" }, element("legend", {}, issue.name), hint, element("div", { class: "chips" }, labels), issue.shares && share);
  function select(value) {
    const chosen = issue.values.indexOf(value);
    inputs.forEach((input, option) => (input.checked = option === chosen));
    share.textContent = issue.labels[chosen] ?? gettext("How many do you get?");
  }
  return { node, hint, select };
}

function menu(issue, id, choose) {
  const hint = element("span", { class: "note hint" });
  const options = inOrder(issue).map((option) =>
    element("option", { value: option }, issue.gains ? `${issue.labels[option]} (${pointsLabel(issue.gains[option])})` : issue.labels[option]),
  );
  const open = element("option", { value: -1, disabled: true, hidden: true }, gettext("Choose…"));
  const input = element("select", { id, onchange: () => choose(issue.values[input.value]) }, options, open);
  const node = element("div", { class: "field issue" }, element("label", { for: id }, issue.name), hint, input);
  function select(value) {
    const chosen = String(issue.values.indexOf(value));
    if (input.value !== chosen) input.value = chosen;
  }
  return { node, hint, select };
}

function typed(issue, id, choose) {
  const { low, unit } = issue.span;
  const [hint, note] = [element("span", { class: "note hint" }), element("p", { class: "note", id: `${id}-note` })];
  const attributes = { id, type: "text", inputmode: low < 0 ? "text" : "decimal", autocomplete: "off", "aria-describedby": note.id };
  const input = element("input", { ...attributes, oninput: () => choose(input.value.trim() || null) });
  const node = element("div", { class: "field issue" }, element("label", { for: id }, issue.name), hint, element("div", { class: "typed" }, input, unit), note);
  const range = fill(gettext("From %(low)s to %(high)s"), { low: issue.labels[0], high: issue.labels[1] });
  function select(value) {
    setText(note, typeof value === "number" ? interpolate(gettext("You offer %s."), [amount(value, unit)]) : range);
    if (document.activeElement !== input) input.value = typeof value === "number" ? local(value) : (value ?? "");
  }
  return { node, hint, select };
}
