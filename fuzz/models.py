"""Fuzzes saved models with atheris: `python fuzz/models.py -max_total_time=60`.

A fixture with some values changed, and a checksum to match, must give a model that predicts or a KaikiError.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["kaiki.models", "kaiki.api"]):
    from kaiki import KaikiError, load
    from kaiki.models.saving import checksum

FIXTURES = [path.read_text("utf-8") for path in sorted((Path(__file__).parent.parent / "tests").rglob("*.json"))]
VALUES = [None, True, 0, 1, -1, 3, 31, 10**9, 10**30, 0.5, -2.5, 1e308, 5e-324, "", "x", "y ~ x", [], [0], [[]], {}]
FOLDER = tempfile.TemporaryDirectory()


def places(value):
    """Every (container, key) within a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def check(data):
    choices = atheris.FuzzedDataProvider(data)
    content = json.loads(choices.PickValueInList(FIXTURES))
    del content["checksum"]
    for _ in range(choices.ConsumeIntInRange(1, 3)):
        container, key = choices.PickValueInList(list(places(content)))
        if choices.ConsumeIntInRange(0, 7):
            container[key] = json.loads(json.dumps(choices.PickValueInList(VALUES)))
        else:
            del container[key]
    (path := Path(FOLDER.name, "model.json")).write_text(json.dumps(content | {"checksum": checksum(content)}))
    try:
        model = load(path)
        levels = {name: list(found[:1]) for name, found in model.record.levels.items()}
        model.predict({name: [2.0] for name in model.record.predictors} | levels)
        model.summary(), model.to_dict()
    except KaikiError as error:
        str(error)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
