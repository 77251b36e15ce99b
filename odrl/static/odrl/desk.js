// The desk's editor for an ODRL contract: each rule is a sentence with inputs in it.
import { element, setText } from "../parley/dom.js";
import { INPUTS } from "./desk-inputs.js";

const sheet = element("link", { rel: "stylesheet", href: new URL("desk.css", import.meta.url) });
await new Promise((resolve) => {
  sheet.onload = sheet.onerror = resolve;
  document.head.append(sheet);
});

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export default function contractFields(container, { settings, onChange }) {
  const rows = [];
  for (const { opening, fields } of settings.sections) {
    const own = fields.map((field, index) => row(field, `term-${rows.length + index}`, (value) => onChange({ [field.name]: value })));
    rows.push(...own);
    container.append(element("fieldset", { class: "rule" }, element("legend", {}, `${opening}…`), own.map(({ node }) => node)));
  }
  if (settings.fixed.length) {
    container.append(element("p", { class: "note" }, element("strong", {}, gettext("In every deal:")), " ", settings.fixed.join(" ")));
  }
  return {
    show(draft, _offerOnTable, moves) {
      const [mine, theirs] = [true, false].map((side) => moves.findLast((move) => move.mine === side && move.kind === "offer"));
      for (const each of rows) each.show(draft, mine, theirs);
    },
    utility(draft) {
      const utility = rows.reduce((sum, { name, input }) => sum + input.worth(draft[name]), 0) / rows.length;
      return Number.isFinite(utility) ? utility : undefined;
    },
  };
}

function row(field, id, choose) {
  const { name } = field;
  const changed = element("span", { class: "badge" }, gettext("changed"));
  const input = INPUTS[field.kind](field, id, choose, changed);
  const limit = element("span", { class: "limit" });
  const their = element("span", { class: "their" });
  const node = element("div", { class: "term" }, input.nodes, element("p", { class: "row apart note", id: `${id}-notes` }, limit, their));

  function show(draft, mine, theirs) {
    const value = draft[name];
    input.show(value, theirs?.offer[name]);
    const isBeyond = Boolean(field.limit) && !input.allows(value);
    node.classList.toggle("beyond", isBeyond);
    setText(limit, field.limit && interpolate(isBeyond ? gettext("Past your limit: %s") : gettext("Your limit: %s"), [field.limit]));
    changed.hidden = !mine || same(value, mine.offer[name]);
    const isAgreed = same(value, theirs?.offer[name]);
    their.classList.toggle("agreed", isAgreed);
    const words = theirs?.terms.find(([issue]) => issue === name)[1];
    setText(their, isAgreed ? gettext("Same as their offer") : words ? interpolate(gettext("Their offer: %s"), [words]) : "");
  }
  return { name, node, input, show };
}
