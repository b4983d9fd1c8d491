// Joins the parts: each change of the state is saved and sent, and each answer is shown.

import "./downloads.js";
import { find, findAll, showMessage } from "./dom.js";
import { showColumns, showForms } from "./forms.js";
import { refresh } from "./server.js";
import { setup } from "./setup.js";
import { showSheet } from "./sheet.js";
import { exampleState, showSource, translated } from "./sources.js";
import { showStage } from "./stage.js";
import { canUndo, state, subscribe, undo, update } from "./state.js";
import { load, save } from "./storage.js";
import { showTab, showTabs } from "./tabs.js";
import { onThemeChange } from "./theme.js";
import { browserLanguage, speak } from "./words.js";

let shownSource = null;

/** An answer that is only a refusal, such as for time, leaves the table of the same data in place. */
function showAnswer(answer) {
  showMessage(find("#error"), answer.error);
  if (answer.sheet || state.source !== shownSource) {
    showColumns(answer);
    showSheet(answer.sheet);
  }
  shownSource = state.source;
  return Promise.all([showTab(answer), showStage(answer)]);
}

subscribe((before, dragging) => {
  if (state.lang !== before.lang) speak(state.lang);
  refresh(showAnswer, dragging);
  save(state).then((isKept) => (find("#not-kept").hidden = isKept));
  showSource(before);
  showForms();
  showTabs();
  find(`#languages [value=${state.lang}]`).checked = true;
  find("#undo").disabled = !canUndo();
});

find("#undo").addEventListener("click", undo);
document.addEventListener("keydown", (event) => {
  const hasOwnUndo = event.target.matches("textarea, form input:not([type=radio], [type=checkbox])");
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || hasOwnUndo) return;
  event.preventDefault();
  undo();
});
find("#languages").addEventListener("change", ({ target }) => update({ lang: target.value, ...translated(target.value) }));
for (const form of findAll("form")) form.addEventListener("submit", (event) => event.preventDefault());
onThemeChange(() => update({}));

const saved = await load();
const asked = new URLSearchParams(location.search).get("lang");
const lang = Object.hasOwn(setup.words, asked) ? asked : (saved?.lang ?? browserLanguage());
history.replaceState(null, "", "/");
update({ ...(saved ?? exampleState("study", lang)), lang });
