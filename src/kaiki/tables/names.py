"""Column names: making them distinct, and finding the one that the user means."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from kaiki.errors import DataError

_BRACKETS = re.compile(r"\(.*\)|\[.*\]|【.*】")


def distinct(names: Iterable[str]) -> list[str]:
    """A repeat of `a` becomes `a_2`, `a_3` and so on."""
    names = list(names)
    taken = set(names)
    if len(taken) < len(names):
        repeats: dict[str, int] = {}
        for position, name in enumerate(names):
            repeats[name] = repeats.get(name, 0) + 1
            if repeats[name] > 1:
                while f"{name}_{repeats[name]}" in taken:
                    repeats[name] += 1
                names[position] = f"{name}_{repeats[name]}"
                taken.add(names[position])
    return names


def loose(name: str) -> str:
    """The name without regard to case, width or spaces."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _without_unit(name: str) -> str:
    return _BRACKETS.sub("", loose(name))


def find_name(column: str | int, names: Sequence[str], unknown: str = "tables.unknown_column") -> str:
    typed = str(column)
    comparisons: tuple[tuple[Callable[[str], str], Callable[[str], str]], ...] = (
        (str, str),
        (loose, loose),
        (loose, _without_unit),
    )
    for of_typed, of_name in comparisons:
        wanted = of_typed(typed)
        matches = [name for name in names if wanted and of_name(name) == wanted]
        if len(matches) > 1:
            raise DataError("tables.several_match", name=typed, matches=matches)
        if matches:
            return matches[0]
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise DataError(unknown, name=typed, names=list(names), hint=_suggestion(wanted, names))


def _suggestion(wanted: str, names: Sequence[str]) -> object:
    from difflib import get_close_matches

    from kaiki.messages import Message

    by_key = {key: name for name in reversed(names) for key in (_without_unit(name), loose(name))}
    close = get_close_matches(wanted, by_key, 1) or [key for key in by_key if wanted[1:] and wanted in key]
    return Message("tables.suggestion", name=by_key[close[-1]]) if close else ""
