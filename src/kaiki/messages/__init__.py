"""Every sentence that a user reads, by key, in English and Japanese.

The key "linear.too_few_rows" is the entry "too_few_rows" of `MESSAGES` in `en/linear.py` and `ja/linear.py`.
A template names its arguments as `{column}`. `{n:row|rows}` gives "1 row" or "2 rows".
"""

import locale
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from numbers import Integral
from string import Formatter
from typing import Any

LANGUAGES = ("en", "ja")
_LONGEST_LIST = 12
_spoken: ContextVar[str | None] = ContextVar("language", default=None)


class Message:
    """A key and its unrounded arguments: text, numbers, other messages, or lists of these."""

    __slots__ = ("arguments", "key")

    def __init__(self, key: str, /, **arguments: Any) -> None:
        self.key = key
        self.arguments = arguments

    @property
    def code(self) -> str:
        """The stable name that programs test: the key without its area."""
        return self.key.partition(".")[2]

    def pieces(self, lang: str) -> list[Any]:
        """The sentence as a flat run of plain strings and of the values that a renderer must format."""
        area, _, name = self.key.partition(".")
        template = import_module(f"kaiki.messages.{lang}.{area}").MESSAGES[name]
        pieces: list[Any] = []
        for literal, field, nouns, _ in Formatter().parse(template):
            pieces.append(literal)
            if field:
                value = self.arguments[field]
                pieces += _flatten(value, lang)
                if nouns:
                    pieces.append(" " + nouns.split("|")[bool(value != 1)])
        return pieces

    def text(self, lang: str | None = None, show: Callable[[Any], str] | None = None) -> str:
        return "".join(map(show or _plain, self.pieces(lang or default_language())))

    def to_dict(self) -> dict[str, str]:
        """The JSON form, which is the same in every locale."""
        return {"code": self.code, "message": self.text("en")}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.arguments) == (other.key, other.arguments)

    def __hash__(self) -> int:
        return hash(self.key)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<{self.code}: {self}>"


def default_language() -> str:
    """The language of `speaking`, or of `KAIKI_LANG`, or else the locale's."""
    settings = (os.environ.get(name) for name in ("KAIKI_LANG", "LC_ALL", "LC_MESSAGES", "LANG"))
    chosen = _spoken.get() or next(filter(None, settings), None) or locale.getlocale()[0] or ""
    return "ja" if chosen.lower().startswith("ja") else "en"


@contextmanager
def speaking(lang: str | None) -> Iterator[None]:
    token = _spoken.set(lang)
    try:
        yield
    finally:
        _spoken.reset(token)


def _flatten(value: Any, lang: str) -> list[Any]:
    if isinstance(value, Message):
        return value.pieces(lang)
    if type(value) not in (list, tuple):
        return [value]
    items = list(value[:_LONGEST_LIST])
    if len(value) > _LONGEST_LIST:
        items.append(Message("common.and_more", count=len(value) - _LONGEST_LIST))
    comma = Message("common.comma")
    return [piece for item in items for part in (comma, item) for piece in _flatten(part, lang)][1:]


def _plain(value: Any) -> str:
    if isinstance(value, Integral):
        return f"{value:,}" if abs(int(value)) >= 10_000 else str(value)
    return f"{value:.7g}" if isinstance(value, float) else str(value)
