import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from kaiki.cli import main
from kaiki.numeric.kernel import Kernel

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ["KAIKI_LANG"] = "en"


@pytest.fixture(scope="session")
def reference():
    """The folder of public data with known answers."""
    folder = os.environ.get("KAIKI_REFERENCE")
    if not folder or not Path(folder).is_dir():
        pytest.skip("KAIKI_REFERENCE does not name the folder of reference data")
    return Path(folder)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `kaiki ARGUMENTS` in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None, code=0):
        result = CliRunner().invoke(main, [str(word) for word in arguments], input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(params=["interpreted", "compiled"])
def each_form(request, monkeypatch):
    """Runs a test with every kernel interpreted, and again with every kernel compiled."""
    monkeypatch.setattr(Kernel, "pick", lambda kernel, seconds: getattr(kernel, request.param))
