// An input for each kind of term. `worth` and `allows` only guide the person: the server decides.
import { element } from "../parley/dom.js";

export const INPUTS = { number: scale, date: scale, one: chips, some: chips };

function scale(field, id, choose, badge) {
  const { stops, kind } = field;
  const place = (value) => (kind === "date" ? Date.parse(value) : typeof value === "number" ? value : NaN);
  const [low, high] = [stops[0], stops.at(-1)];
  const isInRange = (value) => place(value) >= place(low) && place(value) <= place(high);
  // The server reads all but plain numbers. A browser's own number field would make 1250 of 12,50.
  const typed = () => (/^-?\d+(\.\d\d?)?$/.test(box.value) ? Number(box.value) : box.value);
  const entry = kind === "date" ? { type: "date", min: low, max: high } : { type: "text", inputmode: low < 0 ? "text" : "decimal", autocomplete: "off" };
  const about = { "aria-describedby": `${id}-notes` };
  const box = element("input", {
    ...entry, required: true, "aria-label": field.name, ...about,
    // On the way to 45000, a person types 4: only a finished entry is worth a complaint.
    oninput: () => isInRange(typed()) && choose(typed()),
    onchange: () => choose(typed()),
  });
  box.style.setProperty("--digits", Math.max(...stops.map((stop) => String(stop).length)));
  const slider = element("input", {
    type: "range", max: stops.length - 1, "aria-label": interpolate(gettext("%s, slider"), [field.name]), ...about,
    oninput: () => choose(stops[slider.value]),
  });
  const track = element("div", { class: "track" }, slider);
  const nearest = (value) => {
    const gaps = stops.map((stop) => Math.abs(place(stop) - place(value)));
    return gaps.indexOf(Math.min(...gaps));
  };
  const mark = (name, value) => track.style.setProperty(name, nearest(value) / (stops.length - 1));
  mark("--from", field.allowed[0]);
  mark("--to", field.allowed[1]);
  const tail = document.createTextNode(field.tail);
  const fitTail = () => (tail.data = box.value === "1" ? (field.tail_of_one ?? field.tail) : field.tail);
  box.addEventListener("input", fitTail);
  let shown;
  return {
    nodes: [element("p", { class: "row sentence" }, [field.lead, field.sign].filter(Boolean).join(" "), box, tail, badge), track],
    show(value, theirs) {
      // What is half typed stays until the draft itself changes.
      if (value !== shown && value !== typed()) box.value = value;
      shown = value;
      fitTail();
      if (nearest(value) >= 0) slider.value = nearest(value);
      slider.setAttribute("aria-valuetext", value);
      track.classList.toggle("answered", theirs !== undefined);
      if (theirs !== undefined) mark("--theirs", theirs);
    },
    allows: (value) => !(place(value) < place(field.allowed[0]) || place(value) > place(field.allowed[1])),
    worth: (value) => (isInRange(value) ? 1 - Math.abs(place(value) - place(field.wanted)) / (place(high) - place(low)) : NaN),
  };
}

function chips(field, id, choose, badge) {
  const { options, wanted, barred, needed = [], one_of: oneOf = [] } = field;
  const isSingle = field.kind === "one";
  const pick = () => {
    const chosen = options.filter((_, index) => inputs[index].checked);
    choose(field.listed ? chosen : chosen[0]);
  };
  const inputs = options.map(() => element("input", { type: isSingle ? "radio" : "checkbox", name: id, onchange: pick }));
  const labels = options.map((option, index) => element("label", { class: barred.includes(option) && "barred" }, inputs[index], element("span", {}, option)));
  const group = { class: "chips", role: isSingle ? "radiogroup" : "group", "aria-label": field.name, "aria-describedby": `${id}-notes` };
  const within = (value, names) => [value].flat().filter((name) => names.includes(name)).length;
  return {
    nodes: [element("p", { class: "row sentence" }, field.lead, badge), element("div", group, labels)],
    show: (value) => options.forEach((option, index) => (inputs[index].checked = within(value, [option]) > 0)),
    allows: (value) => !within(value, barred) && within(value, needed) === needed.length && (!oneOf.length || within(value, oneOf) > 0),
    worth: (value) => within(value, wanted) / (isSingle ? 1 : new Set([...value, ...wanted]).size),
  };
}
