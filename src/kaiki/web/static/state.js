// All that the page knows. A state is never changed in place, so an old one can be returned to.

const MOST_UNDONE = 200;
const listeners = [];
const history = [];

/** What belongs to one set of data, and goes with it. */
export const FRESH = { reading: {}, edits: [], excluded: [], first_line: 0, predict: {}, invert: "" };
export const NO_COLUMNS = { x: null, y: null, predictors: null, columns: null, by: null, weighting: null, weight: null, formula: "" };
export const MODEL = { ...NO_COLUMNS, kind: "line", degree: 2, intercept: true, equation: "a*exp(-b*x) + c", shape: "circle" };

/** `source` is {id, origin, name, bytes}. The rest is a Request, as request.py describes it. */
export let state = { ...FRESH, model: MODEL, view: null, switches: ["bands"], tab: "result", derivation: false };

export const subscribe = (listener) => listeners.push(listener);
export const canUndo = () => history.length > 0;

/** `dragging` says that more changes follow at once, and that each answer is worth drawing. */
export function update(changes, { dragging = false } = {}) {
  const before = state;
  state = { ...state, ...changes };
  for (const listener of listeners) listener(before, dragging);
}

/** Call it before a change to the data. Only the last few files are kept, since they may be large. */
export function checkpoint() {
  const { source, model, reading, edits, excluded, first_line } = state;
  history.push({ source, model, reading, edits, excluded, first_line });
  while (history.length > MOST_UNDONE || new Set(history.map((past) => past.source)).size > 3) history.shift();
}

export function undo() {
  if (canUndo()) update(history.pop());
}

/** Each cell is [line, position, value]. */
export function edit(cells, how) {
  const latest = new Map([...state.edits, ...cells].map((cell) => [`${cell[0]},${cell[1]}`, cell]));
  update({ edits: [...latest.values()] }, how);
}

export function toggleExcluded(line) {
  checkpoint();
  const others = state.excluded.filter((other) => other !== line);
  update({ excluded: others.length < state.excluded.length ? others : [...others, line] });
}
