"""The columns of pandas, Polars and Arrow frames. Plain numbers are used where they lie."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kaiki.tables.columns import Raw
from kaiki.tables.labels import factorize, of_polars
from kaiki.tables.names import distinct
from kaiki.tables.table import Labels


class FrameColumns(Mapping[str, Any]):
    """A frame as vectors, each fetched when it is first used."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame.to_native() if hasattr(frame, "to_native") else frame
        self._keys = list(self._frame.columns if _library(self._frame) != "pyarrow" else frame.schema.names)
        names = [" ".join(map(str, key)).strip() if isinstance(key, tuple) else str(key) for key in self._keys]
        self._positions = {name: position for position, name in enumerate(distinct(names))}
        self._vectors: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._vectors:
            position = self._positions[name]
            if _library(self._frame) == "pyarrow":
                series = self._frame.column(position)
            elif (series := self._frame[self._keys[position]]).shape[1:]:  # a name that pandas repeats
                series = self._frame.iloc[:, position]
            self._vectors[name] = series_vector(series)
        return self._vectors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)


def series_vector(series: Any) -> Any:
    """A NumPy view of the column if it has one, and otherwise a `SeriesVector`."""
    series = series.to_native() if hasattr(series, "to_native") else series
    library = _library(series)
    if library == "polars":
        plain = series.dtype.is_float() or (series.dtype.is_integer() and "128" not in str(series.dtype))
        if plain and series.n_chunks() == 1 and not series.has_nulls():
            return series.to_numpy()
    elif library == "pyarrow":
        import pyarrow as pa

        series = series if isinstance(series, pa.ChunkedArray) else pa.chunked_array([series])
        plain = pa.types.is_floating(series.type) or pa.types.is_integer(series.type)
        if plain and series.num_chunks == 1 and not series.null_count:
            return series.chunk(0).to_numpy()
    elif isinstance(series.dtype, np.dtype):
        return series.values if hasattr(series, "values") else np.asarray(series)
    elif not hasattr(series, "iloc"):  # an index or a bare extension array
        import pandas as pd

        series = pd.Series(series)
    return SeriesVector(series)


class SeriesVector:
    """A column that has to be converted, which is done a slice at a time."""

    def __init__(self, series: Any) -> None:
        import narwhals as nw

        # Renamed, because Polars takes some names for patterns.
        self._series = nw.from_native(series, series_only=True).alias("cells")

    def __len__(self) -> int:
        return len(self._series)

    @property
    def categories(self) -> Sequence[Any] | None:
        import narwhals as nw

        native, dtype = self._series.to_native(), self._series.dtype
        if dtype == nw.Enum:
            return list(dtype.categories)
        if dtype != nw.Categorical or _library(native) == "polars":  # which has no order of its own
            return None
        if hasattr(native, "cat"):
            return native.cat.categories.tolist()
        if _library(native) == "pyarrow" and len(native):
            return native.unify_dictionaries().chunk(0).dictionary.to_pylist()
        return None

    def first_cell(self) -> Any:
        return next(iter(self._series.drop_nulls().head(1).to_list()), None)

    def __getitem__(self, rows: slice) -> Raw:
        import narwhals as nw

        part = self._series[rows]
        dtype, native = part.dtype, part.to_native()
        if dtype.is_float() or dtype == nw.Boolean or (dtype.is_integer() and "128" not in str(dtype)):
            if not part.null_count():
                return part.to_numpy()
            filled = part.fill_null(False if dtype == nw.Boolean else 0)
            return np.ma.masked_array(filled.to_numpy(), part.is_null().to_numpy())
        if dtype == nw.Datetime and dtype.time_zone:
            part = part.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        if dtype in (nw.Datetime, nw.Date, nw.Duration):
            return part.to_numpy()
        if dtype in (nw.String, nw.Categorical, nw.Enum):
            return _coded_text(native)
        is_period = str(getattr(native, "dtype", "")).startswith("period")
        return native.dt.start_time.to_numpy() if is_period else part.to_list()


def _coded_text(series: Any) -> Labels:
    """Each library hashes its own text much faster than Python would."""
    library = _library(series)
    if library == "polars":
        return of_polars(series)
    if library == "pandas":
        codes, levels = series.factorize()
        return Labels(codes, levels.tolist())
    if hasattr(series.type, "value_type"):
        series = series.cast(series.type.value_type)
    if not len(series):
        return factorize([])
    coded = series.combine_chunks().dictionary_encode()
    return Labels(coded.indices.fill_null(-1).to_numpy(), coded.dictionary.to_pylist())


def _library(native: Any) -> str:
    library = type(native).__module__.partition(".")[0]
    return library if library in ("polars", "pyarrow") else "pandas"
