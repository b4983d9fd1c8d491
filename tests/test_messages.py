"""The catalogues agree with each other and with the source."""

import ast
import re
from importlib import import_module
from pathlib import Path
from string import Formatter

import pytest

import kaiki
from kaiki.messages import LANGUAGES

SOURCE = Path(kaiki.__file__).parent
AREAS = sorted({path.stem for path in SOURCE.glob("messages/*/*.py")} - {"__init__"})
TAKE_A_KEY = {"Message", "DataError", "FitError", "UsageError"}


def catalogue(lang, area):
    return import_module(f"kaiki.messages.{lang}.{area}").MESSAGES


def fields(template):
    return {field for _, field, _, _ in Formatter().parse(template) if field}


@pytest.fixture(scope="module")
def nodes():
    paths = [path for path in SOURCE.rglob("*.py") if path.parent.name not in LANGUAGES]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


@pytest.fixture(scope="module")
def english():
    return {f"{area}.{name}": text for area in AREAS for name, text in catalogue("en", area).items()}


@pytest.mark.parametrize("area", AREAS)
def test_each_message_is_translated_with_the_same_fields(area):
    en, ja = ({name: fields(text) for name, text in catalogue(lang, area).items()} for lang in ("en", "ja"))
    assert en == ja


@pytest.mark.parametrize("area", AREAS)
def test_no_english_sentence_stands_in_for_a_japanese_one(area):
    without_fields = (re.sub(r"\{.*?\}", "", text) for text in catalogue("ja", area).values())
    assert [text for text in without_fields if text.isascii() and len(re.findall("[a-z]{3,}", text)) > 2] == []


def test_each_key_in_the_source_exists_and_is_given_its_fields(nodes, english):
    faults = []
    for call in nodes:
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) in TAKE_A_KEY and call.args:
            first = call.args[0]
            given = {keyword.arg for keyword in call.keywords}
            for choice in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                key = getattr(choice, "value", None)
                if isinstance(key, str) and (
                    key not in english or (None not in given and fields(english[key]) - given)
                ):
                    faults.append(key)
    assert faults == []


def test_each_message_is_used(nodes, english):
    """A key is used if the source spells it out or builds it in an f-string, or if a page does either."""
    spelled = {node.value for node in nodes if isinstance(node, ast.Constant)}
    pages = "".join(path.read_text("utf-8") for end in ("js", "html") for path in SOURCE.rglob(f"*.{end}"))
    built = [
        "".join(re.escape(part.value) if isinstance(part, ast.Constant) else r"\w+" for part in node.values)
        for node in nodes
        if isinstance(node, ast.JoinedStr) and "." in str(getattr(next(iter(node.values), None), "value", ""))
    ]
    built += [rf"\w+\.{prefix}\w+" for prefix in re.findall(r"`(\w+_)\$\{", pages)]
    unused = [key for key in english if key not in spelled and not re.search(rf"\b{key.split('.')[1]}\b", pages)]
    assert [key for key in unused if not any(re.fullmatch(pattern, key) for pattern in built)] == []
