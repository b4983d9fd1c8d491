"""Tells whoever listens how far a long read has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Listener: TypeAlias = Callable[[float | None], None]
"""Takes the share of the pass that is done, or None when that is unknown. Every pass ends with 1."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(share: float | None) -> None:
    if listener := _listener.get():
        listener(share)


def within(items: Iterator[T], index: int, count: int) -> Iterator[T]:
    """The items of one of several parts, whose progress is reported as that of the whole."""
    outer = _listener.get()

    def scaled(share: float | None) -> None:
        if outer:
            outer(min((index + (share or 0)) / count, 0.999))

    scaled(0)
    while True:
        with listening(scaled):
            item = next(items, None)
        if item is None:
            return
        yield item
