// The editable table. Each of its rows is a line of the data, marked with what became of it.

import { assign, element, find, resize } from "./dom.js";
import { useText } from "./sources.js";
import { checkpoint, edit, state, toggleExcluded, update } from "./state.js";
import { word } from "./words.js";

const MOST_PASTED_CELLS = 10_000; // more than this is a new table, not an edit
const BLANK = { cells: [], state: "new", note: "" };
const body = find("#sheet tbody");
const drawn = new WeakMap();
let page = { first: 0, lines: [] };
let typingIn = null;

const lineOf = (input) => page.first + input.closest("tr").rowIndex;
const positionOf = (input) => input.parentElement.cellIndex - 1;
const cellAt = (row, position) => body.rows[row]?.cells[position + 1]?.firstElementChild;

function newRow() {
  return element("tr", {}, element("th", { scope: "row" }, element("label", {}, element("input", { type: "checkbox" }), element("span"))));
}

function newCell() {
  return element("td", {}, element("input", { type: "text", autocomplete: "off", spellcheck: false, tabIndex: -1 }));
}

function showLine(row, line, number, width) {
  const look = JSON.stringify([line, number, width, state.lang]);
  if (drawn.get(row) === look && !row.contains(document.activeElement)) return;
  drawn.set(row, look);
  assign(row, { className: line.state, title: line.note });
  const [gutter, ...cells] = resize(row, width + 1, newCell);
  const [box, label] = gutter.firstElementChild.children;
  const ariaLabel = word("use_row", { row: line.row });
  assign(box, { hidden: !line.row, checked: line.state !== "excluded", ariaLabel, tabIndex: -1 });
  label.textContent = line.row ?? (line.state === "new" ? "+" : line.state === "header" ? "" : line.note);
  cells.forEach(({ firstElementChild: input }, position) => {
    if (input !== typingIn) assign(input, { value: line.cells[position] ?? "" });
    assign(input, {
      ariaLabel: word("cell", { line: number + 1, column: position + 1 }),
      ariaInvalid: String(line.faults?.includes(position) ?? false),
    });
  });
}

export function showSheet(sheet) {
  page = sheet ?? { first: 0, lines: [], more: true, summary: "" };
  const lines = page.more ? page.lines : [...page.lines, BLANK];
  resize(body, lines.length, newRow).forEach((row, i) => showLine(row, lines[i], page.first + i, page.width));
  if (!find("[tabindex='0']", body)) cellAt(0, 0)?.setAttribute("tabindex", 0);
  find("#size").textContent = page.summary;
  find("#pages").hidden = !sheet || !(page.more || page.first);
  find("#earlier").disabled = !page.first;
  find("#later").disabled = !page.more;
  assign(find("#first-line"), { value: String(page.first + 1) });
}

body.addEventListener("input", ({ target }) => {
  if (target.type === "checkbox") return toggleExcluded(lineOf(target));
  if (typingIn !== target) checkpoint();
  typingIn = target;
  drawn.delete(target.closest("tr"));
  edit([[lineOf(target), positionOf(target), target.value]]);
});

/** One column, or rows added at the end, go where they are pasted. Any other block is a new table. */
body.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const rows = text.replace(/\r?\n$/, "").split(/\r?\n/, MOST_PASTED_CELLS + 1).map((row) => row.split("\t"));
  const cells = rows.flatMap((row, i) => row.map((value, k) => [lineOf(event.target) + i, positionOf(event.target) + k, value]));
  if (cells.length === 1 || event.target.type !== "text") return;
  event.preventDefault();
  typingIn = null;
  const isColumn = rows.every((row) => row.length === 1 && !/[,;]|\d\s+\d/.test(row[0].replace(/^\W?\d{1,3}(,\d{3})+(\.\d+)?$/, "")));
  const isAdded = event.target.closest("tr").className === "new" && page.lines.length > 1 && text.includes("\t");
  if (!(isColumn || isAdded || rows.length === 1) || cells.length > MOST_PASTED_CELLS) return useText(text);
  checkpoint();
  edit(cells);
});

// The table is one stop for the Tab key, and the arrow keys move within it.
body.addEventListener("focusin", ({ target }) => {
  find("[tabindex='0']", body)?.setAttribute("tabindex", -1);
  target.tabIndex = 0;
});
body.addEventListener("focusout", () => (typingIn = null));
body.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.shiftKey || event.altKey || event.metaKey) return;
  const isText = target.type === "text";
  const step = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    Enter: [1, 0],
    ArrowLeft: isText && target.selectionStart === 0 && [0, -1],
    ArrowRight: (!isText || target.selectionEnd === target.value.length) && [0, 1],
  }[key];
  if (!step) return;
  event.preventDefault();
  const row = body.rows[target.closest("tr").rowIndex + step[0]];
  const next = row?.cells[target.closest("td, th").cellIndex + step[1]]?.querySelector("input");
  next?.focus();
  next?.select();
});

function turnTo(line) {
  update({ first_line: Math.max(0, line) });
  find("#sheet").scrollTop = 0;
}

find("#earlier").addEventListener("click", () => turnTo(page.first - page.size));
find("#later").addEventListener("click", () => turnTo(page.first + page.size));
find("#first-line").addEventListener("change", ({ target }) => target.reportValidity() && turnTo(target.value - 1));

/** After an undo or new data, even the cell that is being typed in takes its new value. */
export const stopTyping = () => (typingIn = null);
