"""Breaks the lines of an equation to the width of a page."""

from collections.abc import Iterator

from kaiki.render import text_math
from kaiki.render.inline import width
from kaiki.render.mathematics import SYMBOLS, Node, Ratio, Row, kind_of, parse, sides
from kaiki.report.document import Equation

_WIDEST = 88  # characters
_BREAKS = (SYMBOLS["+"], SYMBOLS["-"], SYMBOLS["="])


def broken(equation: Equation, lang: str) -> Iterator[tuple[Row, Row]]:
    """Each line, as what stands to the left and to the right of the point at which all are aligned."""
    for formula in equation.lines:
        left, right = sides(parse(formula, lang))
        if not right:
            left, right = [], left
        room = _WIDEST - min(_size(left), _WIDEST // 2)
        line: Row = []
        for term in _terms(right):
            if line and _size(line + term) > room:
                yield left, line
                left, line = [], [] if kind_of(term[0]) == "relation" else [SYMBOLS[r"\quad"]]
            line += term
        yield left, line


def _terms(row: Row) -> list[Row]:
    """Each with the sign before it."""
    starts = [at for at, node in enumerate(row) if not at or node in _BREAKS]
    return [row[start:stop] for start, stop in zip(starts, [*starts[1:], None])]


def _size(row: Row) -> int:
    def size(node: Node) -> int:
        return max(map(_size, node)) if isinstance(node, Ratio) else width(text_math.write_lines([node])[0])

    return sum(map(size, row))
