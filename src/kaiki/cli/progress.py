"""A progress bar on the terminal, for reading that takes more than a second."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from kaiki.messages import Message
from kaiki.tables.progress import listening

_QUIET_SECONDS = 1.0


class _Bar:
    def __init__(self) -> None:
        self._due = monotonic() + _QUIET_SECONDS
        self._display: Any = None

    def update(self, share: float | None) -> None:
        """The bar goes away at the end of each pass, so that it never mixes with the results."""
        if share == 1:
            self.close()
        elif self._display or monotonic() >= self._due:
            self._display = self._display or _start()
            self._display.update(self._display.task_ids[0], total=share and 1, completed=share or 0)

    def close(self) -> None:
        if self._display:
            self._display.stop()
        self._display = None


def _start() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    display.add_task(Message("tables.reading").text(), total=None)
    display.start()
    return display


@contextmanager
def progress_bar() -> Iterator[None]:
    bar = _Bar()
    try:
        with listening(bar.update if sys.stderr.isatty() else None):
            yield
    finally:
        bar.close()
