"""kaiki.fit_groups and kaiki.fit_rolling."""

from typing import Any

from kaiki.api.linear import Job, formula_job
from kaiki.errors import UsageError
from kaiki.models.grouping import key_columns, split
from kaiki.models.groups import fit_linear_groups
from kaiki.models.many import SAFE_DEGREE
from kaiki.models.rolling import fit_windows
from kaiki.results.fit_table import FitTable, RollingFits, SeparateFits, SummedFits


def fit_groups(formula: str, data: Any, by: Any, **options: Any) -> FitTable:
    """One fit for each value of `by`: a column, several, or a vector. The options are those of `fit`.

    A group that can't be fitted gets a status and NaNs, and never stops the rest.
    """
    return grouped(formula_job(formula, data, options, by))


def fit_rolling(formula: str, data: Any, window: int | str, *, by: Any = None, **options: Any) -> FitTable:
    """One fit for each row, over the `window` rows that end there, and NaN until there are that many.

    `window="expanding"` takes all the rows so far. With `by`, a window holds rows of one group only.
    """
    return rolling(formula_job(formula, data, options, by), window)


def grouped(job: Job) -> FitTable:
    by = key_columns(job.table, job.roles.get("by"))
    if job.options.beyond_sums() or job.model.design.degree > SAFE_DEGREE:
        return SeparateFits(split(job.table, by, *job.columns()), job.run)
    return SummedFits(fit_linear_groups(job.model, job.table, by))


def rolling(job: Job, window: int | str) -> FitTable:
    for option in job.options.beyond_sums():
        raise UsageError("groups.not_for_windows", option="--" + option.replace("_", "-"))
    by = key_columns(job.table, job.roles["by"]) if "by" in job.roles else []
    return RollingFits(*fit_windows(job.model, job.table, window, by), window)
