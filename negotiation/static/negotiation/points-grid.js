// The admin's editor of issues whose points are typed as participants see them.
import { element } from "../parley/dom.js";
import { button, card, head, number, pair, roleName, row, startGrid, stored, text } from "./grid-parts.js";

const terms = { unit: "", issues: [], ...stored };
const newOption = () => ({ label: "", points: [0, 0] });
const KINDS = {
  "Add an issue with options": () => ({ options: [newOption(), newOption()] }),
  "Add an item to divide": () => ({ divide: 3, points_each: [1, 1] }),
  "Add a price or a quantity": () => ({ number: { low: 0, high: 100, step: 1, unit: "" }, points_each: [1, -1], zero_at: [0, 100] }),
};
const byRole = (title) => [0, 1].map((role) => `${title} ${roleName(role)}`);

function rowsOf(issue) {
  if (issue.options) {
    const remove = (place) => button("✕", () => issue.options.splice(place, 1), "Remove the option");
    return [head("Options", ...byRole("Points for")), ...issue.options.map((option, place) => row(text(option, "label", "Option"), ...pair(option.points, "Points"), remove(place)))];
  }
  if (!issue.number) return [head("How many", ...byRole("Points for each, for")), row(number(issue, "divide", "How many"), ...pair(issue.points_each, "Points for each"))];
  issue.zero_at ??= [0, 0];
  return [
    head("Lowest", "Highest", "Step"),
    row(number(issue.number, "low", "Lowest"), number(issue.number, "high", "Highest"), number(issue.number, "step", "Step")),
    row("Its unit", text(issue.number, "unit", "Such as $ or days")),
    head("Payoff", roleName(0), roleName(1)),
    row("Points for each unit more", ...pair(issue.points_each, "Points for each unit")),
    row("The value that gives no points", ...pair(issue.zero_at, "The value that gives no points")),
  ];
}

const issueCard = (issue, index) =>
  card(
    [head(`Issue ${index + 1}`), row(text(issue, "name", "Issue name"), element("td", { colspan: 2 }, text(issue, "description", "What it means (optional)"))), ...rowsOf(issue)],
    [issue.options && button("Add an option", () => issue.options.push(newOption())), button("Remove the issue", () => terms.issues.splice(index, 1))],
  );

startGrid(terms, () => [
  element("table", {}, row("Payoffs are shown in", text(terms, "unit", "Points, or a unit such as $"))),
  ...terms.issues.map(issueCard),
  element("p", { class: "parley-buttons" }, Object.entries(KINDS).map(([words, parts]) => button(words, () => terms.issues.push({ name: "", description: "", ...parts() })))),
]);
