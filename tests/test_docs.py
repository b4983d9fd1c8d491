"""Every example in the docs runs, and prints what the page says that it prints."""

import doctest
import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from kaiki.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^( *)```(python|console)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search((ROOT / page).read_text("utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KAIKI_LANG", "ja" if "ja" in re.split(r"[/.]", page) else "en")
    namespace = {}
    for _, kind, block in BLOCK.findall((ROOT / page).read_text("utf-8")):
        block = textwrap.dedent(block)
        if kind == "console":
            check_session(block)
        elif ">>>" in block:
            example = doctest.DocTestParser().get_doctest(block, namespace, page, page, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(example, clear_globs=False).failed
            namespace = example.globs
        else:
            exec(compile(block, page, "exec"), namespace)


def check_session(block):
    """The lines under each command must appear in its output, in order. A line of dots skips some."""
    for command, *shown in (part.splitlines() for part in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "kaiki", f"only kaiki's commands can be checked: {command}"
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert not result.exit_code or result.stderr.split()[0] in " ".join(shown), result.output
        printed = (line.split() for line in result.output.splitlines())
        for line in shown:
            assert line.strip() in ("", "...") or line.split() in printed, f"{command}\nlacks: {line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", (ROOT / page).read_text("utf-8"))
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []


def test_each_page_is_in_both_languages():
    assert {path.name for path in ROOT.glob("docs/*.md")} == {path.name for path in ROOT.glob("docs/ja/*.md")}
