"""An expression tree, set as mathematics."""

from collections.abc import Mapping

from kaiki.formula.expression import CONSTANTS, FUNCTIONS, number, substitute
from kaiki.formula.syntax import Node, needs_brackets
from kaiki.report.document import Inline, Math, Number

_DEEPEST = 25  # which renderers and TeX can nest; what lies deeper is plain text


def typeset(tree: Node, values: Mapping[str, Inline] = {}) -> Math:
    """An arithmetic tree. A name in `values` is shown as that value, and any other as it was typed."""
    return Math("#whole", whole=_show(tree, values, 0))


def _show(node: Node, values: Mapping[str, Inline], depth: int) -> Inline:
    if node.op == "name":
        return values.get(node.text, node.text)
    if node.op == "number":
        return Math(r"\pi") if node.text in CONSTANTS else node.text
    if depth > _DEEPEST or (node.op == "call" and node.text not in FUNCTIONS):
        return str(substitute(node, {name: _leaf(value) for name, value in values.items()}))
    bare = [_show(argument, values, depth + 1) for argument in node.args]
    if node.op == "call":
        template = r"\sqrt{#inner}" if node.text == "sqrt" else rf"\operatorname{{{node.text}}}(#inner)"
        return Math(template, inner=[piece for argument in bare for piece in (", ", argument)][1:])
    parts = [Math("(#part)", part=part) if needs_brackets(node, k) else part for k, part in enumerate(bare)]
    match node.op:
        case "neg":
            return Math("-#inner", inner=parts[0])
        case "/":
            return Math(r"\frac{#top}{#bottom}", top=bare[0], bottom=bare[1])
        case "^":
            return Math("#base^{#power}", base=parts[0], power=bare[1])
        case "+":
            signs = ["" if k == 0 or term.op == "neg" else "+" for k, term in enumerate(node.args)]
            terms = {f"t{k}": part for k, part in enumerate(parts)}
            return Math(" ".join(f"{sign} #{slot}" for sign, slot in zip(signs, terms)), **terms)
    sign = r"\times" if _starts_with_number(node.args[1], values) else r"\cdot"
    return Math(f"#left {sign} #right", left=parts[0], right=parts[1])


def _starts_with_number(node: Node, values: Mapping[str, Inline]) -> bool:
    """A dot before it could be taken for a decimal point."""
    if node.op in ("*", "^"):
        return _starts_with_number(node.args[0], values)
    if node.op == "name":
        return isinstance(values.get(node.text), int | float | Number)
    return node.op == "/" or (node.op == "number" and node.text not in CONSTANTS)


def _leaf(value: Inline) -> Node:
    if isinstance(value, str):
        return Node("name", text=value)
    return number(value.value if isinstance(value, Number) else value)
