// The main picture, and the switches under it.

import { showChart } from "./chart.js";
import { assign, find, findAll, setOptions } from "./dom.js";
import { state, update } from "./state.js";
import { word } from "./words.js";

const switches = findAll("#switches input");
const view = find("#view");
let pictured = null;

find("#switches").addEventListener("change", () => update({ switches: switches.filter((box) => box.checked).map((box) => box.value) }));
view.addEventListener("change", () => update({ view: view.value }));

function hint({ axes, layers }) {
  if (axes.length === 3) return word("hint_rotate");
  if (!layers.some(({ lines }) => lines?.length)) return "";
  return word(axes.some(({ position }) => Number.isInteger(position)) ? "hint_drag" : "hint_click");
}

/** Under an error the last picture of the same data stays, faded: a number may be only half typed. */
export function showStage({ picture, error }) {
  find("#stage").classList.toggle("failed", Boolean(error));
  if (error && pictured === state.source) return;
  pictured = state.source;
  for (const box of switches) {
    box.checked = state.switches.includes(box.value);
    box.parentElement.hidden = !picture?.switches.includes(box.value);
  }
  const views = picture?.views ?? [];
  setOptions(view, views.map((kind) => [kind, word(`view_${kind.replaceAll("-", "_")}`) ?? kind]));
  assign(view, { hidden: views.length < 2, value: picture?.view });
  assign(find("#hint"), { textContent: picture ? hint(picture.chart.panels[0]) : "" });
  return showChart(find("#chart"), picture?.chart);
}
