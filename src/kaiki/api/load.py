"""kaiki.load."""

from importlib import import_module
from typing import Any

from kaiki.errors import DataError
from kaiki.models.saving import opened
from kaiki.render.formats import FilePath, checked_path
from kaiki.results.regression import RegressionResult

# Each kind of file, with the module of `results` and the class there that decodes it.
_KINDS = {
    "linear": ("linear", "Fit"),
    "sums": ("sums", "LineFromSums"),
    "trendline": ("trendline", "TrendResult"),
    "curve": ("curve", "Curve"),
}


def load(path: FilePath) -> RegressionResult[Any]:
    """A model that `.save` or `--save` wrote. It predicts and inverts, with intervals, exactly as the fit did."""
    with opened(checked_path(path)) as saved:
        kind = saved.get("kind", str)
        if kind not in _KINDS:
            raise DataError("saving.unknown_kind", path=str(path), kind=kind)
        module, name = _KINDS[kind]
        return getattr(import_module(f"kaiki.results.{module}"), name).decode(saved)
