"""An expression tree, set as mathematics."""

from collections.abc import Mapping

from kaiki.formula.expression import CONSTANTS, FUNCTIONS
from kaiki.formula.syntax import Node, needs_brackets
from kaiki.report.document import Inline, Math, Number


def typeset(tree: Node, values: Mapping[str, Inline] = {}) -> Math:
    """An arithmetic tree. A name in `values` is shown as that value, and any other as it was typed."""

    def part(node: Node, position: int) -> Inline:
        inner = show(node.args[position])
        return Math(r"\left(#inner\right)", inner=inner) if needs_brackets(node, position) else inner

    def is_numeric(node: Node) -> bool:
        """Whether the node is shown with a digit or a sign first, and so can't follow a factor unmarked."""
        if node.op in ("*", "^"):
            return is_numeric(node.args[0])
        if node.op == "name":
            return isinstance(values.get(node.text), int | float | Number)
        return node.op == "/" or (node.op == "number" and node.text not in CONSTANTS)

    def show(node: Node) -> Inline:
        match node.op:
            case "name":
                return values.get(node.text, node.text)
            case "number":
                return Math(r"\pi") if node.text in CONSTANTS else node.text
            case "call" if node.text == "sqrt":
                return Math(r"\sqrt{#inner}", inner=show(node.args[0]))
            case "call" if node.text in FUNCTIONS:
                inner = [piece for argument in node.args for piece in (", ", show(argument))][1:]
                return Math(rf"\operatorname{{{node.text}}}(#inner)", inner=inner)
            case "call":
                return str(node)
            case "neg":
                return Math("-#inner", inner=part(node, 0))
            case "/":
                return Math(r"\frac{#top}{#bottom}", top=show(node.args[0]), bottom=show(node.args[1]))
            case "^":
                return Math("#base^{#power}", base=part(node, 0), power=show(node.args[1]))
            case "+":
                signs = ["" if k == 0 or term.op == "neg" else "+" for k, term in enumerate(node.args)]
                terms = {f"t{k}": part(node, k) for k in range(len(signs))}
                return Math(" ".join(f"{sign} #{slot}" for sign, slot in zip(signs, terms)), **terms)
        template = r"#left \times #right" if is_numeric(node.args[1]) else r"#left \cdot #right"
        return Math(template, left=part(node, 0), right=part(node, 1))

    return Math("#whole", whole=show(tree))
