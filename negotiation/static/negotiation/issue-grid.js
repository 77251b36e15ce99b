// The admin's editor of weighted issues. It shows weights and scores out of 100.
import { element } from "../parley/dom.js";
import { button, card, head, pair, roleName, row, startGrid, stored, text } from "./grid-parts.js";

const newOption = (scores) => ({ label: "", scores });
const newIssue = () => ({ name: "", description: "", weights: [0.5, 0.5], options: [newOption([0, 1]), newOption([1, 0])] });
const { issues = [newIssue()], ceiling } = stored;

function summary() {
  const sum = (role) => issues.reduce((total, { weights, options }) => total + Math.max(...options.map(({ scores }) => weights[role] * scores[role])), 0);
  const best = (role) => Number((100 * Math.min(ceiling ?? Infinity, sum(role))).toPrecision(6));
  return `A weight is in points, and an option adds its score as a percentage of it. The best deal is worth ${best(0)} points to ${roleName(0)} and ${best(1)} to ${roleName(1)}.`;
}

const issueCard = (issue, index) =>
  card(
    [
      head(`Issue ${index + 1}`, `Weight for ${roleName(0)}, in points`, `Weight for ${roleName(1)}, in points`),
      row(text(issue, "name", "Issue name"), ...pair(issue.weights, "Weight", 100)),
      row(element("td", { colspan: 3 }, text(issue, "description", "What it means (optional)"))),
      head("Options", "Score, 0 to 100", "Score, 0 to 100"),
      ...issue.options.map((option, place) =>
        row(text(option, "label", "Option"), ...pair(option.scores, "Score", 100), button("✕", () => issue.options.splice(place, 1), "Remove the option")),
      ),
    ],
    [button("Add an option", () => issue.options.push(newOption([0, 0]))), button("Remove the issue", () => issues.splice(index, 1))],
  );

startGrid({ issues, ceiling }, () => [...issues.map(issueCard), element("p", {}, button("Add an issue", () => issues.push(newIssue())))], summary);
