"""A Document as GitHub-flavoured Markdown, with displayed equations between $$ signs."""

import re
from collections.abc import Callable, Sequence
from textwrap import indent

from kaiki.messages import Message
from kaiki.render import latex_math, text
from kaiki.render.inline import columns, filled
from kaiki.report.document import Block, Document, Equation, Facts, Grid, Heading, Inline, Notice, Paragraph
from kaiki.report.figure import Figure

_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#]")
_OPENS_LIST = re.compile(r"^(\d*)([-+.)]) ")
_ESCAPED_TEXT = re.compile(r"\\text\{[^}]*[\\{$]")


def render(document: Document, lang: str, store: Callable[[Figure], str]) -> str:
    """`store` saves a figure, and returns its file's name."""
    return "\n\n".join(_block(block, lang, store) for block in document) + "\n"


def _inline(value: Inline, lang: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.inline(value, lang)).strip()


def _block(block: Block, lang: str, store: Callable[[Figure], str]) -> str:
    match block:
        case Heading(words, level):
            return "#" * level + " " + _inline(words, lang)
        case Paragraph(words):
            return _OPENS_LIST.sub(r"\1\\\2 ", _inline(words, lang))
        case Notice(words):
            return "> " + _inline(Message("display.notice", text=words), lang)
        case Equation():
            return _equation(block, lang)
        case Facts(items):
            return _table(Grid(["", ""], items), lang)
        case Grid():
            return _table(block, lang)
        case Figure():
            picture = f"![{_inline(text.description(block, lang), lang)}]({store(block)})"
            return f"{picture}\n\n{_inline(block.caption, lang)}".rstrip()


def _equation(equation: Equation, lang: str) -> str:
    """Viewers disagree about escapes inside mathematics, so an equation that needs one is plain text."""
    source = latex_math.aligned(equation, lang)
    if _ESCAPED_TEXT.search(source):
        return indent(text.render([equation], lang), "    ")
    return f"$$\n{source}\n$$"


def _table(grid: Grid, lang: str) -> str:
    def line(row: Sequence[Inline] | None) -> str:
        return "| " + " | ".join(_inline(cell, lang) for cell in filled(row, grid)) + " |"

    rule = "|" + "".join("--:|" if column.numeric else "---|" for column in columns(grid))
    return "\n".join([line(grid.header), rule, *map(line, [*grid.rows, *grid.footer])])
