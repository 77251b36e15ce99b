import { element } from "../parley/dom.js";
import { points, pointsLabel } from "./points.js";

const MOST_CHIPS = 6;

// A domain's editor. It calls `onChange({ issue: value })`, and returns `show(draft, offerOnTable, moves)`
// and, if it can tell without the server, `utility(draft)`.
export default function offerFields(container, { issues, onChange }) {
  const fields = issues.map((issue, index) => {
    const choose = (option) => onChange({ [issue.name]: issue.values[option] });
    return (issue.values.length <= MOST_CHIPS ? chips : menu)(issue, `issue-${index}`, choose);
  });
  container.append(...fields.map((field) => field.node));
  const position = (issue, offer) => issue.values.indexOf(offer?.[issue.name]);
  return {
    show(draft, offerOnTable) {
      issues.forEach((issue, index) => {
        fields[index].select(position(issue, draft));
        const theirs = issue.labels[position(issue, offerOnTable)];
        fields[index].hint.textContent = theirs ? interpolate(gettext("Their offer: %s"), [theirs]) : "";
      });
    },
    utility: (draft) => issues.reduce((sum, issue) => sum + issue.gains[position(issue, draft)], 0),
  };
}

function chips(issue, id, choose) {
  const hint = element("span", { class: "note hint" });
  const inputs = issue.labels.map((_, option) => element("input", { type: "radio", name: id, onchange: () => choose(option) }));
  const labels = issue.labels.map((label, option) => {
    const worth = element("small", {}, interpolate(gettext("%s pts"), [points(issue.gains[option])]));
    return element("label", {}, inputs[option], element("span", {}, label, " ", worth));
  });
  const node = element("fieldset", { class: "field issue" }, element("legend", {}, issue.name), hint, element("div", { class: "chips" }, labels));
  return { node, hint, select: (option) => (inputs[option].checked = true) };
}

function menu(issue, id, choose) {
  const hint = element("span", { class: "note hint" });
  const options = issue.labels.map((label, option) => element("option", {}, `${label} (${pointsLabel(issue.gains[option])})`));
  const select = element("select", { id, onchange: () => choose(select.selectedIndex) }, options);
  const node = element("div", { class: "field issue" }, element("label", { for: id }, issue.name), hint, select);
  return { node, hint, select: (option) => select.selectedIndex === option || (select.selectedIndex = option) };
}
