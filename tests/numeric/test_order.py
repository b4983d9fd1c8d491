import numpy as np
import pytest

from kaiki.numeric import order
from kaiki.numeric.order import Span, ranked

SIZE = 20_000
SHAPES = {
    "normal": lambda random: random.normal(size=SIZE),
    "ties": lambda random: random.integers(-2, 3, SIZE) / 10,
    "sorted": lambda random: np.arange(SIZE) + 1e15,
    "every magnitude": lambda random: random.choice([-1, 1], SIZE) * 10 ** random.uniform(-308, 308, SIZE),
    "both zeros": lambda random: random.choice([-0.0, 0.0, 5e-324], SIZE),
    "blanks": lambda random: np.where(random.random(SIZE) < 0.9, np.nan, random.normal(size=SIZE)),
    "strided integers": lambda random: random.integers(0, 9999, (SIZE, 3), np.int32)[:, 1],
}


@pytest.fixture(params=["sorted at once", "sampled", "binned", "misled"])
def route(request, monkeypatch):
    if request.param != "sorted at once":
        monkeypatch.setattr(order, "_SAMPLE", 1000)
        monkeypatch.setattr(order, "_BLOCK", 1024)
        monkeypatch.setattr(order, "_TASK", 4096)
    if request.param == "binned":
        monkeypatch.setattr(order, "_MOST_SORTED", 3)
    if request.param == "misled":
        monkeypatch.setattr(order.math, "isqrt", lambda size: -4)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_sorting(shape, weighted, route):
    random = np.random.default_rng(1)
    values = SHAPES[shape](random)
    counts = random.integers(0, 4, SIZE) if weighted else np.ones(SIZE, int)
    everything = np.sort(np.repeat(values, counts))
    everything = everything[everything == everything]
    total = len(everything)
    ranks = [1, total // 4, total // 2, total // 2 + 1, total]

    def parts():
        for rows in (slice(0, 7), slice(7, 7), slice(7, None)):
            yield [values[rows]], counts[rows].astype(float) if weighted else None

    found = ranked(parts, {Span(0, float(everything[0]), float(everything[-1]), total): ranks}, weighted)
    assert [found[0, rank] for rank in ranks] == [everything[rank - 1] for rank in ranks]
