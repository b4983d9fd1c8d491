"""F tests on the coefficients of a linear fit. Each is Wald's, so it follows the fit's kind of standard error.

With classical errors that is exactly the F test that compares residual sums of squares. None needs a pass.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import UsageError
from kaiki.formula.design import Coefficient, Design
from kaiki.formula.expression import arithmetic, evaluate, names
from kaiki.formula.syntax import Node, parse, quote
from kaiki.models.inference import ratio
from kaiki.models.linear import LinearFit, residual_unit
from kaiki.numeric.distributions import f_p_value
from kaiki.numeric.double_double import add
from kaiki.numeric.lanes import Floats
from kaiki.numeric.matrices import exactly, product, sandwich, symmetric, wald_shares

_ANOVA_KINDS = dict.fromkeys(("sequential", "true", "type1", "1", "i"), "sequential")
_ANOVA_KINDS |= dict.fromkeys(("type2", "2", "ii"), "type2")
_CLASSICAL_ERROR, _ADJUSTED_ERROR = 2.0**-100, 2.0**-84  # of a covariance's entries


class FTest(NamedTuple):
    name: str
    """The term, the hypothesis or the smaller model."""
    df: int
    df_residual: float
    ss: float
    """How much the residual sum of squares would rise. Only classical errors test by it."""
    f: float
    p: float


def wald_test(fit: LinearFit, places: Any, name: str = "", given: Any = ()) -> FTest:
    """Whether the coefficients at these places of the layout are 0, in the model without those `given`."""
    order = np.array([*given, *places], np.int64)
    return _test(fit, name, _shares(fit, order, [given, order])[len(given) :])


def anova_kind(given: Any) -> str:
    kind = _ANOVA_KINDS.get(str(given).lower())
    if kind is None:
        raise UsageError("common.bad_choice", option="anova", value=str(given), choices=["sequential", "type2"])
    return kind


def anova(fit: LinearFit, kind: Any) -> list[FTest]:
    """Each term after those before it or, in type II, after all that don't contain it."""
    places: dict[str, list[int]] = {}
    parts: dict[str, set[str | int]] = {}
    for place, (_, _, piece) in enumerate(fit.layout[1:], 1):
        places.setdefault(piece.term, []).extend([place] if fit.solution.variances[place] else [])
        parts.setdefault(piece.term, set()).update(piece.parts)
    if anova_kind(kind) == "type2":
        return [
            wald_test(fit, own, term, [p for other in places if parts[other] > parts[term] for p in places[other]])
            for term, own in places.items()
        ]
    backwards = np.array([place for own in places.values() for place in own][::-1], np.int64)
    ends = np.cumsum([len(own) for own in places.values()])
    shares = _shares(fit, backwards, [backwards[: len(backwards) - end] for end in ends])[::-1]
    return [_test(fit, term, own) for term, own in zip(places, np.split(shares, ends))]


def compare(fit: LinearFit, other: Any) -> FTest:
    """`other` is a fit of the same rows, smaller or larger, or else the formula of a smaller model."""
    if not isinstance(other, LinearFit):
        from kaiki.formula.terms import formula_design

        return _nested_test(fit, formula_design(other, fit.rows_again()), other)
    if fit.weighting != other.weighting or not np.allclose(_totals(fit), _totals(other), rtol=1e-13, atol=0):
        raise UsageError("methods.other_rows", n=fit.n, other=other.n)
    small, large = sorted((fit, other), key=lambda each: each.rank)
    terms = " + ".join(dict.fromkeys(piece.term for piece in small.design.pieces)) or "1"
    return _nested_test(large, small.design, f"{small.response} ~ {terms}" + " - 1" * small.first)


def _totals(fit: LinearFit) -> list[float]:
    """What any two fits of the same rows share."""
    moments = fit.ordinary.solution.moments
    y_range, y_mean = moments.ranges[:, moments.basis.variables - 1], moments.mean(len(fit.layout))
    return [fit.n, float(moments.weight()), float(y_mean), *y_range]


def _nested_test(fit: LinearFit, design: Design, name: str) -> FTest:
    """Whether the fit is better than a design with only some of its terms, on the same rows."""
    if design.variables[-1] != fit.design.variables[-1] or not set(design.categories) <= set(fit.levels):
        raise UsageError("methods.not_nested", name=name)
    layout = design.coefficients([fit.levels[category] for category in design.categories])
    kept = {_identity(design, each) for each in layout[not design.intercept :]}
    own = {_identity(fit.design, each): place for place, each in enumerate(fit.layout) if place >= fit.first}
    dropped = [place for key, place in own.items() if key not in kept and fit.solution.variances[place]]
    if not dropped or not kept <= own.keys():
        raise UsageError("methods.not_nested", name=name)
    return wald_test(fit, dropped, name)


def linear_test(fit: LinearFit, text: str) -> FTest:
    """Of equations in the coefficients' names, such as "a = 2*b, c = 0", all at once."""
    tree = parse(_in_formula_syntax(text, fit.names), fit.names)
    rows = np.array([_restriction(fit, equation) for equation in _equations(tree)])
    exponents = fit.solution.moments.column_exponents()
    shifts = exponents[-1] - exponents[:-1]
    # Each equation goes into scaled units, and is sized so that its squares can't overflow.
    sizes = np.where(rows[:, :-1], np.frexp(rows[:, :-1])[1] + shifts, -np.inf).max(axis=1).astype(int)
    with np.errstate(over="ignore"):
        weights, constants = (
            exactly(np.ldexp(rows[:, :-1], shifts - sizes[:, None])),
            np.ldexp(rows[:, -1], -sizes),
        )
    plain = fit.errors.plain
    values = add(tuple(product(weights, plain[:, :-1, -1:])[..., 0]), (constants.clip(-1e300, 1e300), 0.0))
    covariance = sandwich(weights, -plain[:, :-1, :-1])
    if np.linalg.matrix_rank(rows[:, :-1] / abs(rows[:, :-1]).max(axis=1, keepdims=True)) < len(rows):
        raise UsageError("methods.dependent_hypotheses", text=text)
    return _test(fit, text, wald_shares(covariance, np.array(values), _ADJUSTED_ERROR))


def _shares(fit: LinearFit, order: Any, tested: Sequence[Any]) -> Floats:
    """The shifted coefficients hold more digits, and serve if no tested set has a term without its higher ones."""
    lower, higher, _ = fit.solution.moments.basis.steps.T
    shifted = all(np.isin(higher[np.isin(lower, each)], each).all() for each in tested) and 0 not in order
    matrix = symmetric(fit.errors.swept) if shifted else fit.errors.plain
    error = _ADJUSTED_ERROR if fit.method else _CLASSICAL_ERROR
    return wald_shares(-matrix[:, order[:, None], order], matrix[:, -1, order], error)


def _test(fit: LinearFit, name: str, shares: Floats) -> FTest:
    count, total, unit = len(shares), float(shares.sum()), residual_unit(fit.solution.moments)
    f = ratio(ratio(total, count), fit.scaled_scatter * fit.scaled_scatter)
    if fit.method and fit.df < min(count, fit.n - fit.rank):  # fewer clusters than restrictions
        f = math.nan
    return FTest(name, count, fit.df, math.nan if fit.method else total * unit * unit, f, f_p_value(f, count, fit.df))


def _identity(design: Design, coefficient: Coefficient) -> tuple[Any, ...]:
    """The same for a column in any design, however its formula orders the parts."""
    factors, cell = coefficient.column
    powers = Counter(design.variables[variable] for variable in factors)
    return frozenset(powers.items()), frozenset((design.categories[k], level) for k, level in cell)


def _in_formula_syntax(text: Any, known: Sequence[str]) -> Any:
    """Puts backticks around names such as g[b], and `&` for the commas between equations."""
    if not isinstance(text, str):
        return text
    odd = sorted((name for name in known if name in text and re.search(r"[\[,]", name)), key=len, reverse=True)
    pattern = "|".join(["`[^`]*`", *(rf"(?<!\w){re.escape(name)}" for name in odd), "[,;、]"])
    return re.sub(pattern, lambda m: m[0] if m[0][0] == "`" else quote(m[0]) if m[0] in odd else "&", text)


def _equations(tree: Node) -> list[Node]:
    return [each for part in tree.args for each in _equations(part)] if tree.op == "and" else [tree]


def _restriction(fit: LinearFit, equation: Node) -> Floats:
    """A weight for each place of the layout, then a constant. Their sum is 0 if the equation holds."""
    places = {name: place for place, name in enumerate(fit.names, fit.first)}
    constant = np.eye(1, len(fit.layout) + 1, len(fit.layout))[0]

    def linear(node: Node) -> Floats:
        name = node.text if node.op == "name" else str(node)
        if (place := places.get(name, places.get(name.capitalize()) if name == "intercept" else None)) is not None:
            if not fit.solution.variances[place]:
                raise UsageError("methods.redundant_in_hypothesis", name=name)
            return np.eye(1, len(constant), place)[0]
        if not names(node):
            return constant * evaluate(arithmetic(node), {})
        if node.op not in ("+", "neg", "*", "/"):
            raise UsageError("methods.not_a_coefficient", name=name, names=fit.names)
        sides = [linear(argument) for argument in node.args]
        if node.op in ("+", "neg"):
            return np.sum(sides, axis=0) * (-1 if node.op == "neg" else 1)
        if not sides[1][:-1].any():
            return sides[0] * sides[1][-1] if node.op == "*" else sides[0] / sides[1][-1]
        if node.op == "/" or sides[0][:-1].any():
            raise node.place.error("methods.not_linear")
        return sides[1] * sides[0][-1]

    with np.errstate(all="ignore"):
        is_equation = equation.op in ("=", "==")
        row = linear(equation.args[0]) - linear(equation.args[1]) if is_equation else linear(equation)
    if not (np.isfinite(row).all() and row[:-1].any()):
        raise equation.place.error("methods.not_linear")
    return row
