"""Parses a Math template, with its slots filled, into the small tree that each format writes out."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from kaiki.render.inline import Numeral, runs
from kaiki.report.document import Math

Kind: TypeAlias = Literal[
    "name", "number", "text", "function", "operator", "relation", "sign", "large", "mark", "space"
]


class Token(NamedTuple):
    kind: Kind
    text: str


class Ratio(NamedTuple):
    above: "Row"
    below: "Row"


class Root(NamedTuple):
    body: "Row"


class Accent(NamedTuple):
    name: str
    body: "Row"


class Scripts(NamedTuple):
    base: "Node"
    below: "Row"
    above: "Row"


class Fence(NamedTuple):
    opening: str
    body: "Row"
    closing: str


class Array(NamedTuple):
    rows: "list[list[Row]]"


Node: TypeAlias = Token | Ratio | Root | Accent | Scripts | Fence | Array
Row: TypeAlias = list[Node]


def _tokens(kind: Kind, pairs: str) -> dict[str, Token]:
    words = pairs.split()
    return {word: Token(kind, text) for word, text in zip(words[::2], words[1::2])}


SYMBOLS = {
    **_tokens(
        "name",
        r"""\alpha α \beta β \gamma γ \delta δ \epsilon ϵ \varepsilon ε \zeta ζ \eta η \theta θ \iota ι
        \kappa κ \lambda λ \mu μ \nu ν \xi ξ \pi π \rho ρ \sigma σ \tau τ \upsilon υ \phi ϕ \varphi φ
        \chi χ \psi ψ \omega ω \ell ℓ
        \Gamma Γ \Delta Δ \Theta Θ \Lambda Λ \Xi Ξ \Pi Π \Sigma Σ \Phi Φ \Psi Ψ \Omega Ω
        \partial ∂ \nabla ∇ \infty ∞ \top ⊤ \circ ∘ \ldots … \dots … \cdots ⋯ \vdots ⋮ \ddots ⋱""",
    ),
    **_tokens("operator", r"+ + - − \times × \cdot · \div ÷ \pm ±"),
    **_tokens("relation", r"= = < < > > \approx ≈ \neq ≠ \ne ≠ \leq ≤ \le ≤ \geq ≥ \ge ≥ \sim ∼ \to →"),
    **_tokens("relation", r"\Rightarrow ⇒ \leftarrow ←"),
    **_tokens("large", r"\sum ∑"),
    **_tokens("mark", r"\| ‖ \% % ' ′"),
    **dict.fromkeys((r"\;", "\\ ", r"\,"), Token("space", " ")),
    **dict.fromkeys((r"\qquad", r"\quad"), Token("space", "   ")),
}
_FUNCTIONS = {"ln", "log", "exp", "sin", "cos", "tan", "arctan", "tanh", "min", "max", "det"}
_CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", r"\left|": r"\right|", r"\left\|": r"\right\|"}
_WORD = re.compile(
    r"""\\(?:text|mathrm|operatorname|begin|end)\{[^}]*\} | \\(?:left|right)\\?\| | \\[A-Za-z]+ | \\.
    | \#[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)* | \d+(?:\.\d+)? | \S""",
    re.VERBOSE,
)
_PLUS, _MINUS, _THIN = SYMBOLS["+"], SYMBOLS["-"], SYMBOLS[r"\,"]
_NEGATIVE = Token("sign", "-")  # a value's own sign, until `_tidy` has seen what stands before it


def parse(math: Math, lang: str) -> Row:
    return _tidy(_Parser(math, lang).row())


def kind_of(node: Node) -> Kind | None:
    """The kind of a token, with or without scripts."""
    node = node.base if isinstance(node, Scripts) else node
    return node.kind if isinstance(node, Token) else None


def is_operand(node: Node) -> bool:
    return kind_of(node) in (None, "name", "number", "text")


def sides(row: Row) -> tuple[Row, Row]:
    """What stands before the first relation, and the rest. Lines of an equation are aligned there."""
    at = next((i for i, node in enumerate(row) if kind_of(node) == "relation"), len(row))
    return row[:at], row[at:]


class _Parser:
    def __init__(self, math: Math, lang: str) -> None:
        self.words = [word for word in _WORD.findall(math.template) if word not in (r"\left", r"\right")][::-1]
        self.slots: Mapping[str, Any] = math.slots
        self.lang = lang

    def row(self, *ends: str) -> Row:
        row: Row = []
        while self.words and self.words[-1] not in ends:
            row += self._with_scripts(self._item())
        return row

    def _with_scripts(self, item: Row) -> Row:
        scripts: dict[str, Row] = {}
        while self.words and self.words[-1] in ("_", "^"):
            mark = self.words.pop()
            scripts[mark] = self._argument()
        if not scripts:
            return item
        base = item[0] if len(item) == 1 and _takes_scripts(item[0]) else Fence("(", _tidy(item), ")")
        if isinstance(base, Scripts):
            return [Scripts(base.base, base.below + scripts.get("_", []), scripts.get("^", []))]
        return [Scripts(base, scripts.get("_", []), scripts.get("^", []))]

    def _argument(self) -> Row:
        return _tidy(self._item())

    def _until(self, end: str) -> Row:
        row = self.row(end)
        if not self.words:
            raise ValueError(f"A formula lacks its {end}")
        self.words.pop()
        return row

    def _item(self) -> Row:
        word = self.words.pop()
        if word in SYMBOLS:
            return [SYMBOLS[word]]
        if word == "{":
            return self._until("}")
        if word in _CLOSERS:
            closer = _CLOSERS[word]
            return [Fence(_bracket(word), _tidy(self._until(closer)), _bracket(closer))]
        if word.startswith("#"):
            return self._slot(word[1:])
        if word.startswith("\\"):
            return self._command(*word[1:].removesuffix("}").partition("{")[::2])
        return [Token("number" if word[0].isdigit() else "name" if word.isalpha() else "mark", word)]

    def _slot(self, name: str) -> Row:
        if name not in self.slots and "_" in name:  # a subscript, as in #x_i
            name, _, subscript = name.rpartition("_")
            self.words += [subscript, "_"]
            return self._slot(name)
        return _value(self.slots[name], self.lang)

    def _command(self, name: str, text: str) -> Row:
        match name:
            case "frac":
                return [Ratio(self._argument(), self._argument())]
            case "sqrt":
                return [Root(self._argument())]
            case "bar" | "overline" | "hat" | "tilde":
                return [Accent(name.replace("overline", "bar"), self._argument())]
            case "mathbf" | "boldsymbol":
                return self._item()
            case "text":
                return [Token("text", text)]
            case "mathrm" | "operatorname":
                return [Token("function", text)]
            case "begin":
                return [self._array(rf"\end{{{text}}}")]
        if name in _FUNCTIONS:
            return [Token("function", name)]
        raise ValueError(f"Formulas have no command \\{name}")

    def _array(self, end: str) -> Array:
        rows: list[list[Row]] = [[]]
        while True:
            rows[-1].append(_tidy(self.row("&", r"\\", end)))
            separator = self.words.pop()
            if separator == end:
                return Array(rows)
            if separator != "&":
                rows.append([])


def _bracket(word: str) -> str:
    return "‖" if word.endswith(r"\|") else word[-1]


def _takes_scripts(node: Node) -> bool:
    """Whether a power written on it would be read as a power of the whole."""
    if isinstance(node, Token):
        plain = node.text.replace(".", "").replace("_", "")
        return plain.isdigit() if node.kind == "number" else node.kind != "text" or plain.isalnum()
    return not node.above if isinstance(node, Scripts) else not isinstance(node, Ratio | Root)


def _value(value: Any, lang: str) -> Row:
    if type(value) in (list, tuple):
        return [node for item in value for node in _value(item, lang)]
    if isinstance(value, str) and len(value) == 1 and value.isascii() and value.isalpha():
        return [Token("name", value)]
    row: Row = []
    for run in runs(value, lang):
        if isinstance(run, Math):
            row += _Parser(run, lang).row()
        else:
            row += _number(run) if isinstance(run, Numeral) else [Token("text", run)]
    return row


def _number(written: str) -> Row:
    above, _, below = written.removeprefix("-").replace(",", "").partition("/")
    size: Node = SYMBOLS[r"\infty"] if above == "inf" else Token("number", above)
    if below:
        size = Ratio([size], [Token("number", below)])
    return [_NEGATIVE, size] if written.startswith("-") else [size]


def _tidy(row: Row) -> Row:
    """Settles each sign by what stands before it, and parts factors that would run together."""
    tidy: Row = []
    nodes = iter(row)
    for node in nodes:
        before = next((earlier for earlier in reversed(tidy) if kind_of(earlier) != "space"), None)
        leads = before is None or kind_of(before) == "relation" or before in (("mark", ","), ("mark", ":"))
        if node == _NEGATIVE and before in (_PLUS, _MINUS):
            tidy[-1:] = [_MINUS if before == _PLUS else _PLUS]
        elif node == _NEGATIVE and not leads and kind_of(tidy[-1]) != "text":
            tidy.append(Fence("(", [Token("sign", "−"), next(nodes)], ")"))
        elif node == _NEGATIVE:
            tidy.append(Token("sign", "−"))
        elif isinstance(node, Token) and node.kind == "operator" and (leads or kind_of(tidy[-1]) == "operator"):
            tidy.append(Token("sign", node.text))
        else:
            tidy += [_THIN, node] if tidy and _run_together(tidy[-1], node) else [node]
    return tidy


def _run_together(left: Node, right: Node) -> bool:
    kinds = kind_of(left), kind_of(right)
    if kinds[0] == "function":
        return is_operand(right) and not isinstance(right, Fence)
    if not is_operand(left) or not (is_operand(right) or kinds[1] in ("function", "large")):
        return False
    if isinstance(left, Token) and isinstance(right, Token) and " " in left.text[-1:] + right.text[:1]:
        return False
    return bool({"text", "number", "function"} & set(kinds)) or isinstance(left, Ratio | Root)
