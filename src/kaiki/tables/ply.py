"""The vertices of a PLY point cloud or mesh, read by trimesh (the extra `kaiki[ply]`)."""

import io
import re
import warnings
from typing import Any

from kaiki.errors import DataError

_SINGLE = re.compile(rb"(?m)^property\s+float(?:32)?\b")


def read_ply(content: bytes, name: str) -> dict[str, Any]:
    """A column for each property of the vertices: x, y and z, then perhaps colours, normals or labels."""
    try:
        from trimesh.exchange.ply import load_ply
    except ImportError:
        raise DataError("ply.needs_extra", file=name) from None
    if b"format ascii" in content[:100]:
        content = _SINGLE.sub(b"property double", content)  # or far-off coordinates lose their typed digits
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
        vertices = loaded["metadata"]["_ply_raw"]["vertex"]
        columns = {key: vertices["data"][key].reshape(vertices["length"], -1) for key in vertices["properties"]}
    except Exception:  # a damaged file raises whatever trimesh happens to trip on
        raise DataError("ply.damaged", file=name) from None
    return {
        key: column[:, 0].astype(column.dtype.newbyteorder("="), copy=False)
        for key, column in columns.items()
        if column.shape[1] == 1
    }
