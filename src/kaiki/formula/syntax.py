"""The one parser, for formulas, equations, weights and conditions: text to a tree, and back."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from unicodedata import normalize

from kaiki.errors import UsageError
from kaiki.messages import Message

LONGEST = 100_000
DEEPEST = 100
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LEVELS = (("~",), ("or",), ("and",), ("not",), ("=", *COMPARISONS), ("+",), ("neg",), "*/", ":", "^")
PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops}
_CHAINS = ("+", "and", "or")


class Place:
    """A position in the text. All places are equal, so that trees compare by their structure alone."""

    __slots__ = ("source", "start")

    def __init__(self, source: str = "", start: int = 0) -> None:
        self.source, self.start = source, start

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place)

    def __hash__(self) -> int:
        return 0

    def message(self) -> Message:
        first, last = max(self.start - 30, 0), self.start + 30
        before = "…" * (first > 0) + self.source[first : self.start]
        after = self.source[self.start : last] + "…" * (last < len(self.source))
        return Message("syntax.place", position=self.start + 1, before=before, after=after)

    def error(self, key: str, /, **arguments: Any) -> UsageError:
        """An error whose message has this as its `{place}`."""
        return UsageError(key, place=self.message(), **arguments)


class Node(NamedTuple):
    """Brackets leave no node of their own: `(a + b)^2` is a "^" whose first argument is a "+"."""

    op: str
    """A leaf: "number", "name", "string" or ".". One argument: "neg", "not". Two: "~", "=", "*", "/", ":",
    "^" and COMPARISONS. Any number: "call", "and", "or" and "+", in which a subtracted term is a "neg"."""
    args: tuple["Node", ...] = ()
    text: str = ""
    """A number's digits, a name, a string's contents, or the function of a call."""
    place: Place = Place()

    def __str__(self) -> str:
        return write(self)


def parse(text: str, columns: Iterable[str] = ()) -> Node:
    """The tree of `text`. Japanese names among `columns`, such as 食費（円）, need no backticks."""
    if not isinstance(text, str):
        raise UsageError("syntax.not_text", kind=type(text).__name__)
    if len(text) > LONGEST:
        raise UsageError("syntax.too_long", length=len(text), limit=LONGEST)
    parser = _Parser(text, columns)
    tree = parser.expression(0, 0)
    parser.expect("end")
    _check_depth(tree)
    return tree


def walk(tree: Node) -> Iterator[Node]:
    """Every node, parents first and from left to right."""
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.args)


def write(node: Node) -> str:
    """The canonical text of a tree, which parses back to it."""
    op, args, text, _ = node
    if op == "name":
        return quote(text)
    if op == "string":
        return '"' + text.replace('"', '""') + '"'
    if op == "call":
        return f"{quote(text)}({', '.join([write(argument) for argument in args])})"
    if not args:
        return text
    parts = [f"({write(part)})" if needs_brackets(node, k) else write(part) for k, part in enumerate(args)]
    if op in ("neg", "not"):
        return ("-" if op == "neg" else "not ") + parts[0]
    if op == "+":
        return parts[0] + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
    return (op if op in "*/:^" else f" {op} ").join(parts)


def quote(name: str) -> str:
    """A column's name as it is typed in a formula."""
    token = _TOKEN.fullmatch(name.translate(_PLAIN))
    if token and token.lastgroup == "name" and name.lower() not in _SYNONYMS:
        return name
    return "`" + name.replace("`", "``") + "`"


def half_width(text: str) -> str:
    """With full-width letters, digits and signs as their ASCII ones."""
    return text.translate(_PLAIN)


def needs_brackets(parent: Node, position: int) -> bool:
    outer, inner = PRECEDENCE[parent.op], PRECEDENCE.get(parent.args[position].op, 99)
    groups_by_itself = position == (1 if parent.op == "^" else 0) and parent.op in ("*", "/", ":", "^")
    return inner < outer or (inner == outer and not groups_by_itself)


# One character for one, so that places hold. Names and strings are cut from the text as it was typed.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–‐×·⋅÷〜˜、“”‘’", "---***/~~,\"\"''")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"(?:[A-Za-z_]|[^\x00-\xa0\s≤≥≦≧≠⁻「」{_RAISED}])"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>\.?{_LETTER}(?:{_LETTER}|[0-9.])*)
    |(?P<backticks>`(?:[^`]|``)*`)
    |(?P<string>"(?:[^"]|"")*"|'(?:[^']|'')*'|「[^」]*」)
    |(?P<raised>⁻?[{_RAISED}]+)
    |(?P<symbol>\*\*|[<>=!]=|<>|&&|\|\||[-+*/:^~=<>&|!(),.≤≥≦≧≠])""",
    re.VERBOSE,
)
_SYNONYMS = {"**": "^", "<>": "!=", "≠": "!=", "≤": "<=", "≦": "<=", "≥": ">=", "≧": ">="}
_SYNONYMS |= {
    "and": "and",
    "&": "and",
    "&&": "and",
    "or": "or",
    "|": "or",
    "||": "or",
    "not": "not",
    "!": "not",
}
_LEAVES = ("number", "name", "string", ".")


def _tokens(source: str, columns: Iterable[str]) -> Iterator[Node]:
    plain = source.translate(_PLAIN)
    whole = [name for name in columns if name in source and not name.translate(_PLAIN).isascii()]
    whole.sort(key=len, reverse=True)
    position = 0
    while position < len(plain):
        if plain[position].isspace():
            position += 1
            continue
        place, match = Place(source, position), _TOKEN.match(plain, position)
        column = next((name for name in whole if source.startswith(name, position)), "")
        if column and (match is None or position + len(column) > match.end()):
            yield Node("name", (), column, place)
            position += len(column)
        elif match is None:
            key = "syntax.open_quote" if plain[position] in "`\"'「" else "syntax.bad_character"
            raise place.error(key, character=source[position])
        else:
            yield from _read_token(match, place)
            position = match.end()
    yield Node("end", (), "", Place(source, len(source)))


def _read_token(match: re.Match[str], place: Place) -> Iterator[Node]:
    kind, plain, typed = match.lastgroup or "", match[0], place.source[match.start() : match.end()]
    if kind == "raised":
        yield Node("^", (), typed, place)
        if plain[0] == "⁻":
            yield Node("-", (), typed, place)
        yield Node("number", (), normalize("NFKC", plain.lstrip("⁻")), place)
    elif kind in ("backticks", "string"):
        inside = typed[1:-1].replace(typed[0] * 2, typed[0])
        yield Node("name" if kind == "backticks" else kind, (), inside, place)
    elif kind == "symbol" or plain.lower() in _SYNONYMS:
        yield Node(_SYNONYMS.get(plain.lower(), plain), (), plain, place)
    else:
        yield Node(kind, (), typed if kind == "name" else plain, place)


class _Parser:
    """Precedence climbing over tokens, which are nodes that have no arguments yet."""

    def __init__(self, source: str, columns: Iterable[str]) -> None:
        self.tokens = list(_tokens(source, columns))[::-1]

    def expression(self, floor: int, depth: int) -> Node:
        """The longest expression whose operators all bind more tightly than `floor`."""
        if depth > DEEPEST:
            raise self.tokens[-1].place.error("syntax.too_deep", limit=DEEPEST)
        left = self.operand(floor, depth)
        while (op := self.infix()) and PRECEDENCE[op] > floor:
            level, place = PRECEDENCE[op], self.tokens[-1].place
            if op in _CHAINS or level == PRECEDENCE["=="]:
                left = self.chain(left, level, depth)
            else:
                self.tokens.pop()
                left = Node(op, (left, self.expression(level - (op == "^"), depth + 1)), "", place)
        return left

    def infix(self) -> str:
        op = self.tokens[-1].op
        return "+" if op == "-" else op if op in PRECEDENCE and op != "not" else ""

    def chain(self, first: Node, level: int, depth: int) -> Node:
        """A run of operators of one level, as one flat node, so that its length adds no depth."""
        op, operands, signs = self.infix(), [first], []
        while PRECEDENCE.get(self.infix()) == level:
            signs.append(self.tokens.pop())
            operand = self.expression(level, depth + 1)
            operands.append(Node("neg", (operand,), "", signs[-1].place) if signs[-1].op == "-" else operand)
        if op in _CHAINS:
            return Node(op, tuple(operands), "", signs[0].place)
        # As in mathematics, 1 < x < 5 is 1 < x and x < 5.
        tests = [Node(sign.op, (a, b), "", sign.place) for sign, a, b in zip(signs, operands, operands[1:])]
        return tests[0] if len(tests) == 1 else Node("and", tuple(tests), "", signs[0].place)

    def operand(self, floor: int, depth: int) -> Node:
        token = self.tokens.pop()
        if token.op in ("+", "-", "not"):
            op = "not" if token.op == "not" else "neg"
            inner = self.expression(max(floor, PRECEDENCE[op]), depth + 1)
            return inner if token.op == "+" else Node(op, (inner,), "", token.place)
        if token.op == "(":
            inner = self.expression(0, depth + (not floor))  # an operator before it has been counted
            self.expect(")", token)
            return inner
        if token.op == "name" and self.tokens[-1].op == "(":
            return token._replace(op="call", args=self.arguments(depth))
        if token.op not in _LEAVES:
            raise token.place.error("syntax.missing_operand")
        return token

    def arguments(self, depth: int) -> tuple[Node, ...]:
        opening, arguments = self.tokens[-1], list[Node]()
        while not arguments or self.tokens[-1].op == ",":
            self.tokens.pop()
            arguments.append(self.expression(0, depth + 1))
        self.expect(")", opening)
        return tuple(arguments)

    def expect(self, op: str, opening: Node | None = None) -> None:
        token = self.tokens.pop()
        if token.op == op:
            return
        if token.op == "end" and opening:
            raise opening.place.error("syntax.open_bracket")
        if token.op in (*_LEAVES, "("):
            raise token.place.error("syntax.missing_operator")
        raise token.place.error("syntax.unexpected", token=token.text)


def _check_depth(tree: Node) -> None:
    level = [tree]
    for _ in range(DEEPEST + 1):
        level = [argument for node in level for argument in node.args]
        if len(level) > LONGEST:  # chained comparisons share their operands, so a tree can outgrow its text
            break
    if level:
        raise level[0].place.error("syntax.too_deep", limit=DEEPEST)
