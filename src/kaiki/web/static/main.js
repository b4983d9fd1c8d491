// Joins the parts: each change of the state is saved and sent, and each answer is shown.

import "./downloads.js";
import { find, findAll, showMessage } from "./dom.js";
import { showColumns, showForms } from "./forms.js";
import { refresh } from "./server.js";
import { setup } from "./setup.js";
import { showSheet, stopTyping } from "./sheet.js";
import { exampleState, showSource, translated } from "./sources.js";
import { showStage } from "./stage.js";
import { canUndo, state, subscribe, undo, update } from "./state.js";
import { load, save } from "./storage.js";
import { showTab, showTabs } from "./tabs.js";
import { onThemeChange } from "./theme.js";
import { browserLanguage, speak } from "./words.js";

function showAnswer(answer) {
  showMessage(find("#error"), answer.error);
  showColumns(answer);
  showSheet(answer.sheet);
  return Promise.all([showTab(answer), showStage(answer)]);
}

subscribe((before, dragging) => {
  if (state.lang !== before.lang) speak(state.lang);
  refresh(showAnswer, dragging);
  save(state);
  showSource(before);
  showForms();
  showTabs();
  find(`#languages [value=${state.lang}]`).checked = true;
  find("#undo").disabled = !canUndo();
});

function undoLast() {
  stopTyping();
  undo();
}

find("#undo").addEventListener("click", undoLast);
document.addEventListener("keydown", (event) => {
  const hasOwnUndo = event.target.matches("textarea, form input:not([type=radio], [type=checkbox])");
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || hasOwnUndo) return;
  event.preventDefault();
  undoLast();
});
find("#languages").addEventListener("change", ({ target }) => update({ lang: target.value, ...translated(target.value) }));
for (const form of findAll("form")) form.addEventListener("submit", (event) => event.preventDefault());
onThemeChange(() => update({}));

const saved = await load();
const asked = new URLSearchParams(location.search).get("lang");
const lang = Object.hasOwn(setup.words, asked) ? asked : (saved?.lang ?? browserLanguage());
history.replaceState(null, "", "/");
update({ ...(saved ?? exampleState("study", lang)), lang });
