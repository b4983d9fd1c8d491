"""Compiled kernels work wherever kaiki is run."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kaiki

FIT = """
import numpy as np, kaiki
x = np.random.default_rng(0).normal(size=(700_000, 4))
def fit(_=None):
    return kaiki.fit(x[:, :3], x @ [1, 2, 3, 4]).coefficients.tolist()
"""


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def answer():
    return run(FIT + "print(fit())")


def test_a_small_fit_loads_nothing_heavy(tmp_path):
    (path := tmp_path / "small.csv").write_text("x,y\n1,2\n2,4.5\n3,5\n4,9\n")
    fit = f"main(['fit', {str(path)!r}], standalone_mode=False)"
    code = f"import sys; from kaiki.cli import main; {fit}; print(*sys.modules)"
    assert not {"numba", "polars", "scipy", "pandas", "matplotlib"} & set(run(code).split())


def test_a_plain_processor_with_no_writable_cache_gives_the_same_bits(answer):
    no_cache = "import numba.core.caching as c; c.CacheImpl._locator_classes = []\n"
    assert run(no_cache + FIT + "print(fit())", NUMBA_CPU_NAME="generic") == answer


def test_a_cached_kernel_runs_without_the_rest_of_the_compiler(answer):
    assert run(FIT + "import sys; print(fit(), 'numba.np.arraymath' in sys.modules)") == answer + " False"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_after_a_fork(answer):
    code = "fit(); import multiprocessing; print(multiprocessing.get_context('fork').Pool(1).map(fit, [0])[0])"
    assert run(FIT + code) == answer


def test_threads_never_change_a_bit(monkeypatch):
    x = np.random.default_rng(1).normal(100, 1, size=(1_000_000, 4))

    def sums(_):
        return kaiki.fit(x[:, :3], x[:, 3]).record.sums.moments.sums.tobytes()

    answers = set()
    for threads in ("1", "2", "7"):
        monkeypatch.setenv("KAIKI_THREADS", threads)
        with ThreadPoolExecutor(3) as callers:
            answers |= set(callers.map(sums, range(3)))
    assert len(answers) == 1
