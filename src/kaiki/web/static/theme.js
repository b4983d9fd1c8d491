// The chart's colours, which are the page's own, and Plotly's way of taking text.

const SERIES = 8;
const dark = matchMedia("(prefers-color-scheme: dark)");
const known = new Map();

export function colour(role) {
  const name = typeof role === "number" ? `series-${role % SERIES}` : role;
  if (!known.has(name)) known.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  return known.get(name);
}

export function faded(role, opacity) {
  return colour(role) + Math.round(255 * opacity).toString(16).padStart(2, "0");
}

export function onThemeChange(redraw) {
  dark.addEventListener("change", () => {
    known.clear();
    redraw();
  });
}

/** Plotly reads tags and entities in its text. Its 3-D text has no escapes, so there they become look-alikes. */
export function literal(text, spatial = false) {
  const safe = spatial ? { "<": "＜", ">": "＞", "&": "＆" } : { "<": "&lt;", ">": "&gt;", "&": "&amp;" };
  return text.replace(/[<>&]/g, (sign) => safe[sign]);
}
