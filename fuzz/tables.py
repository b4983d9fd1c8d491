"""Fuzzes the reader with atheris: `python fuzz/tables.py -max_total_time=60`.

Any bytes must give a table or a KaikiError. Rows put in the middle of a table must read the same whether the
file counts as small or as large.
"""

import sys
import warnings

import atheris

import kaiki.numeric.decimals  # noqa: F401  (first, since Numba can't compile instrumented code)

with atheris.instrument_imports(include=["kaiki.tables"]):
    from kaiki import KaikiError
    from kaiki.tables import blocks, files, read_table, text  # noqa: F401
    from kaiki.tables.survey import survey

WORDS = [
    *',,,;\t|\n\n\n\r "#0123456789.-+e%()$/:T',
    *[
        "1",
        "2.5",
        "1,200",
        '"1,200"',
        "NA",
        "x",
        "合計",
        "Total",
        "▲",
        "年",
        "月",
        "日",
        "　",
        "１",
        "\ufeff",
    ],
    *["2024-01-05", "01/02/2024", "12:30", "令和", "Source:", "---", "1e308", "inf", "12345678901234567890"],
]
TABLES = [("x,y,g\n", "1,2.5,a\n"), ("x;y\n", "1;2,5\n"), ("x y\n", "1 2.5\n"), ("t,y\n", "2024-01-05,1\n")]
text.BLOCK_SIZE, text.HEAD_LINES, text.TAIL_LINES = 400, 15, 8


def cells(content, small):
    text.SMALL_FILE = small
    try:
        table = read_table(
            content,
            separator=chr(content[1]),
            header=1,
            skip=0,
            keep_totals=True,
            decimal=".,"[content[1] == 59],
        )
        batches = list(table.batches(table.names[:2], table.names[2:]))
    except KaikiError:
        return None
    numbers = [[repr(value + 0.0) for b in batches for value in b.numbers[name].floats()] for name in table.names[:2]]
    labels = [b.labels[name] for b in batches for name in table.names[2:]]
    return numbers, [levels[code] if code >= 0 else None for codes, levels in labels for code in codes]


def check(data):
    words = "".join(WORDS[byte % len(WORDS)] for byte in data[1:])
    if data[:1] < b"\xc0":
        text.SMALL_FILE = 1 << 20
        try:
            [str(notice) for notice in survey(read_table(data[1:] if data[:1] < b"\x20" else words.encode())).notices]
        except KaikiError as error:
            str(error)
    else:
        header, row = TABLES[data[0] % len(TABLES)]
        content = (header + row * 60 + words.replace("\r", "\r\n") + "\n" + row * 60).encode()
        small, large = cells(content, 1 << 20), cells(content, 200)
        assert small == large or large is None, words


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
