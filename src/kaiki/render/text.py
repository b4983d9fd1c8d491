"""A Document as text for a terminal. Figures are left out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kaiki.messages import Message
from kaiki.render import text_math
from kaiki.render.inline import Column, columns, filled, runs, width
from kaiki.render.mathematics import parse, sides
from kaiki.report.document import (
    Block,
    Document,
    Equation,
    Facts,
    Grid,
    Heading,
    Inline,
    Math,
    Notice,
    Paragraph,
)

if TYPE_CHECKING:
    from kaiki.report.figure import Figure

_WIDEST_TABLE = 120
_GAP = "  "


def render(document: Document, lang: str) -> str:
    blocks = ("\n".join(line.rstrip() for line in _lines(block, lang)) for block in document)
    return "\n\n".join(filter(None, blocks))


def inline(value: Inline, lang: str) -> str:
    return "".join(text_math.write(parse(run, lang)) if isinstance(run, Math) else run for run in runs(value, lang))


def description(figure: "Figure", lang: str) -> str:
    """What stands for a picture that can't be seen."""
    return inline(figure.caption or figure.panels[0].title or Message("display.pictures"), lang)


def _lines(block: Block, lang: str) -> list[str]:
    match block:
        case Heading(text, level):
            title = inline(text, lang)
            return [title, ("=" if level == 1 else "-") * width(title)]
        case Paragraph(text):
            return [inline(text, lang)]
        case Notice(text):
            return [inline(Message("display.notice", text=text), lang)]
        case Equation(lines):
            return _equation(lines, lang)
        case Facts(items):
            labels = [inline(label, lang) for label, _ in items]
            size = max(map(width, labels), default=0)
            return [_left(label, size) + _GAP + inline(item[1], lang) for label, item in zip(labels, items)]
        case Grid():
            return _table(block, lang)
    return []


def _equation(formulas: Sequence[Math], lang: str) -> list[str]:
    lines: list[str] = []
    indent = 0
    for formula in formulas:
        row = parse(formula, lang)
        left, right = sides(row)
        if left:
            indent = width(text_math.write_lines(left)[0]) if right else 0
        box = [_GAP + " " * (0 if left else indent) + line for line in text_math.write_lines(row)]
        lines += ["", *box] if lines and len(box) > 1 else box
    return lines


def _table(grid: Grid, lang: str) -> list[str]:
    """A table that is too wide is cut into parts, each of which repeats the first column."""
    rows = [filled(row, grid) for row in [grid.header, *grid.rows, *grid.footer]]
    texts = [_column(cells, column, lang) for cells, column in zip(zip(*rows), columns(grid))]
    parts = [texts[:1]]
    for text in texts[1:]:
        if len(parts[-1]) > 1 and sum(width(c[0] + _GAP) for c in [*parts[-1], text]) > _WIDEST_TABLE:
            parts.append(texts[:1])
        parts[-1].append(text)
    return [line for part in parts if part for line in ["", *_ruled(part, grid)]][1:]


def _column(cells: Sequence[Inline], column: Column, lang: str) -> list[str]:
    header, *body = cells
    texts = [inline(header, lang), *(inline(cell, lang) + " " * len(column.padding(cell)) for cell in body)]
    size = max(map(width, texts))
    return [" " * (size - width(text)) + text if column.numeric else _left(text, size) for text in texts]


def _ruled(part: list[list[str]], grid: Grid) -> list[str]:
    header, *lines = (_GAP.join(cells) for cells in zip(*part))
    rule = _GAP.join("-" * width(column[0]) for column in part)
    if grid.footer:
        lines.insert(len(grid.rows), rule)
    return [header, rule, *lines] if grid.header else lines


def _left(text: str, size: int) -> str:
    return text + " " * (size - width(text))
