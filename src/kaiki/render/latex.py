"""A Document as LaTeX. Any engine compiles Latin text; Japanese needs LuaLaTeX or XeLaTeX."""

from collections.abc import Callable, Sequence

from kaiki.messages import Message
from kaiki.render import latex_math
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

_PREAMBLE = r"""% !TEX program = lualatex
\documentclass[a4paper]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{iftex,lmodern,amsmath,booktabs,graphicx,longtable}
\ifpdftex\usepackage[T1]{fontenc}\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{1.2ex}
\raggedbottom
% Shrinks what is wider than the page.
\newcommand{\fit}[1]{\par\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\par\smallskip}
"""
_JAPANESE = r"""\RequireTUTeX
\ifluatex\usepackage{luatexja}\else
\usepackage{fontspec}\XeTeXlinebreaklocale "ja"
\setmainfont[BoldFont=HaranoAjiGothic-Medium.otf]{HaranoAjiMincho-Regular.otf}\fi
"""
_SECTIONS = ("section", "subsection", "subsubsection")
_MOST_COLUMNS = 11
_MOST_ROWS_ON_A_PAGE = 40


def render(document: Document, lang: str, store: Callable[[Figure], str]) -> str:
    """`store` saves a figure, and returns its file's name."""
    body = "\n\n".join(_block(block, lang, store) for block in document)
    is_latin = all(character < "\u0180" or character in "“”‘’–—" for character in body)
    return _PREAMBLE + ("" if is_latin else _JAPANESE) + f"\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _inline(value: Inline, lang: str) -> str:
    return "".join(_run(run, lang) for run in runs(value, lang))


def _run(run: str | Math, lang: str) -> str:
    if isinstance(run, Math):
        return rf"\({latex_math.write(parse(run, lang))}\)"
    return latex_math.escape(run.with_minus() if isinstance(run, Numeral) else run)


def _block(block: Block, lang: str, store: Callable[[Figure], str]) -> str:
    match block:
        case Heading(text, level):
            return rf"\{_SECTIONS[level - 1]}*{{{_inline(text, lang)}}}"
        case Paragraph(text):
            return _inline(text, lang)
        case Notice(text):
            return rf"\begin{{quote}}{_inline(Message('display.notice', text=text), lang)}\end{{quote}}"
        case Equation():
            return rf"\fit{{\quad$\displaystyle{latex_math.aligned(block, lang)}$}}"
        case Facts(items):
            rows = "".join(f"{_inline(label, lang)} & {_inline(value, lang)} \\\\\n" for label, value in items)
            return f"\\fit{{\\begin{{tabular}}{{@{{}}lp{{0.6\\linewidth}}@{{}}}}\n{rows}\\end{{tabular}}}}"
        case Grid():
            count, step = len(columns(block)), _MOST_COLUMNS - 1
            parts = ([0, *range(start, min(start + step, count))] for start in range(1, max(count, 2), step))
            return "\n\n".join(_table(block, part, lang) for part in parts)
        case Figure():
            picture = rf"\includegraphics[width=\linewidth,height=85mm,keepaspectratio]{{{store(block)}}}"
            caption = rf"{{\small {_inline(block.caption, lang)}}}"
            return f"\\begin{{minipage}}{{\\linewidth}}\\centering\n{picture}\\par\n{caption}\n\\end{{minipage}}"


def _table(grid: Grid, shown: Sequence[int], lang: str) -> str:
    layout = columns(grid)

    def lines(rows: Sequence[Sequence[Inline] | None]) -> list[str]:
        cells = (filled(row, grid) for row in rows)
        return [" & ".join(_cell(row[at], layout[at], lang) for at in shown) + r" \\" for row in cells]

    long = len(grid.rows) > _MOST_ROWS_ON_A_PAGE
    names = " & ".join(_name(filled(grid.header, grid)[at], layout[at], lang) for at in shown) + r" \\"
    head = [names, r"\midrule\endhead" if long else r"\midrule"] if grid.header else []
    foot = [r"\midrule", *lines(grid.footer)] if grid.footer else []
    alignment = "".join("r" if layout[at].numeric else "l" for at in shown)
    table = "\n".join([f"{{{alignment}}}", r"\toprule", *head, *lines(grid.rows), *foot, r"\bottomrule", ""])
    if long:
        return rf"{{\footnotesize\begin{{longtable}}[l]{table}\end{{longtable}}}}"
    return rf"\fit{{\begin{{tabular}}{table}\end{{tabular}}}}"


def _cell(value: Inline, column: Column, lang: str) -> str:
    padding = column.padding(value)
    return _inline(value, lang) + (rf"\phantom{{{latex_math.escape(padding)}}}" if padding else "")


def _name(value: Inline, column: Column, lang: str) -> str:
    return rf"\multicolumn{{1}}{{c}}{{{_inline(value, lang)}}}" if column.numeric else _inline(value, lang)
