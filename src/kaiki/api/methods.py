"""Turns the options for errors, outliers and errors in x into the passes that follow the ordinary fit."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

from kaiki.errors import UsageError
from kaiki.formula.expression import names
from kaiki.models.both_errors import fit_deming, fit_york
from kaiki.models.linear import LinearFit, fit_linear
from kaiki.models.linear_model import LinearModel
from kaiki.models.passes import Complete
from kaiki.models.sandwich import autocorrelated, clustered, unequal_variances
from kaiki.models.weights import column_or_expression
from kaiki.numeric.numbers import finite
from kaiki.tables import Table

if TYPE_CHECKING:
    from kaiki.api.linear import Options

_ERRORS = ("classical", "hc0", "hc1", "hc2", "hc3", "cluster", "hac")


class Method(NamedTuple):
    adjust: Callable[[LinearFit], LinearFit]
    numbers: Sequence[str] = ()
    labels: Sequence[str] = ()
    """The columns that it reads beside the model's."""

    def fit(self, model: LinearModel, table: Table) -> LinearFit:
        if self.numbers or self.labels:
            table = Complete(table, names(model.design.variables[-1])[0], self.numbers, self.labels)
        return self.adjust(fit_linear(model, table))


def choose_method(options: "Options", model: LinearModel, table: Table, roles: Mapping[str, Any]) -> Method:
    errors = [name for name in ("se", "cluster", "lags") if getattr(options, name) is not None][:1]
    others = [name for name in ("sigma_x", "deming") if getattr(options, name) is not None]
    chosen = [f"--{name.replace('_', '-')}" for name in errors + ["robust"] * (options.robust is not False) + others]
    if len(chosen) > 1:
        raise UsageError("common.conflict", first=chosen[0], second=chosen[1])
    if others and not model.design.is_line:
        raise UsageError("methods.needs_line", option=chosen[0])
    if options.sigma_x is not None:
        return _york(model, table, roles["sigma_x"])
    if model.weighting.kind == "sigma":
        raise UsageError("methods.not_with_sigma", option=chosen[0])
    if errors:
        return _errors(options, model, table, roles.get("cluster"))
    return _deming(options.deming) if others else _resistant(options.robust)


def _errors(options: "Options", model: LinearModel, table: Table, cluster: Any) -> Method:
    lags = options.lags
    kind = str(options.se).lower() if options.se is not None else "hac" if cluster is None else "cluster"
    if kind not in _ERRORS:
        raise UsageError("common.bad_choice", option="se", value=str(options.se), choices=_ERRORS)
    for option, value, needed in (("--cluster", cluster, "cluster"), ("--lags", lags, "hac")):
        if value is not None and kind != needed:
            raise UsageError("common.conflict", first=f"--se {kind}", second=option)
    if kind == "cluster":
        if cluster is None:
            raise UsageError("common.needs", option="--se cluster", other="--cluster")
        column = table.find(cluster)
        return Method(lambda fit: clustered(fit, column), labels=[column])
    if kind != "hac":
        return Method(lambda fit: unequal_variances(fit, kind))
    if model.weighting.kind == "counts":
        raise UsageError("methods.counts_have_no_order")
    if lags is not None and not (isinstance(lags, Integral) and int(lags) >= 0):
        raise UsageError("methods.bad_lags", value=str(lags))
    return Method(lambda fit: autocorrelated(fit, None if lags is None else int(lags)))


def _resistant(choice: Any) -> Method:
    from kaiki.models.resistant import PSI, fit_resistant

    name = "huber" if choice is True else str(choice).lower()
    if name not in PSI:
        raise UsageError("common.bad_choice", option="robust", value=str(choice), choices=list(PSI))
    return Method(lambda fit: fit_resistant(fit, name))


def _york(model: LinearModel, table: Table, sigma_x: Any) -> Method:
    if model.weighting.kind != "sigma":
        raise UsageError("methods.york_needs_sigma")
    tree = column_or_expression(sigma_x, table, {"x": model.design.predictors[0]})
    return Method(lambda fit: fit_york(fit, tree), names(tree))


def _deming(ratio: Any) -> Method:
    if not finite(ratio) > 0:
        raise UsageError("linear.bad_new_weight", option="--deming")
    return Method(lambda fit: fit_deming(fit, float(ratio)))
