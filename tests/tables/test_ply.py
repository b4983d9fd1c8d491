import sys

import numpy as np
import pytest

from kaiki import DataError, read_table

pytest.importorskip("trimesh")

POINTS = np.array([[4500000.123, 2, 3], [1, 2.5, 3], [0, 0, 1]])


def ply(form, kind, body, faces=""):
    properties = "".join(f"property {kind} {name}\n" for name in "xyz")
    return f"ply\nformat {form} 1.0\nelement vertex 3\n{properties}{faces}end_header\n".encode() + body


TEXT = "".join(" ".join(map(str, point)) + "\n" for point in POINTS).encode()
BINARY = ply("binary_little_endian", "double", POINTS.astype("<f8").tobytes())


@pytest.mark.parametrize(
    "content",
    [
        BINARY,
        ply("binary_big_endian", "double", POINTS.astype(">f8").tobytes()),
        ply("ascii", "float", TEXT),
        ply("ascii", "float", TEXT).replace(b"\n", b"\r\n"),
        ply("ascii", "float", TEXT + b"3 0 1 2\n", "element face 1\nproperty list uchar int vertex_indices\n"),
    ],
)
def test_vertices_keep_their_digits(content):
    (batch,) = read_table(content).batches(["x", "y", "z"])
    assert np.array_equal([column.values for column in batch.numbers.values()], POINTS.T)


@pytest.mark.parametrize(
    "content", [BINARY[:-5], ply("ascii", "float", TEXT[:-12]), ply("ascii", "float", TEXT[:-12])[:40]]
)
def test_a_file_that_is_cut_short_is_refused(content):
    with pytest.raises(DataError, match="can't be read as PLY"):
        read_table(content)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh.exchange.ply", None)
    with pytest.raises(DataError, match=r"kaiki\[ply\]"):
        read_table(BINARY)
