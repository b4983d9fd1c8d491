"""From what is chosen on the page to the columns and the call that it means."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kaiki.errors import KaikiError, UsageError
from kaiki.formula.syntax import Node, parse, quote, walk
from kaiki.models.curves.curve import read_equation
from kaiki.models.geometry.columns import choose_columns
from kaiki.models.geometry.shapes import SHAPES
from kaiki.tables import Table
from kaiki.tables.choose import choose_xy, numeric_columns
from kaiki.web.recipe import Recipe
from kaiki.web.request import Model

_MOST_BY_DEFAULT = 12


class Choice(NamedTuple):
    """The columns that the page's controls show. What the user has not chosen has a default."""

    x: str | None
    y: str | None
    predictors: list[str]
    columns: list[str]
    by: str | None

    @classmethod
    def of(cls, model: Model, table: Table) -> "Choice":
        def named(positions: Sequence[int | None]) -> list[str]:
            return [table.names[at] for at in positions if at is not None and at < len(table.names)]

        by = named([model.by])
        numeric = numeric_columns(table, [*by, model.weight or ""] if model.weighting else by)
        order, xs = _default_order(model, table, numeric), named([model.x])
        ys = named([model.y]) or [name for name in order if name not in xs][-1:]
        others = [name for name in order if name not in ys]
        predictors = others[:_MOST_BY_DEFAULT] if model.predictors is None else named(model.predictors)
        return cls(
            x=next(iter(xs or others), None),
            y=next(iter(ys), None),
            predictors=[name for name in predictors if name not in ys],
            columns=_default_columns(model, table, numeric) if model.columns is None else named(model.columns),
            by=next(iter(by), None),
        )

    def positions(self, table: Table) -> dict[str, Any]:
        place = {name: position for position, name in enumerate(table.names)}.get
        return {
            role: list(map(place, names)) if isinstance(names, list) else place(names)
            for role, names in self._asdict().items()
        }

    def example_formula(self) -> str:
        return f"{quote(self.y or 'y')} ~ {' + '.join(map(quote, self.predictors[:3] or ['x']))}"


def _default_order(model: Model, table: Table, numeric: list[str]) -> list[str]:
    """The predictors and then y. Where the command would ask which columns to use, the page shows a guess."""
    if len(numeric) == 2:
        xs, y = choose_xy(table, taken=[name for name in table.names if name not in numeric])
        return [*xs, y]
    if model.kind in ("several", "formula"):
        return numeric
    return ["x", "y"] if {"x", "y"} <= set(numeric) else numeric[:2]


def _default_columns(model: Model, table: Table, numeric: list[str]) -> list[str]:
    numbers = [name for name in numeric if table.kind(name) == "number"]
    if model.kind != "shape":
        return numbers[:_MOST_BY_DEFAULT]
    dimensions = [dimension for name, dimension in SHAPES if name == model.shape]
    if not dimensions:  # the fit will say that there is no such shape
        return numbers
    try:
        return choose_columns(table, model.shape, None, [n for n in table.names if n not in numbers])[0]
    except KaikiError:
        return numbers[: dimensions[0]]


def recipe_for(model: Model, choice: Choice, table: Table) -> Recipe:
    recipe = _bare_recipe(model, choice, table)
    if model.weighting and (model.kind != "describe" or model.weighting == "counts"):
        if not model.weight:
            raise UsageError("web.needs_weights")
        recipe = recipe.adding(**{model.weighting: model.weight})
    elif model.weighting:
        raise UsageError("web.counts_only")
    if model.robust and recipe.function in ("fit", "fit_formula", "geometry.fit_shape"):
        recipe = recipe.adding(robust=True)
    if choice.by is not None:
        recipe = _grouped(recipe).adding(by=choice.by)
    return recipe if model.kind == "describe" else recipe.adding(level=model.level)


def _grouped(recipe: Recipe) -> Recipe:
    """Linear fits and shapes have functions of their own for groups, and the first takes only a formula."""
    options = dict(recipe.options)
    if recipe.function == "fit":
        x, y, degree = options.pop("x"), options.pop("y"), options.pop("degree", None)
        terms = f"poly({quote(x)}, {degree})" if degree else " + ".join(map(quote, _listed(x)))
        formula = f"{quote(y)} ~ {terms}" + ("" if options.pop("intercept", True) else " - 1")
        return Recipe("fit_groups", options, formula)
    function = {"fit_formula": "fit_groups", "geometry.fit_shape": "geometry.fit_groups"}
    return recipe._replace(function=function.get(recipe.function, recipe.function))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _bare_recipe(model: Model, choice: Choice, table: Table) -> Recipe:
    match model.kind:
        case "describe" | "shape" if not choice.columns:
            raise UsageError("web.needs_columns")
        case "describe":
            return Recipe("describe", {"columns": choice.columns})
        case "shape":
            # The command separates columns by commas, so a name with one goes by its position.
            columns = [table.names.index(name) + 1 if set(name) & set(",、，") else name for name in choice.columns]
            return Recipe("geometry.fit_shape", {"columns": columns}, model.shape).adding(method=model.method)
        case "formula":
            return Recipe("fit_formula", {}, model.formula.strip() or choice.example_formula())
    if choice.x is None or choice.y is None:
        raise UsageError("web.needs_two_columns")
    recipe = Recipe("fit", {"x": choice.x, "y": choice.y})
    match model.kind:
        case "trend":
            return Recipe("fit_trendline", {**recipe.options, "kind": model.trend}).adding(
                degree=model.degree if model.trend == "polynomial" else None
            )
        case "equation":
            return _equation_recipe(model.equation.strip(), choice, table)
        case "polynomial":
            recipe = recipe.adding(degree=model.degree)
        case "several" if not choice.predictors:
            raise UsageError("web.needs_columns")
        case "several":
            recipe = recipe.adding(x=choice.predictors)
    return recipe if model.intercept else recipe.adding(intercept=False)


def _equation_recipe(text: str, choice: Choice, table: Table) -> Recipe:
    """An equation that names its own columns takes the place of the chosen ones."""
    if not text:
        raise UsageError("web.needs_equation")
    written = read_equation(text, tuple(table.names))
    names_y = choice.y in written.names or any(name != "y" for name in _columns_in(written.left, table))
    x = choice.x if "x" in written.names else None
    return Recipe("fit_curve", {}, text).adding(x=x, y=None if names_y else choice.y)


def used_columns(recipe: Recipe, table: Table) -> list[str]:
    """Those in which a blank makes the fit skip the row."""
    used = []
    for role in ("x", "y", "columns", "weights", "sigma", "counts", "by"):
        used += [table.names[c - 1] if isinstance(c, int) else c for c in _listed(recipe.options.get(role))]
    if recipe.function in ("fit_formula", "fit_groups") and recipe.subject:
        used += _columns_in(parse(recipe.subject, table.names), table)
    elif recipe.function == "fit_curve" and recipe.subject:
        written = read_equation(recipe.subject, tuple(table.names))
        used += [*_columns_in(written.left, table), *written.names]
    return [name for name in table.names if name in used]


def _columns_in(tree: Node, table: Table) -> list[str]:
    nodes = list(walk(tree))
    if any(node.op == "." for node in nodes):
        return list(table.names)
    return [node.text for node in nodes if node.op == "name" and node.text in table.names]
