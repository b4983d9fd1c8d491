"""Mathematics as Unicode text."""

import re
import unicodedata
from itertools import pairwise

from kaiki.render.inline import width
from kaiki.render.mathematics import (
    Accent,
    Array,
    Fence,
    Node,
    Ratio,
    Root,
    Row,
    Scripts,
    Token,
    is_operand,
    kind_of,
)

_RAISED = dict(zip("0123456789+-=()ni⊤T∘′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᵀ°′"))
_LOWERED = dict(zip("0123456789+-=()ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙ"))
_ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
_SHORT = re.compile(r"\d+|\w|∂\S+")
_PLAINER = {"−": "-", "∑": "Σ", ",": ", ", ":": ": "}


def write(row: Row) -> str:
    """On one line."""
    return "".join(_pieces(row))


def write_lines(row: Row) -> list[str]:
    """With each matrix set out in rows, and the rest on the middle line."""
    boxes = [_matrix(node) if isinstance(node, Array) else [text] for node, text in zip(row, _pieces(row))]
    height = max(map(len, boxes), default=1)
    lines = [""] * height
    for box in boxes:
        top = (height - 1) // 2 - (len(box) - 1) // 2
        for at in range(height):
            lines[at] += box[at - top] if 0 <= at - top < len(box) else " " * width(box[0])
    return lines


def _pieces(row: Row) -> list[str]:
    pieces = [_node(node) for node in row]
    shown = [(at, node) for at, node in enumerate(row) if node != ("space", " ")]
    for (left_at, left), (right_at, right) in pairwise(shown):
        multiplied = is_operand(right) or kind_of(right) in ("large", "function")
        if isinstance(left, Ratio) and multiplied and kind_of(left.below[0]) != "number":
            pieces[left_at] = f"({pieces[left_at]})"
        elif isinstance(right, Ratio) and (is_operand(left) or left in (("operator", "÷"), ("mark", "/"))):
            pieces[right_at] = f"({pieces[right_at]})"
        elif isinstance(left, Scripts) and multiplied and right_at == left_at + 1 and pieces[left_at][-1].isascii():
            pieces[left_at] += " "  # or the next factor would read as part of the subscript
    return pieces


def _node(node: Node) -> str:
    match node:
        case Token("text", text):
            return text
        case Token(kind, text):
            text = _PLAINER.get(text, text)
            return f" {text} " if kind in ("operator", "relation") else text
        case Ratio(above, below):
            is_product = all(kind_of(n) not in ("operator", "relation", "mark") for n in above)
            top = write(above) if is_product and not isinstance(above[-1], Ratio) else _grouped(above)
            slash = "/" if _SHORT.fullmatch(top) and _SHORT.fullmatch(write(below)) else " / "
            return top + slash + _grouped(below)
        case Root(body):
            return "√" + (f"({write(body)})" if isinstance(body[-1], Scripts) else _grouped(body))
        case Accent(name, body):
            text = write(body)
            if len(text) == 1 and text < "\u0400":
                return unicodedata.normalize("NFC", text + _ACCENTS[name])
            return f"{'mean' if name == 'bar' else name}({text})"
        case Scripts(base, below, above):
            return _node(base) + _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
        case Fence(opening, body, closing):
            return opening + write(body) + closing
        case Array(rows):
            return "[" + "; ".join(", ".join(map(write, row)) for row in rows) + "]"


def _grouped(row: Row) -> str:
    """Bracketed, unless it reads as one thing."""
    whole = len(row) == 1 and not isinstance(row[0], Ratio)
    prefixed = len(row) == 2 and (row[0] == ("name", "∂") or kind_of(row[0]) == "large")
    return write(row) if whole or prefixed else f"({write(row)})"


def _script(row: Row, small: dict[str, str], mark: str) -> str:
    text = write(row).replace(" ", "")
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    return mark + (write(row) if mark == "_" and text.isalnum() else _grouped(row))


def _matrix(array: Array) -> list[str]:
    cells = [[write(cell) for cell in row] for row in array.rows]
    widths = [max(map(width, column)) for column in zip(*cells)]
    lines = ["  ".join(" " * (size - width(cell)) + cell for cell, size in zip(row, widths)) for row in cells]
    edges = ["[]"] if len(lines) == 1 else ["⎡⎤", *["⎢⎥"] * (len(lines) - 2), "⎣⎦"]
    return [f"{edge[0]} {line} {edge[1]}" for line, edge in zip(lines, edges)]
