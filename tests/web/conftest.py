import json
import re
import subprocess
import sys

import msgspec
import pytest

from kaiki.web.replies import reply
from kaiki.web.request import Request


@pytest.fixture
def ask():
    """What a worker answers: the page's values, or a file."""

    def ask(content, **fields):
        content = content.encode() if isinstance(content, str) else content
        made = reply(msgspec.convert(fields, Request), content)
        return made if made.file_name else json.loads(made.content)

    return ask


@pytest.fixture(scope="session")
def address():
    """Of `kaiki serve` on a free port of loopback."""
    command = [sys.executable, "-m", "kaiki", "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.terminate()
