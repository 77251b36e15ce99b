import { byId, element, fill } from "../parley/dom.js";

// Sums of weights differ in their last bits.
const TOLERANCE = 1e-9;

const { scale, separators } = JSON.parse(byId("page").textContent).desk;

export const local = (digits) => String(digits).replace(/[,.]/g, (mark) => separators[mark === "," ? 0 : 1]);

// These write numbers as points.py does.
export function amount(number, unit = "") {
  const isCurrency = unit.length === 1 && "$€£¥₹₩₪₺".includes(unit);
  const digits = local(Math.abs(number).toLocaleString("en-US", { minimumFractionDigits: isCurrency && number % 1 ? 2 : 0, maximumFractionDigits: 4 }));
  const sign = number < 0 ? "−" : "";
  return isCurrency && separators[1] === "." ? `${sign}${unit}${digits}` : `${sign}${digits} ${unit}`.trim().replace(" %", "%");
}

export function points(utility) {
  const parts = scale.is_native ? 100 : 10;
  const number = (Math.sign(utility) * Math.floor(Math.abs(utility) * 100 * parts + 0.5 + 1e-6)) / parts;
  return scale.is_native ? amount(number, scale.unit) : local(number);
}

export function pointsLabel(utility) {
  const figure = points(utility);
  if (scale.unit) return figure;
  return figure === "1" ? gettext("1 point") : fill(gettext("%(points)s points"), { points: figure });
}

export const shortLabel = (utility) => (scale.unit ? points(utility) : interpolate(gettext("%s pts"), [points(utility)]));

export const breachWords = (lead, { breaches }) => (breaches.length ? [lead, ...breaches].join("\n") : "");

export function termsList(terms, earlier) {
  const rows = terms.map(([name, value], index) => {
    const isChanged = earlier && earlier[index][1] !== value;
    const mark = isChanged && element("span", { class: "unseen" }, ` (${gettext("changed")})`);
    return element("div", { class: isChanged && "changed" }, element("dt", {}, name), element("dd", {}, value, mark));
  });
  return element("dl", { class: "terms" }, rows);
}

// An offer's worth on a bar, with a mark at the reserved value. What a study hides is null.
export function gauge(utility, { reserved_value: reserved, utility_range: range }) {
  if (utility === null) return element("div", { hidden: true });
  // A sum of money could be taken for the price.
  const worth = element("strong", {}, scale.unit ? interpolate(gettext("%s for you"), [points(utility)]) : pointsLabel(utility));
  if (reserved === null) return element("div", { class: "gauge" }, element("p", {}, worth));
  const [worst, best] = range;
  const [low, high] = [Math.min(0, worst, reserved), Math.max(best, reserved)];
  const share = (value) => `${(100 * (value - low)) / (high - low || 1)}%`;
  const isBelow = utility < reserved - TOLERANCE;
  const gap = { gap: points(Math.abs(utility - reserved)), reserved: points(reserved) };
  let comparison = gettext("the same as no deal");
  if (gap.gap !== points(0)) {
    comparison = isBelow ? gettext("%(gap)s less than no deal (%(reserved)s)") : gettext("%(gap)s more than no deal (%(reserved)s)");
  }
  const bar = element("div", { class: "bar" });
  bar.style.setProperty("--worth", share(utility));
  bar.style.setProperty("--reserved", share(reserved));
  return element(
    "div",
    { class: isBelow ? "gauge below" : "gauge" },
    element("p", {}, worth, " ", element("span", {}, fill(comparison, gap))),
    bar,
  );
}
