"""A linear fit as the fields of a file: its design and its Moments, which are solved again on loading."""

from typing import Any

import numpy as np

from kaiki.formula.design import Design, Piece
from kaiki.models.adjusted import AdjustedFit, Adjustment
from kaiki.models.linear import LinearFit
from kaiki.models.linear_model import LinearModel, Sums
from kaiki.models.saving import Fields, checked, read_tree
from kaiki.numeric.basis import Basis, basis_of
from kaiki.numeric.moments import Moments
from kaiki.numeric.rows import Tally

_SETTINGS: dict[str, type] = {
    **dict.fromkeys(("cluster", "sigma_x"), str),
    **dict.fromkeys(("clusters", "lags", "rows_downweighted"), int),
    **dict.fromkeys(("tuning", "scale", "ratio"), float),
}


def encode_linear(fit: LinearFit) -> dict[str, Any]:
    design = fit.design
    entries = {
        "columns": fit.model.numbers,
        "variables": [str(tree) for tree in design.variables],
        "categories": [{"name": name, "levels": levels} for name, levels in fit.levels.items()],
        "pieces": design.pieces,
        "intercept": design.intercept,
        "moments": _encode_moments(fit.ordinary.solution.moments),
        "skipped": fit.sums.tally,
    }
    return entries | ({"adjustment": _encode_adjustment(fit.adjustment)} if fit.adjustment else {})


def decode_linear(saved: Fields) -> LinearFit:
    levels = {each.get("name", str): _levels(each) for each in map(Fields, saved.get("categories", list))}
    variables = [read_tree(text, saved.listed("columns", str)) for text in saved.listed("variables", str)]
    pieces = [_piece(Fields(each), len(variables) - 1, len(levels)) for each in saved.get("pieces", list)]
    design = Design(variables, list(levels), pieces, saved.get("intercept", bool))
    columns = design.columns(design.coefficients(list(levels.values())))
    if len(variables) > 2 * len(columns) + 100:
        raise ValueError("variables")
    basis, skipped = basis_of(len(variables), columns), saved.part("skipped")
    first = tuple(skipped.listed("first_missing", int))
    tally = Tally(skipped.get("missing", int), first, skipped.get("weightless", int))
    model = LinearModel(design, saved.weighting(), saved.level())
    fit = LinearFit(model, Sums(_decode_moments(saved.part("moments"), basis), tally), None, levels=levels)
    fit.axes = saved.axes()
    return AdjustedFit(fit, _decode_adjustment(saved, basis)) if "adjustment" in saved.values else fit


def _levels(category: Fields) -> list[Any]:
    levels = category.get("levels", list)
    if not levels or len(set(levels)) < len(levels):
        raise ValueError("levels")
    return levels


def _piece(saved: Fields, variables: int, categories: int) -> Piece:
    parts = tuple(part if type(part) is int else checked(part, str) for part in saved.get("parts", list))
    factors, contrasts = (tuple(saved.listed(name, int)) for name in ("factors", "contrasts"))
    piece = Piece(saved.get("term", str), parts, factors, contrasts)
    if not (set(factors) <= set(range(variables)) and {*piece.categories, *contrasts} <= set(range(categories))):
        raise ValueError("pieces")
    return piece


def _encode_moments(moments: Moments) -> dict[str, Any]:
    return {name: value for name, value in moments._asdict().items() if name != "basis"}


def _decode_moments(saved: Fields, basis: Basis) -> Moments:
    size, exponents = basis.variables, tuple(saved.listed("exponents", int))
    sums, origins = saved.array("sums", basis.products, 2), saved.array("origins", size)
    ranges, rounding = saved.array("ranges", 2, -1), saved.array("rounding", size)
    count, error = saved.get("count", int), saved.get("error", float)
    finite = all(np.isfinite(each).all() for each in (sums, origins, ranges, rounding, error))
    sized = len(exponents) == size + 1 and ranges.shape[1] in (size, size + 1)
    if not (finite and sized and max(map(abs, exponents)) < 1024 and sums[0, 0] > 0):
        raise ValueError("moments")
    return Moments(basis, sums, origins, exponents, count, ranges, rounding, error)


def _encode_adjustment(adjustment: Adjustment) -> dict[str, Any]:
    method, settings, covariance, moments, *_ = adjustment
    solved = {} if moments is None else {"moments": _encode_moments(moments)}
    return {"method": method, "settings": settings, "covariance": covariance} | solved


def _decode_adjustment(saved: Fields, basis: Basis) -> Adjustment:
    own, size, goodness = saved.part("adjustment"), len(basis.columns) - 1, saved.goodness()
    moments = _decode_moments(own.part("moments"), basis) if "moments" in own.values else None
    method, settings = own.get("method", str), own.get("settings", dict)
    for name, value in settings.items():
        checked(value, _SETTINGS[name])
    adjustment = Adjustment(
        method, settings, own.array("covariance", 2, size, size), moments, goodness.rss, goodness.residual_sd
    )
    adjustment.description().text()  # fails if the method is unknown, or lacks a setting
    return adjustment
