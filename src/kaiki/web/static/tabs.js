// The tabs: the result, the working, the diagnostics, predictions and code.

import { showChart } from "./chart.js";
import { assign, element, find, findAll, resize, setRendered, showMessage } from "./dom.js";
import { state, update } from "./state.js";
import { word } from "./words.js";

const tabs = findAll("[role=tab]");
const invert = find("#invert input");

for (const [i, tab] of tabs.entries()) {
  tab.addEventListener("click", () => update({ tab: tab.value }));
  tab.addEventListener("keydown", ({ key }) => {
    const next = tabs.at({ ArrowLeft: i - 1, ArrowRight: (i + 1) % tabs.length, Home: 0, End: -1 }[key] ?? i);
    if (next === tab) return;
    next.focus();
    next.click();
  });
}

find("#derivation").addEventListener("change", ({ target }) => update({ derivation: target.checked }));
find("#predict").addEventListener("input", ({ target }) => update({ predict: { ...state.predict, [target.dataset.name]: target.value } }));
invert.addEventListener("input", () => update({ invert: invert.value }));

for (const button of findAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(find(`#${button.dataset.copy}`).textContent);
    button.textContent = word("copied");
    setTimeout(() => (button.textContent = word("copy")), 1500);
  });
}

export function showTabs() {
  for (const tab of tabs) assign(tab, { ariaSelected: String(tab.value === state.tab), tabIndex: tab.value === state.tab ? 0 : -1 });
  find("#panel").setAttribute("aria-labelledby", `tab-${state.tab}`);
  find("#derivation").checked = state.derivation;
}

function showQuestions({ inputs, response }) {
  const make = () => element("label", {}, element("span"), element("input", { autocomplete: "off" }));
  resize(find("#predict .fields"), inputs.length, make).forEach(({ children: [text, input] }, i) => {
    text.textContent = input.dataset.name = inputs[i];
    assign(input, { value: Object.hasOwn(state.predict, inputs[i]) ? state.predict[inputs[i]] : "" });
  });
  find("#predict").hidden = !inputs.length;
  find("#invert").hidden = !response;
  find("#invert span").textContent = response;
  assign(invert, { value: state.invert });
}

function showCode({ file, command, python }) {
  find("#needs-file").hidden = !file;
  find("#needs-file span").textContent = word("needs_file", { file });
  find("#command").textContent = command;
  find("#python").textContent = python;
}

function showParts(parts) {
  const make = () => element("div", {}, element("div", { className: "kaiki" }), element("div", { className: "kaiki" }));
  const remove = (part) => {
    showChart(part.lastElementChild, null);
    part.remove();
  };
  return resize(find("#document"), parts.length, make, remove).map(({ children: [text, picture] }, i) => {
    setRendered(text, parts[i].html ?? "");
    return showChart(picture, parts[i].chart);
  });
}

export function showTab({ tab, tab_error: tabError, questions, error }) {
  for (const pane of findAll("[data-tab]")) pane.hidden = pane.dataset.tab !== state.tab || Boolean(error);
  showMessage(find("#tab-error"), tabError);
  if (questions) showQuestions(questions);
  if (tab?.command) showCode(tab);
  return Promise.all(showParts(tab?.parts ?? []));
}
