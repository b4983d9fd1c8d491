"""What only a real process meets: a full disk, redirected streams, and narrow consoles."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kaiki.cli import main

DATA = "x,y\n1,2\n2,5\n3,5\n4,9\n"
posix = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's devices")


@pytest.fixture(autouse=True)
def data(run):
    Path("data.csv").write_text(DATA)
    run("fit", "data.csv", "--save", "model.json")


def shell(line):
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.run(
        f'"{sys.executable}" -m kaiki {line}',
        shell=True,
        env=buffered,
        capture_output=True,
        text=True,
        check=False,
    )


@posix
@pytest.mark.parametrize("line", ["fit data.csv", "predict model.json data.csv", "fit --help"])
def test_a_full_disk_is_one_line(line):
    ended = shell(f"{line} > /dev/full")
    assert ended.returncode == 1 and ended.stderr.count("\n") == 1 and "space" in ended.stderr


@posix
@pytest.mark.parametrize("line", ["fit data.csv", "predict model.json data.csv"])
def test_closed_output_is_no_error(line):
    assert shell(f"{line} >&-").stderr == ""


@posix
@pytest.mark.parametrize("line", ["fit - --output", "fit - --save", "predict model.json - --output"])
def test_redirected_input_is_not_written_over(line):
    assert shell(f"{line} data.csv < data.csv").returncode == 2
    assert Path("data.csv").read_text() == DATA


def test_two_outputs_need_two_names(run):
    assert "own" in run("fit", "data.csv", "--save", "a.csv", "--output", "./a.csv", code=2).stderr


@pytest.mark.parametrize("command", main.list_commands(None))
def test_help_suits_any_console(run, command):
    assert run(command, "--help").stdout.isascii()
