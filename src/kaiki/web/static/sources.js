// The ways in which data arrives: a paste, the boxes, a file and the examples.

import { find, findAll, setOptions, showMessage } from "./dom.js";
import { setup } from "./setup.js";
import { checkpoint, FRESH, MODEL, NO_COLUMNS, state, update } from "./state.js";
import { word } from "./words.js";

const LONGEST_SHOWN = 50_000; // characters: a browser takes seconds to lay out a long text
const boxes = { text: [find("#text")], boxes: [find("#box-x"), find("#box-y")] };
const held = new Map(); // what was pasted into a box and is too long to show there
const examples = find("#examples");

// The byte-order mark spares the reader a guess. The boxes are joined by the server, which adds its own.
const encoded = (text, origin) => new TextEncoder().encode((origin === "boxes" ? "" : "\ufeff") + text);
const sourceOf = (origin, name, bytes) => ({ id: crypto.randomUUID(), origin, name, bytes });

function isTooLarge(size) {
  const tooLarge = size > setup.largest_mb * 2 ** 20;
  if (tooLarge) showMessage(find("#error"), word("too_large", { megabytes: setup.largest_mb }));
  return tooLarge;
}

function replace(source, model = { ...state.model, ...NO_COLUMNS }) {
  if (isTooLarge(source.bytes.length)) return;
  if (state.source) checkpoint();
  update({ ...FRESH, source, model });
}

export const useText = (text) => replace(sourceOf("text", "data.txt", encoded(text)));

function exampleSource(example, lang) {
  return { ...sourceOf("example", `${example}.csv`, encoded(setup.examples[example].text[lang])), example };
}

export function exampleState(example, lang) {
  const model = { ...MODEL, ...setup.examples[example].model };
  return { ...FRESH, source: exampleSource(example, lang), model, view: null };
}

/** An example's columns are named in the page's language, unless something typed refers to them. */
export function translated(lang) {
  const { source, model } = state;
  return source.example && !model.formula && !model.weight ? { source: exampleSource(source.example, lang) } : {};
}

async function useFile(file) {
  if (!file || isTooLarge(file.size)) return;
  try {
    replace(sourceOf("file", file.name, new Uint8Array(await file.arrayBuffer())));
  } catch {
    showMessage(find("#error"), word("not_a_file", { name: file.name }));
  }
}

/** Typing goes on with the same data, so its columns and its reading stay as they were chosen. */
function useBoxes(origin, isNew) {
  const text = boxes[origin].map((box) => held.get(box) ?? box.value).join("\f");
  const source = { ...sourceOf(origin, "data.txt", encoded(text, origin)), typed: true };
  if (isNew || !state.source.typed || state.source.origin !== origin) return replace(source);
  if (state.edits.length || state.excluded.length) checkpoint();
  if (!isTooLarge(source.bytes.length)) update({ source, edits: [], excluded: [] });
}

function fill(box, text) {
  const isLong = text.length > LONGEST_SHOWN;
  isLong ? held.set(box, text) : held.delete(box);
  box.value = isLong ? "" : text;
  box.placeholder = word(isLong ? "long_text" : box.dataset.hint);
}

for (const [origin, group] of Object.entries(boxes)) {
  for (const box of group) {
    box.addEventListener("input", (event) => {
      held.delete(box);
      useBoxes(origin, event.inputType === "insertFromPaste");
    });
    box.addEventListener("paste", (event) => {
      const text = event.clipboardData.getData("text/plain");
      if (text.length <= LONGEST_SHOWN) return;
      event.preventDefault();
      fill(box, text);
      useBoxes(origin, true);
    });
  }
}

document.addEventListener("paste", (event) => {
  if (event.target.closest?.("textarea, input:not([type=radio], [type=checkbox])")) return;
  const text = event.clipboardData.getData("text/plain"); // Excel also copies a picture of the cells
  text.trim() ? useText(text) : useFile(event.clipboardData.files[0]);
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  find("#drop").hidden = false;
});
find("#drop").addEventListener("dragleave", () => (find("#drop").hidden = true));
document.addEventListener("drop", (event) => {
  find("#drop").hidden = true;
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (event.dataTransfer.files.length > 1) showMessage(find("#error"), word("one_file"));
  else useFile(event.dataTransfer.files[0]);
});

find("#open").addEventListener("click", () => find("#file").click());
find("#file").addEventListener("change", async ({ target }) => {
  await useFile(target.files[0]);
  target.value = "";
});
find("#clear").addEventListener("click", () => useText("x\ty\n"));
examples.addEventListener("change", () => {
  checkpoint();
  update(exampleState(examples.value, state.lang));
});
find("#entry").addEventListener("change", ({ target }) => {
  for (const pane of findAll("[data-entry]")) pane.hidden = pane.dataset.entry !== target.value;
});

export function showSource(before) {
  const { source, lang, edits } = state;
  setOptions(examples, [["", word("examples")], ...Object.keys(setup.examples).map((name) => [name, word(`example_${name}`)])]);
  examples.options[0].disabled = true;
  examples.value = (!edits.length && source.example) || ""; // so that a changed one can be chosen afresh
  if (source === before.source && lang === before.lang) return;
  find("#origin").textContent = source.example ? word("made_up") : source.origin === "file" ? source.name : "";
  for (const [origin, group] of Object.entries(boxes)) {
    if (source.typed && group.includes(document.activeElement)) continue;
    const text = source.typed && origin === source.origin ? new TextDecoder().decode(source.bytes) : "";
    group.forEach((box, i) => fill(box, text.split("\f")[i] ?? ""));
  }
}
