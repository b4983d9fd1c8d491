// The controls of the model and of the reader. Each is named after its field in the state.

import { assign, element, find, findAll, resize, setOptions } from "./dom.js";
import { setup } from "./setup.js";
import { checkpoint, state, update } from "./state.js";
import { word } from "./words.js";

const PAUSE = 350; // ms without a key, after which a half-typed equation is taken as meant
const model = find("#model");
const reading = find("#reading");
let chosen = {};
let typing = null;

function valueOf(control) {
  if (control.type === "fieldset") return findAll(":checked", control).map((box) => Number(box.value));
  if (control.type === "checkbox") return control.checked;
  if (control.value === "") return ["equation", "formula"].includes(control.name) ? "" : null;
  return control.type === "number" || "json" in control.dataset ? JSON.parse(control.type === "number" ? control.valueAsNumber : control.value) : control.value;
}

function setValues(form, values) {
  for (const control of findAll("input[name], select[name]", form)) {
    const value = values[control.name];
    if (control.type === "radio") assign(control, { checked: control.value === value });
    else if (control.type === "checkbox") assign(control, { checked: Boolean(value) });
    else if (control.tagName === "SELECT" || control !== document.activeElement) assign(control, { value: String(value ?? "") });
  }
}

function changeModel(control) {
  const { name } = control;
  const changes = { [name]: valueOf(control) };
  const other = { x: "y", y: "x" }[name];
  if (other) changes[other] = changes[name] === chosen[other] ? chosen[name] : chosen[other];
  if (name === "kind" || name === "shape") changes.columns = null;
  update({ model: { ...state.model, ...changes }, ...(name === "kind" && { view: null }) });
}

model.addEventListener("input", ({ target }) => {
  const control = target.closest("fieldset") ?? target;
  if (!control.checkValidity()) return;
  if (control.type !== "text") return changeModel(control);
  clearTimeout(typing);
  typing = setTimeout(() => changeModel(control), PAUSE);
});

/** Edits are kept by line and position, which mean other cells once the sheet is cut up differently. */
reading.addEventListener("change", ({ target }) => {
  if (!target.reportValidity()) return;
  const value = target.type === "checkbox" ? target.checked || null : valueOf(target);
  const moves = ["sheet", "separator", "sideways"].includes(target.name);
  checkpoint();
  update({ reading: { ...state.reading, [target.name]: value }, ...(moves && { edits: [], excluded: [], first_line: 0 }) });
});

find("#more").addEventListener("click", () => showOptions(find("#options").hidden));

function showOptions(shown) {
  find("#options").hidden = !shown;
  find("#more").ariaExpanded = String(shown);
}

function showColumnBoxes(fieldset, choices, checked) {
  const make = () => element("label", {}, element("input", { type: "checkbox" }), element("span"));
  resize(fieldset.lastElementChild, choices.length, make).forEach(({ children: [box, text] }, i) => {
    assign(box, { value: String(choices[i][0]), checked: checked.includes(choices[i][0]) });
    text.textContent = choices[i][1];
  });
}

/** What follows from the state alone, and so can be shown before the answer comes. */
export function showForms() {
  const { kind, weighting, by, level, robust } = state.model;
  const controls = model.elements;
  for (const field of findAll("[data-for]", model)) field.hidden = !field.dataset.for.split(" ").includes(kind);
  controls.degree.parentElement.hidden &&= !(kind === "trend" && state.model.trend === "polynomial");
  controls.weight.hidden = !weighting;
  if (weighting || level || robust || by !== null) showOptions(true);
  setOptions(controls.shape, setup.shapes.map((name) => [name, word(`shape_${name}`)]));
  setOptions(find("#curves"), setup.curves.map((name) => [name, word(`curve_${name}`)]));
  setValues(model, { ...state.model, x: state.model.x ?? chosen.x, y: state.model.y ?? chosen.y });
  setValues(reading, state.reading);
}

/** An error that names one of the reader's options brings that option into sight. */
function pointAtRemedy(error = "") {
  for (const label of findAll("label", reading)) {
    const isNamed = error.includes(find("code", label).textContent);
    label.classList.toggle("remedy", isNamed);
    if (!isNamed || find("#sheet").contains(document.activeElement)) continue;
    reading.parentElement.open = true;
    reading.scrollTop = label.offsetTop;
  }
}

export function showColumns(answer) {
  pointAtRemedy(answer.error);
  const controls = model.elements;
  const all = (answer.columns ?? []).map((column, position) => [position, column.name, column.kind]);
  const numeric = all.filter(([, , kind]) => kind === "number" || kind === "date");
  chosen = answer.chosen ?? { predictors: [], columns: [] };
  setOptions(controls.x, numeric);
  setOptions(controls.y, numeric);
  setOptions(controls.by, [["", word("none")], ...all]);
  setOptions(find("#weights"), [...numeric.map(([, name]) => [name, ""]), ["1/x", ""], ["1/x^2", ""]]);
  showColumnBoxes(controls.predictors, numeric.filter(([position]) => position !== chosen.y), chosen.predictors);
  showColumnBoxes(controls.columns, numeric, chosen.columns);
  controls.formula.placeholder = answer.formula ?? "";
  const sheets = answer.sheet?.sheets ?? [];
  setOptions(reading.elements.sheet, [["", word("automatic")], ...sheets.map((name) => [name, name])]);
  setValues(model, { ...state.model, x: chosen.x, y: chosen.y });
  setValues(reading, state.reading);
}
