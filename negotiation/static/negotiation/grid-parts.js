// What the admin's two editors of issues share. Each keeps the form's JSON current.
import { byId, element } from "../parley/dom.js";

const root = document.querySelector("[data-issue-grid]");
const field = root.querySelector("textarea");
const nameInputs = ["first", "second"].map((side) => byId(`id_${side}_name`));
let editor;

export const stored = JSON.parse(field.value || "null") ?? {};
export const roleName = (role) => nameInputs[role].value || ["First role", "Second role"][role];
export const row = (...cells) => element("tr", {}, cells.map((cell) => (cell?.matches?.("td") ? cell : element("td", {}, cell))));
export const head = (...titles) => element("tr", {}, titles.map((title) => element("th", {}, title)));

export function text(object, key, label) {
  return input(object, key, label, (target) => target.value, { value: object[key], placeholder: label, maxlength: key === "description" ? null : 200 });
}

// It shows the number times `factor`.
export function number(object, key, label, factor = 1) {
  const value = object[key] == null ? "" : Number((object[key] * factor).toPrecision(factor === 1 ? 15 : 6));
  return input(object, key, label, (target) => readNumber(target.value) / factor, { value });
}

// A browser's own number field would make 1250 of 12,50. What can be read in two ways, as 1,250, is no number.
const readNumber = (text) => (/^\s*(-?[1-9]\d{0,2},\d{3})?\s*$/.test(text) ? NaN : Number(text.replace(",", ".")));

export const pair = (numbers, label, factor) => [0, 1].map((role) => number(numbers, role, `${label} for ${roleName(role)}`, factor));

export function button(words, change, label = words) {
  const onclick = () => {
    change();
    editor.render();
  };
  return element("button", { type: "button", class: "parley-button", "aria-label": label, onclick }, words);
}

export const card = (rows, buttons) => element("div", { class: "parley-card parley-scroll" }, element("table", {}, rows), element("p", { class: "parley-buttons" }, buttons));

export function startGrid(terms, build, summary = () => "") {
  const [grid, note] = [element("div", { class: "parley-page" }), element("p", { class: "parley-note", role: "status" })];
  editor = {
    store() {
      field.value = JSON.stringify(terms);
      note.textContent = summary();
    },
    render() {
      grid.replaceChildren(...build(), note);
      editor.store();
    },
  };
  field.hidden = true;
  root.append(grid);
  for (const name of nameInputs) name.addEventListener("input", editor.render);
  editor.render();
}

function input(object, key, label, read, attributes) {
  const oninput = ({ target }) => {
    object[key] = read(target);
    editor.store();
  };
  return element("input", { oninput, "aria-label": label, ...attributes });
}
