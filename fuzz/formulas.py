"""Fuzzes the parser with atheris: `python fuzz/formulas.py -max_total_time=60`.

Any text must give a tree or a KaikiError. A tree must survive being written, and must work or be refused as
arithmetic and as a condition.
"""

import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["kaiki.formula"]):
    from kaiki import KaikiError
    from kaiki.formula import condition  # noqa: F401
    from kaiki.formula.expression import arithmetic, derivative, evaluate, names
    from kaiki.formula.selection import select
    from kaiki.formula.syntax import parse
    from kaiki.render.text import inline
    from kaiki.report.expression import typeset
    from kaiki.tables import from_columns

WORDS = [
    *"~+-*/:^()(),.=<>!&|`'\" 019eaxgdb²⁻×（）１「」µ",
    *[
        "**",
        "==",
        " and ",
        " or ",
        " not ",
        "exp(",
        "max(",
        "I(",
        "pi",
        "1e999",
        "2024-01-05",
        "気温（℃）",
        "true",
    ],
    "9" * 19,
]
TABLE = from_columns(
    {"x": [1, 2], "g": ["a", None], "d": ["2024-01-05", None], "b": [True, False], "気温（℃）": [1.5, None]}
)


def check(data):
    text = data[1:].decode(errors="replace")
    if data[:1] > b"\x20":
        text = "".join(WORDS[byte % len(WORDS)] for byte in data[1:])
    try:
        tree = parse(text, TABLE.names)
    except KaikiError as error:
        str(error)
        return
    assert parse(str(tree)) == tree, text
    with suppress(KaikiError):
        list(select(TABLE, text).batches(["x"]))
    with suppress(KaikiError):
        tree = arithmetic(tree)
        for each in (tree, derivative(tree, "a")):
            evaluate(each, dict.fromkeys(names(tree), -0.5))
            inline(typeset(each, {"a": -1.5}), "en")


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
