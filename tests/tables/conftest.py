import numpy as np
import pytest

from kaiki.tables import Table, read_table, text


def columns_of(table, names=None):
    """Each column as a list: numbers and dates as numbers, text as labels, and None for a blank."""
    names = names or table.names
    numbers = [name for name in names if table.kind(name) in ("number", "date")]
    columns = {name: [] for name in names}
    rows = []
    for batch in table.batches(numbers, [name for name in names if name not in numbers]):
        rows += batch.rows
        for name, column in batch.numbers.items():
            columns[name] += [None if np.isnan(value) else value for value in column.values.tolist()]
        for name, (codes, levels) in batch.labels.items():
            columns[name] += [levels[code] if code >= 0 else None for code in codes]
    assert rows == list(range(len(rows)))
    return columns


@pytest.fixture
def read():
    """The columns of a table, of a file's text, or of anything else that `read_table` takes."""

    def read(source, names_read=None, **options):
        source = source.encode() if isinstance(source, str) else source
        return columns_of(source if isinstance(source, Table) else read_table(source, **options), names_read)

    return read


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Runs a test both ways: through the csv module, and with all but the ends of the file in blocks."""
    if request.param == "large":
        for name, value in {"SMALL_FILE": 200, "BLOCK_SIZE": 300, "HEAD_LINES": 15, "TAIL_LINES": 8}.items():
            monkeypatch.setattr(text, name, value)
    return request.param
