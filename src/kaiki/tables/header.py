"""Makes column names from one or several header rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kaiki.tables.cells import cell_text
from kaiki.tables.sheet import Row, filled
from kaiki.tables.spelling import plain

_UNIT = re.compile(
    r"[(\[【].*[)\]】]|[-%‰°℃¥$€]|°?[CFK]|単位.*|units?|[千万億]*[円人個件台年月日歳点度回秒分]|時間"
    r"|(?:[kMGdcmµμunph]?(?:[mgsAVWNJLlΩ]|Hz|Pa|mol|eV|Wh|ohm)|sec|min|h|[Dd]eg ?[CF]?|rad|ppm|dB|yen|USD|EUR"
    r"|(?:second|minute|hour|day|year|met[er]{2}|gram|volt|degree)s?|[Cc]elsius|[Kk]elvin|percent)"
    r"(?:\^?-?[23²³])?(?:[/·*].{1,8})?"
)


def is_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(plain(cell_text(cell))) for cell in filled(row))


def _is_mostly_units(row: Row) -> bool:
    """No list of units is complete."""
    count = sum(is_units([cell]) for cell in filled(row))
    return is_units(row) or (count > 1 and 2 * count >= len(filled(row)))


def are_years(cells: Row, in_steps: bool = False) -> bool:
    years = [re.fullmatch(r"((?:1[89]|2[01])\d\d)(?:年度?)?", plain(cell_text(cell))) for cell in cells]
    steps = [abs(int(second[1]) - int(first[1])) for first, second in pairwise(filter(None, years))]
    return all(years) and (not in_steps or (bool(steps) and all(0 < step <= 10 for step in steps)))


def column_names(rows: Sequence[Row], width: int) -> tuple[list[str], list[list[str]]]:
    """Each column's name ("" if it has none), and the other names that its header cells give it.

    The names come from the most telling row. The other rows only set repeated names apart.
    """
    texts = [[" ".join(cell_text(cell).split()) for cell in [*row, *[""] * width][:width]] for row in rows]
    if not texts:
        return [""] * width, [[]] * width
    candidates = [0] + [level for level in range(1, len(texts)) if not _is_mostly_units(texts[level])]
    main = max(reversed(candidates), key=lambda level: (all(texts[level][:1]), len(set(texts[level]) - {""})))
    for level in range(min(main + 1, len(texts) - 1)):
        _spread_merged(texts[level], texts[level + 1 :])
    columns = list(zip(*texts))
    names = [cells[main] or next(filter(None, cells), "") for cells in columns]
    levels = [{main} for _ in names]
    for level in [*range(main + 1, len(texts)), *reversed(range(main))]:
        variants = Counter(name for name, _ in set(zip(names, texts[level])))
        for column, name in enumerate(names):
            if variants[name] > 1:
                levels[column].add(level)
                names[column] = _joined([columns[column][used] for used in sorted(levels[column])])
    return names, [[*cells, _joined(cells), _joined(cells[main:])] for cells in columns]


def _spread_merged(row: list[str], below: Sequence[list[str]]) -> None:
    """A cell merged over several columns is saved in the first of them alone."""
    for column in range(1, len(row)):
        if not row[column] and any(lower[column] and lower[column - 1] for lower in below):
            row[column] = row[column - 1]


def _joined(cells: Sequence[str]) -> str:
    return " ".join(filter(None, dict.fromkeys(cells)))
