"""Every error that kaiki raises. Each is one message that names the cause, its place and a remedy."""

from functools import partial
from typing import Any

from kaiki.messages import Message


class KaikiError(Exception):
    def __init__(self, key: str, /, **arguments: Any) -> None:
        super().__init__(key)
        self.message = Message(key, **arguments)

    def __str__(self) -> str:
        return self.message.text()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), self.message.key, **self.message.arguments), ()


class DataError(KaikiError, ValueError):
    """The data can't be read, or a file can't be written."""


class FitError(KaikiError, ValueError):
    """The data was read, but the model can't be fitted to it."""


class UsageError(KaikiError, ValueError):
    """The request itself is wrong, whatever the data."""
