import { element, fill } from "../parley/dom.js";

// Sums of weights differ in their last bits.
const TOLERANCE = 1e-9;

export const points = (utility) => String(Math.round(utility * 1000) / 10 + 0);

export const pointsLabel = (utility) => fill(gettext("%(points)s points"), { points: points(utility) });

export const breachWords = (lead, { breaches }) => (breaches.length ? [lead, ...breaches].join("\n") : "");

export function termsList(terms, earlier) {
  const rows = terms.map(([name, value], index) => {
    const isChanged = earlier && earlier[index][1] !== value;
    const mark = isChanged && element("span", { class: "unseen" }, ` (${gettext("changed")})`);
    return element("div", { class: isChanged && "changed" }, element("dt", {}, name), element("dd", {}, value, mark));
  });
  return element("dl", { class: "terms" }, rows);
}

// An offer's worth on a bar, with a mark at the reserved value.
export function gauge(utility, { reserved_value: reserved, utility_range: [worst, best] }) {
  const [low, high] = [Math.min(0, worst, reserved), Math.max(best, reserved)];
  const share = (value) => `${(100 * (value - low)) / (high - low || 1)}%`;
  const isBelow = utility < reserved - TOLERANCE;
  const gap = { gap: points(Math.abs(utility - reserved)), reserved: points(reserved) };
  let comparison = gettext("the same as no deal");
  if (gap.gap !== "0") {
    comparison = isBelow ? gettext("%(gap)s less than no deal (%(reserved)s)") : gettext("%(gap)s more than no deal (%(reserved)s)");
  }
  const bar = element("div", { class: "bar" });
  bar.style.setProperty("--worth", share(utility));
  bar.style.setProperty("--reserved", share(reserved));
  return element(
    "div",
    { class: isBelow ? "gauge below" : "gauge" },
    element("p", {}, element("strong", {}, pointsLabel(utility)), " ", element("span", {}, fill(comparison, gap))),
    bar,
  );
}
