// Small helpers. Strings given to `element` are always text.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Gives `parent` exactly `count` children, keeping those that it has, and so the focus. */
export function resize(parent, count, make, remove = (child) => child.remove()) {
  while (parent.children.length > count) remove(parent.lastElementChild);
  while (parent.children.length < count) parent.append(make(parent.children.length));
  return [...parent.children];
}

/** `choices` are pairs of a value and its text. */
export function setOptions(select, choices) {
  resize(select, choices.length, () => new Option("", "")).forEach((option, i) => {
    assign(option, { value: String(choices[i][0]), textContent: choices[i][1] });
  });
}

/** Sets only what differs, which spares the browser a new layout. */
export function assign(target, properties) {
  for (const [name, value] of Object.entries(properties)) if (target[name] !== value) target[name] = value;
}

const markup = new WeakMap();

/** Only for what the library's HTML renderer made, in which users' text is escaped. */
export function setRendered(target, html) {
  if (markup.get(target) !== html) target.innerHTML = html;
  markup.set(target, html);
}

export function showMessage(target, message) {
  assign(target, { hidden: !message, textContent: message ?? "" });
}
