import io

import pytest

from kaiki.cli import progress
from kaiki.tables.progress import report


@pytest.mark.parametrize(("is_terminal", "wait", "is_shown"), [(True, 0, True), (True, 60, False), (False, 0, False)])
def test_the_bar_shows_only_for_long_work_on_a_terminal(monkeypatch, is_terminal, wait, is_shown):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", wait)
    with progress.progress_bar():
        report(0.5)
    assert ("50%" in stderr.getvalue()) == is_shown
