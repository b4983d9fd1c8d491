"""A fitted curve as the fields of a file: its equation, its parameters and the factor of their covariance."""

from typing import Any

import numpy as np

from kaiki.errors import UsageError
from kaiki.formula.expression import names
from kaiki.models.curves.catalogue import BUILT_INS
from kaiki.models.curves.curve import Curve, check_size, equation_model
from kaiki.models.curves.fit import CurveFit, Solution
from kaiki.models.saving import Fields, checked, read_tree


def encode_curve(fit: CurveFit) -> dict[str, Any]:
    curve = fit.curve
    if curve.right is None:
        raise UsageError("curves.function_not_savable")
    return {
        "model": curve.built_in or "",
        "left": str(curve.left),
        "right": str(curve.right),
        "y": curve.y,
        "variables": list(curve.variables.items()),
        "parameters": curve.parameters,
        "fixed": curve.fixed,
        "solution": fit.solution,
        "ranges": [fit.ranges[column] for column in curve.variables.values()],
    }


def decode_curve(saved: Fields) -> CurveFit:
    curve, solved = _decode_equation(saved), saved.part("solution")
    count = len(curve.model.parameters)
    solution = Solution(
        solved.array("point", count), solved.array("factor", count, -1), solved.listed("undetermined", str)
    )
    if not np.isfinite(solution.point).all():
        raise ValueError("point")
    limits = saved.array("ranges", len(curve.variables), 2).tolist()
    ranges = {column: (low, high) for column, (low, high) in zip(curve.variables.values(), limits)}
    return CurveFit(curve, solution, saved.goodness(), saved.weighting(), saved.level(), ranges, saved.axes(), [])


def _decode_equation(saved: Fields) -> Curve:
    variables = {checked(name, str): checked(column, str) for name, column in saved.get("variables", list)}
    parameters, built_in = tuple(saved.listed("parameters", str)), saved.get("model", str)
    fixed = {name: checked(value, float) for name, value in saved.get("fixed", dict).items()}
    left = read_tree(saved.get("left", str), [saved.get("y", str)])
    right = check_size(read_tree(saved.get("right", str), [*variables, *parameters]))
    known = {*variables, *parameters}
    if not variables or len(known) != len(variables) + len(parameters) or not known >= {*names(right), *fixed}:
        raise ValueError("names")
    if len(names(left)) != 1 or (built_in and str(right) != BUILT_INS[built_in].equation):
        raise ValueError("model")
    model = equation_model(right, tuple(variables), parameters, tuple(fixed.items()))
    return Curve(left, right, variables, parameters, fixed, model, built_in or None)
