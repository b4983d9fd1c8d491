// The editable table. Each of its rows is a line of the data, marked with what became of it.

import { assign, element, find, resize } from "./dom.js";
import { useText } from "./sources.js";
import { checkpoint, edit, state, toggleExcluded, update } from "./state.js";
import { word } from "./words.js";

const MOST_PASTED_CELLS = 10_000; // more than this is a new table, not an edit
const ONE_VALUE = /^([^\s,;]*|\W?\d{1,3}(,\d{3})+(\.\d+)?|[^\d,;]*)$/; // a word, a number such as 1,200, or a name
const BLANK = { cells: [], state: "new", note: "" };
const body = find("#sheet tbody");
const drawn = new WeakMap();
let page = { first: 0, lines: [] };
let typed = {}; // the cell last typed in, and the edits as that left them

const isTypingIn = (input) => input === typed.input && state.edits === typed.edits;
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
    if (!isTypingIn(input)) assign(input, { value: line.cells[position] ?? "" });
    assign(input, {
      ariaLabel: word("cell", { line: number + 1, column: position + 1 }),
      ariaInvalid: String(line.faults?.includes(position) ?? false),
    });
  });
}

/** Each column is as wide as its longest value, within bounds. A Japanese character takes two digits' room. */
function fitColumns() {
  const length = (text = "") => text.length + text.replace(/[\u0000-\u2e7f]/g, "").length;
  const lines = page.lines.filter(({ row, state }) => row || state === "header");
  [...(body.rows[0]?.cells ?? [])].slice(1).forEach((cell, position) => {
    const longest = Math.max(5, ...lines.map(({ cells }) => length(cells[position])));
    cell.style.minWidth = `calc(${Math.min(longest, 16)}ch + 1.1em)`;
  });
}

export function showSheet(sheet) {
  page = sheet ?? { first: 0, lines: [], more: true, summary: "" };
  const lines = page.more ? page.lines : [...page.lines, BLANK];
  resize(body, lines.length, newRow).forEach((row, i) => showLine(row, lines[i], page.first + i, page.width));
  fitColumns();
  if (!find("[tabindex='0']", body)) cellAt(0, 0)?.setAttribute("tabindex", 0);
  find("#size").textContent = page.summary;
  find("#pages").hidden = !sheet || !(page.more || page.first);
  find("#earlier").disabled = !page.first;
  find("#later").disabled = !page.more;
  assign(find("#first-line"), { value: String(page.first + 1) });
}

body.addEventListener("input", ({ target }) => {
  if (target.type === "checkbox") return toggleExcluded(lineOf(target));
  if (!isTypingIn(target)) checkpoint();
  drawn.delete(target.closest("tr"));
  edit([[lineOf(target), positionOf(target), target.value]]);
  typed = { input: target, edits: state.edits };
});

/** One column, or rows added at the end, go where they are pasted. Any other block is a new table. */
body.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const rows = text.replace(/\r?\n$/, "").split(/\r?\n/, MOST_PASTED_CELLS + 1).map((row) => row.split("\t"));
  const cells = rows.flatMap((row, i) => row.map((value, k) => [lineOf(event.target) + i, positionOf(event.target) + k, value]));
  if (cells.length === 1 || event.target.type !== "text") return;
  event.preventDefault();
  const isColumn = rows.every((row) => row.length === 1 && ONE_VALUE.test(row[0].trim()));
  const isAdded = event.target.closest("tr").className === "new" && page.lines.length > 1 && text.includes("\t");
  if (!(isColumn || isAdded || rows.length === 1) || cells.length > MOST_PASTED_CELLS) return useText(text);
  checkpoint();
  edit(cells);
});

// The table is one stop for the Tab key, unless that ends an entry. The arrow keys move within it.
body.addEventListener("focusin", ({ target }) => {
  find("[tabindex='0']", body)?.setAttribute("tabindex", -1);
  target.tabIndex = 0;
});
body.addEventListener("focusout", () => (typed = {}));
body.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.shiftKey || event.altKey || event.metaKey) return;
  const isText = target.type === "text";
  const step = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    Enter: [1, 0],
    Tab: isTypingIn(target) && (target.parentElement.nextSibling ? [0, 1] : [1, 1 - page.width]),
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
