"""Mathematics as MathML."""

from html import escape

from kaiki.render.mathematics import Accent, Array, Fence, Node, Ratio, Root, Row, Scripts, Token, kind_of

_ACCENTS = {"bar": "‾", "hat": "ˆ", "tilde": "~"}


def write(row: Row, display: bool = False) -> str:
    opening = '<math displaystyle="true">' if display else "<math>"
    return f"{opening}{_row(row)}</math>"


def _row(row: Row) -> str:
    return f"<mrow>{''.join(map(_node, row))}</mrow>"


def _node(node: Node) -> str:
    match node:
        case Token():
            return _token(node)
        case Ratio(above, below):
            return f"<mfrac>{_row(above)}{_row(below)}</mfrac>"
        case Root(body):
            return f"<msqrt>{_row(body)}</msqrt>"
        case Accent(name, body):
            stretchy = "true" if name == "bar" and kind_of(body[-1]) == "text" else "false"
            return f'<mover accent="true">{_row(body)}<mo stretchy="{stretchy}">{_ACCENTS[name]}</mo></mover>'
        case Scripts(base, below, above):
            tag = "msubsup" if below and above else "msub" if below else "msup"
            return f"<{tag}>{_node(base)}{''.join(map(_row, filter(None, (below, above))))}</{tag}>"
        case Fence(opening, body, closing):
            tall = any(isinstance(inner, Ratio | Array | Root) for inner in body)
            bracket = "<mo>{}</mo>" if tall else '<mo stretchy="false">{}</mo>'
            return f"<mrow>{bracket.format(opening)}{_row(body)}{bracket.format(closing)}</mrow>"
        case Array(rows):
            lines = ("".join(f"<mtd>{_row(cell)}</mtd>" for cell in row) for row in rows)
            table = "".join(f"<mtr>{line}</mtr>" for line in lines)
            return f"<mrow><mo>(</mo><mtable>{table}</mtable><mo>)</mo></mrow>"


def _token(token: Token) -> str:
    text = escape(token.text, quote=False)
    match token.kind:
        case "name" if text != "∂":
            return f"<mi>{text}</mi>"
        case "name" | "function":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "number":
            digits, _, exponent = text.partition("e")
            if not exponent:
                return f"<mn>{text}</mn>"
            power = str(int(exponent)).replace("-", "−")
            return f"<mrow><mn>{digits}</mn><mo>×</mo><msup><mn>10</mn><mn>{power}</mn></msup></mrow>"
        case "text":
            return f"<mtext>{text}</mtext>"
        case "space":
            return f'<mspace width="{0.17 if text == " " else 1}em"></mspace>'
        case "operator" | "relation":
            return f'<mo form="infix">{text}</mo>'
        case "large":
            return f'<mo largeop="false" lspace="0">{text}</mo>'
    return f'<mo stretchy="false" lspace="0" rspace="{0.2 if text in ",:" else 0}em">{text}</mo>'
