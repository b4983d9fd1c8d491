import csv

import numpy as np
import polars as pl
import pytest

from kaiki import DataError, UsageError
from kaiki.tables import output
from kaiki.tables.output import whole_file, write_rows
from kaiki.tables.table import Labels


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_never_replaced(tmp_path, link):
    (data := tmp_path / "in.csv").write_text("old")
    getattr(tmp_path / "out.csv", link)(data)
    with pytest.raises(UsageError):
        write_rows(tmp_path / "out.csv", [{"a": [1]}], [data])
    assert data.read_text() == "old"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(DataError, match="folder"):
        write_rows(tmp_path / "none" / "out.csv", [])


@pytest.mark.parametrize("cells_worth_polars", [0, 1000])
def test_csv_opens_safely_in_excel(tmp_path, monkeypatch, cells_worth_polars):
    monkeypatch.setattr(output, "_CELLS_WORTH_POLARS", cells_worth_polars)
    batch = {
        "=名前": ["=1+1", "-2.5", None],
        "v": np.array([-0.1, np.nan, 1 / 3]),
        "g": Labels(np.array([0, -1, 1]), ["@a", "b,c"]),
    }
    write_rows(tmp_path / "out.csv", [batch, batch])
    text = (tmp_path / "out.csv").read_text("utf-8")
    rows = [["'=1+1", "-0.1", "'@a"], ["-2.5", "", ""], ["", repr(1 / 3), "b,c"]]
    assert list(csv.reader(text.splitlines())) == [["\ufeff'=名前", "v", "g"], *rows, *rows]


def test_parquet_takes_batches_whose_types_differ(tmp_path):
    write_rows(tmp_path / "out.parquet", [{"a": [1], "g": [None]}, {"a": np.array([0.5, np.nan]), "g": ["=u", "v"]}])
    assert pl.read_parquet(tmp_path / "out.parquet").rows() == [(1, None), (0.5, "=u"), (None, "v")]
