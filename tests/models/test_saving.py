import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kaiki
from kaiki.models.saving import checksum

SAVED = Path(__file__).parent / "saved"


@pytest.fixture
def frame():
    random = np.random.default_rng(9)
    x, g = random.uniform(1000, 1010, 30), random.choice(["東", "west", "x y"], 30)
    days = pd.date_range("2024-02-01", periods=30)
    columns = {"x": x, "g": g, "k": np.arange(30) % 4, "day": days, "pi": x % 3 + 1, "a b": x % 2}
    return pd.DataFrame(columns | {"y": x + random.normal(size=30)})


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x", {"level": 0.9}),
        ("y ~ 1", {}),
        ("y ~ x - 1", {"counts": "k"}),
        ("y ~ x + I(2*x) + day", {"weights": "1/x^2"}),
        ("log(y) ~ poly(x, 3) + sqrt(pi) + `a b`*g + C(k)", {}),
        ("y ~ g - 1", {"sigma": "pi"}),
        *[("y ~ x*g", {"se": se, "weights": "pi"}) for se in ("hc0", "hc1", "hc2", "hc3", "hac")],
        ("y ~ x", {"cluster": "k"}),
        ("y ~ x + g", {"robust": True}),
        ("y ~ x - 1", {"robust": "bisquare"}),
        ("y ~ x", {"sigma": "pi", "sigma_x": 0.5}),
        ("y ~ x", {"deming": 2}),
    ],
)
def test_a_loaded_model_predicts_exactly_as_the_fit_did(frame, tmp_path, formula, options):
    fit = kaiki.fit_formula(formula, frame, **options)
    fit.save(tmp_path / "model.json")
    loaded = kaiki.load(tmp_path / "model.json")
    assert_array_equal(loaded.predict(frame[20:], intervals=True), fit.predict(frame[20:], intervals=True))
    ours, theirs = loaded.to_dict(), fit.to_dict()
    assert all(ours[key] == theirs[key] for key in ("terms", "n", "rss", "f", "f_p", "r_squared", "method"))
    assert loaded.summary("ja").split("\n")[:8] == fit.summary("ja").split("\n")[:8]
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_the_file_holds_no_rows(tmp_path):
    x = np.random.default_rng(10).normal(size=3000)
    kaiki.fit(x, np.sin(x)).save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_size < 2000
    with pytest.raises(kaiki.DataError, match="only their sums"):
        kaiki.load(tmp_path / "model.json").diagnostics()


@pytest.mark.parametrize(
    ("name", "at", "expected"),
    [
        ("linear", 50, {"pi_low": 4.299471698373973, "pi_high": 5.339100226171796}),
        (
            "york",
            0,
            {
                "fit": -0.14309455322142778,
                "ci_high": -0.14309455322142778 + 1.959963984540054 * 0.3369113880711361,
            },
        ),
    ],
)
def test_files_of_version_one_still_load(name, at, expected):
    prediction = kaiki.load(SAVED / f"{name}.json").predict(at, intervals=True)
    assert_allclose([getattr(prediction, key) for key in expected], list(expected.values()), rtol=1e-12)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_each_kind_of_file_gives_the_terms_that_it_lists(path):
    listed, loaded = json.loads(path.read_text("utf-8"))["terms"], kaiki.load(path)
    assert_allclose(
        [loaded.coefficients, loaded.std_errors],
        [[t[key] for t in listed] for key in ("estimate", "std_error")],
    )


def refusal(path, content):
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(kaiki.DataError) as error:
        kaiki.load(path)
    return error.value.message.code


def test_bad_files_are_told_apart(tmp_path):
    path, whole = tmp_path / "model.json", (SAVED / "linear.json").read_bytes()
    content = json.loads(whole)
    assert refusal(path, content | {"version": 2}) == "newer"
    assert refusal(path, content | {"level": 0.9}) == refusal(path, whole[:300]) == "damaged"
    assert {refusal(path, other) for other in (b"", b"x,y\n1,2", b"\x80\x04", b"[" * 10**5, [], {})} == {"not_a_model"}
    with pytest.raises(kaiki.DataError, match="absent"):
        kaiki.load(tmp_path / "absent.json")


def test_reformatting_is_no_damage(tmp_path):
    content = json.loads((SAVED / "linear.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(content, indent=4, sort_keys=True), "utf-8-sig")
    assert kaiki.load(tmp_path / "model.json").n == 12


def places(value):
    for key, item in (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(item)


@pytest.mark.parametrize("name", ["categories", "york"])
def test_no_wrong_value_gets_past_a_right_checksum_as_a_crash(tmp_path, name):
    content, path, refused = (
        json.loads((SAVED / f"{name}.json").read_text("utf-8")),
        tmp_path / "model.json",
        0,
    )
    del content["checksum"]
    for holder, key in list(places(content)):
        right = holder[key]
        for holder[key] in (None, "x(", -7, 10**30, [], [[1]]):
            path.write_text(json.dumps(content | {"checksum": checksum(content)}))
            try:
                kaiki.load(path).summary()
            except kaiki.KaikiError:
                refused += 1
        holder[key] = right
    assert refused > 200
