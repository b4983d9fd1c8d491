"""A Document as HTML with MathML. It has no scripts, and refers to nothing outside itself."""

import base64
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from kaiki.render import mathml, text
from kaiki.render.breaking import broken
from kaiki.render.inline import Column, Numeral, columns, filled, runs
from kaiki.render.mathematics import parse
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
from kaiki.report.figure import Figure


def render(document: Document, lang: str) -> str:
    """A whole page."""
    title = next((block.text for block in document if isinstance(block, Heading)), "kaiki")
    return f"""<!DOCTYPE html>
<html lang="{lang}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(text.inline(title, lang), quote=False)}</title>
<style>
{stylesheet()}</style>
</head>
<body class="kaiki">
{fragment(document, lang)}
</body>
</html>
"""


def fragment(document: Document, lang: str) -> str:
    """The contents of an element of class "kaiki", in a page that has the `stylesheet`."""
    return "\n".join(_block(block, lang) for block in document)


def styled_fragment(document: Document, lang: str) -> str:
    """For a notebook. The extra classes keep its MathJax away from $ signs in users' text."""
    classes = "kaiki tex2jax_ignore mathjax_ignore"
    return f'<style>{stylesheet()}</style><div class="{classes}" lang="{lang}">{fragment(document, lang)}</div>'


def stylesheet() -> str:
    return files("kaiki.render").joinpath("report.css").read_text("utf-8")


def inline(value: Inline, lang: str) -> str:
    return "".join(_run(run, lang) for run in runs(value, lang))


def _run(run: str | Math, lang: str) -> str:
    if isinstance(run, Math):
        return mathml.write(parse(run, lang))
    return escape(run.with_minus() if isinstance(run, Numeral) else run, quote=False)


def _block(block: Block, lang: str) -> str:
    match block:
        case Heading(words, level):
            return f"<h{level}>{inline(words, lang)}</h{level}>"
        case Paragraph(words):
            return f"<p>{inline(words, lang)}</p>"
        case Notice(words):
            return f'<p class="notice">{inline(words, lang)}</p>'
        case Equation():
            return _equation(block, lang)
        case Facts(items):
            rows = (f'<tr><th scope="row">{inline(a, lang)}</th><td>{inline(b, lang)}</td></tr>' for a, b in items)
            return f'<div class="table"><table class="facts">{"".join(rows)}</table></div>'
        case Grid():
            return _table(block, lang)
        case Figure():
            return _figure(block, lang)


def _equation(equation: Equation, lang: str) -> str:
    """A grid of two columns, which meet at the equals signs."""
    halves = (mathml.write(half, display=True) if half else "" for line in broken(equation, lang) for half in line)
    return '<div class="equation">' + "".join(f"<div>{half}</div>" for half in halves) + "</div>"


def _table(grid: Grid, lang: str) -> str:
    layout = columns(grid)

    def cell(value: Inline, column: Column, tag: str) -> str:
        opening = f'<{tag} class="number">' if column.numeric else f"<{tag}>"
        return f"{opening}{inline(value, lang)}{column.blanks(value) if tag == 'td' else ''}</{tag}>"

    def section(name: str, rows: Sequence[Sequence[Inline] | None], tag: str = "td") -> str:
        lines = ("".join(cell(*pair, tag) for pair in zip(filled(row, grid), layout)) for row in rows)
        return f"<{name}>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + f"</{name}>" if any(rows) else ""

    table = section("thead", [grid.header], "th") + section("tbody", grid.rows) + section("tfoot", grid.footer)
    return f'<div class="table"><table class="grid">{table}</table></div>'


def _figure(figure: Figure, lang: str) -> str:
    from kaiki.render import pictures

    source = base64.b64encode(pictures.encode(pictures.draw(figure, lang), "svg")).decode()
    description = escape(text.description(figure, lang))
    caption = f"<figcaption>{inline(figure.caption, lang)}</figcaption>" if figure.caption else ""
    return f'<figure><img alt="{description}" src="data:image/svg+xml;base64,{source}">{caption}</figure>'
