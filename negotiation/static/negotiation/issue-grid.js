// The admin's editor of issues. It keeps the form's JSON current, and shows weights and scores out of 100.
import { byId, element } from "../parley/dom.js";

const root = document.querySelector("[data-issue-grid]");
const field = root.querySelector("textarea");
const grid = element("div", { class: "parley-page" });
const totals = element("p", { class: "parley-note", role: "status" });
const newOption = (scores) => ({ label: "", scores });
const newIssue = () => ({ name: "", description: "", weights: [0.5, 0.5], options: [newOption([0, 1]), newOption([1, 0])] });
const issues = JSON.parse(field.value || "null")?.issues ?? [newIssue()];
const nameInputs = ["first", "second"].map((side) => byId(`id_${side}_name`));
const roleName = (role) => nameInputs[role].value || ["First role", "Second role"][role];
const hundredths = (number) => Number((number * 100).toPrecision(6));

function store() {
  field.value = JSON.stringify({ issues });
  const best = (role) => issues.reduce((sum, { weights, options }) => sum + Math.max(...options.map(({ scores }) => weights[role] * scores[role])), 0);
  totals.textContent = `An option adds its score, as a percentage of the weight. The best deal is worth ${hundredths(best(0))} points to ${roleName(0)} and ${hundredths(best(1))} to ${roleName(1)}.`;
}

function input(object, key, label, attributes = {}) {
  const isNumber = attributes.type === "number";
  const oninput = ({ target }) => {
    object[key] = isNumber ? target.valueAsNumber / 100 : target.value;
    store();
  };
  const value = isNumber ? (object[key] === null ? "" : hundredths(object[key])) : object[key];
  return element("input", { value, oninput, "aria-label": label, placeholder: !isNumber && label, ...attributes });
}

const pair = (numbers, label) => [0, 1].map((role) => element("td", {}, input(numbers, role, `${label} for ${roleName(role)}`, { type: "number", step: "any" })));

function button(text, change, label = text) {
  const onclick = () => {
    change();
    render();
  };
  return element("button", { type: "button", class: "parley-button", "aria-label": label, onclick }, text);
}

function card(issue, index) {
  const rows = issue.options.map((option, position) =>
    element(
      "tr",
      {},
      element("td", {}, input(option, "label", "Option", { maxlength: 200 })),
      pair(option.scores, "Score"),
      element("td", {}, button("✕", () => issue.options.splice(position, 1), "Remove the option")),
    ),
  );
  const head = (...titles) => element("tr", {}, titles.map((title) => element("th", {}, title)));
  return element(
    "div",
    { class: "parley-card parley-scroll" },
    element(
      "table",
      {},
      head(`Issue ${index + 1}`, `Weight for ${roleName(0)}`, `Weight for ${roleName(1)}`),
      element("tr", {}, element("td", {}, input(issue, "name", "Issue name", { maxlength: 200 })), pair(issue.weights, "Weight")),
      element("tr", {}, element("td", { colspan: 3 }, input(issue, "description", "What it means (optional)"))),
      head("Options", "Score, 0 to 100", "Score, 0 to 100"),
      rows,
    ),
    element("p", {}, button("Add an option", () => issue.options.push(newOption([0, 0]))), " ", button("Remove the issue", () => issues.splice(index, 1))),
  );
}

function render() {
  grid.replaceChildren(...issues.map(card), element("p", {}, button("Add an issue", () => issues.push(newIssue()))), totals);
  store();
}

field.hidden = true;
root.append(grid);
for (const name of nameInputs) name.addEventListener("input", render);
render();
