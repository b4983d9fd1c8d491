"""On a real cluster of worker processes, on loopback."""

import json
import os
import socket

import numpy as np
import pandas as pd
import pytest

import kaiki

dd = pytest.importorskip("dask.dataframe", reason="the dask extra is not installed")
distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")

rng = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "t": pd.date_range("2020-01-01", periods=2000)[::-1],
        "x": np.arange(2000) + 1e9,
        "z": rng.normal(size=2000),
        "g": np.repeat([*"edcba"], 400),
        "y": rng.normal(size=2000),
    }
)
DATA.loc[[3, 1500], "y"] = np.nan


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        yield client


def same(found, right):
    np.testing.assert_allclose(
        [found.coefficients, found.std_errors], [right.coefficients, right.std_errors], rtol=1e-14
    )
    assert np.all(found.n == right.n) and found.names == right.names


def test_a_dask_frame(client):
    frame = dd.from_pandas(DATA, npartitions=11)
    for formula, options in (("y ~ poly(x, 2) + z*g", {}), ("y ~ t", {"where": "z > 0", "weights": "z^2"})):
        found, right = (kaiki.fit_formula(formula, data, **options) for data in (frame, DATA))
        same(found, right)
        assert found.record.notices == right.record.notices
    same(*(kaiki.fit_groups("y ~ x + z", data, by="g") for data in (frame, DATA)))


def test_a_worker_is_killed_during_the_fit(client, tmp_path):
    def die_once(partition, marker):
        if 1000 in partition.index and not os.path.exists(marker):
            open(marker, "w").close()
            os._exit(1)
        return partition

    frame = dd.from_pandas(DATA, npartitions=20).map_partitions(die_once, str(tmp_path / "died"), meta=DATA[:0])
    same(kaiki.fit_formula("y ~ x + z", frame), kaiki.fit_formula("y ~ x + z", DATA))
    assert (tmp_path / "died").exists()


def test_files_by_the_schedulers_address(client, run, tmp_path):
    for k in range(4):
        DATA[500 * k : 500 * k + 500].to_csv(tmp_path / f"part{k}.csv", index=False)
    for more in ([], ["--by", "g"]):
        command = ["fit", "part*.csv", "y ~ t + z", "--json", *more]
        there, here = (
            json.loads(run(*command, *extra).stdout) for extra in (["--scheduler", client.scheduler.address], [])
        )
        assert there == here
    (tmp_path / "part4.csv").write_text("t,x,z,g,y\n2020-01-01,1,2,a,3\n2020-01-02,1,2,a,4\n2020-01-03,1,12o,a,5\n")
    assert "part4.csv" in run(*command, "--scheduler", client.scheduler.address, code=1).stderr


def test_refusals(monkeypatch, tmp_path):
    monkeypatch.setattr("kaiki.models.cluster._SECONDS_TO_CONNECT", 0.2)
    DATA.to_csv(path := tmp_path / "data.csv", index=False)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        for data, options, words in (
            (DATA, {}, "memory"),
            (path, {"exclude": 1}, "--where"),
            (path, {}, "No Dask"),
        ):
            with pytest.raises(kaiki.KaikiError, match=words):
                kaiki.fit_formula("y ~ x", data, scheduler=address, **options)
