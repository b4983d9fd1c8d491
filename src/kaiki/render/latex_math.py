"""Mathematics as LaTeX, and users' text made safe for it."""

import re

from kaiki.render.breaking import broken
from kaiki.render.mathematics import (
    SYMBOLS,
    Accent,
    Array,
    Fence,
    Node,
    Ratio,
    Root,
    Row,
    Scripts,
    Token,
)
from kaiki.report.document import Equation

_COMMANDS = {token.text: word + " " * word[1:].isalpha() for word, token in SYMBOLS.items()}
_COMMANDS |= {"{": r"\{", "}": r"\}"}
# TeX's text fonts lack Greek and most signs, so those are borrowed from its mathematics.
_IN_TEXT = str.maketrans(
    {
        **{sign: rf"\ensuremath{{{word.strip()}}}" for sign, word in _COMMANDS.items() if not sign.isascii()},
        **{small: rf"\textsuperscript{{{sign}}}" for small, sign in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")},
        **{small: rf"\textsubscript{{{digit}}}" for digit, small in enumerate("₀₁₂₃₄₅₆₇₈₉")},
        **{sign: "\\" + sign for sign in "#$%&_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # or they would be read as options of a \\ before them
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "√": r"$\surd$",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
        "ŷ": r"$\hat y$",
        "ȳ": r"$\bar y$",
    }
)


def escape(text: str) -> str:
    barred = re.sub("([A-Za-z])\u0304", r"$\\bar \1$", text.translate(_IN_TEXT))
    return re.sub("([-,'])(?=\\1)", r"\1\\/", barred)  # no ligatures: --json keeps both hyphens


def write(row: Row) -> str:
    return "".join(map(_node, row))


def aligned(equation: Equation, lang: str) -> str:
    lines = (f"{write(left)} &{write(right)}" for left, right in broken(equation, lang))
    return "\\begin{aligned}\n" + " \\\\[0.5ex]\n".join(lines) + "\n\\end{aligned}"


def _node(node: Node) -> str:
    match node:
        case Token("text", text):
            return rf"\text{{{escape(text)}}}"
        case Token("function", text):
            return rf"\mathrm{{{text}}}"
        case Token("number", text):
            digits, _, exponent = text.replace("%", r"\%").partition("e")
            return rf"{digits}\times 10^{{{int(exponent)}}}" if exponent else digits
        case Token(_, text):
            return _COMMANDS.get(text, text)
        case Ratio(above, below):
            return rf"\frac{{{write(above)}}}{{{write(below)}}}"
        case Root(body):
            return rf"\sqrt{{{write(body)}}}"
        case Accent(name, body):
            wide = name == "bar" and len(write(body)) > 1
            return rf"\{'overline' if wide else name}{{{write(body)}}}"
        case Scripts(base, below, above):
            scripts = (f"{mark}{{{write(row)}}}" for mark, row in (("_", below), ("^", above)) if row)
            return _node(base) + "".join(scripts)
        case Fence(opening, body, closing):
            return rf"\left{_COMMANDS.get(opening, opening)}{write(body)}\right{_COMMANDS.get(closing, closing)}"
        case Array(rows):
            lines = r" \\[0.5ex] ".join(" & ".join(map(write, row)) for row in rows)
            return rf"\left(\begin{{array}}{{{'r' * len(rows[0])}}}{lines}\end{{array}}\right)"
