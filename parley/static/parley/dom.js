// element("p", { class: "note" }, text, child) builds a node. Strings stay text.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

export const byId = (id) => document.getElementById(id);

// Screen readers announce a live region whenever it is written, even with the same words.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Wraps `render` so that it runs only when its argument has changed.
export function whenChanged(render) {
  let last;
  return (value) => {
    const key = JSON.stringify(value);
    if (key === last) return;
    last = key;
    render(value);
  };
}

// Appends the items that `list` does not show yet, and says whether there were any.
export function appendNew(list, items, build) {
  const shown = new Set([...list.children].map((node) => node.dataset.id));
  const missing = items.filter((item) => !shown.has(String(item.id)));
  for (const item of missing) list.appendChild(build(item)).dataset.id = item.id;
  return missing.length > 0;
}

export const fill = (text, values) => interpolate(text, values, true);

// Reads or writes what a tab keeps across a reload. Browsers may refuse storage, which costs only this copy.
export function tabCopy(key, value) {
  try {
    if (value) sessionStorage.setItem(key, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

// Safari ends a composition before the Enter that confirms it, and marks that key only by its code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
