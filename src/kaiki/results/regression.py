"""What the results of linear fits, trendlines and curves share."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from kaiki.errors import UsageError
from kaiki.messages import Message
from kaiki.models.inference import Estimate, Prediction, Regression
from kaiki.models.points import read_points
from kaiki.numeric.distributions import chi_square_p_value
from kaiki.numeric.lanes import Floats
from kaiki.render.formats import FilePath, checked_path
from kaiki.report.document import Document, Notice
from kaiki.report.estimates import inversions_section, predictions_section
from kaiki.report.strict_json import strict
from kaiki.results.base import Result

if TYPE_CHECKING:
    from kaiki.models.inversion import Inversion
    from kaiki.models.saving import Fields

R = TypeVar("R", bound=Regression)
DATE_KEYS = ("date", "date_low", "date_high")


class Questions(NamedTuple):
    """What the user asked of the fit, which its summary and its JSON answer."""

    predict: Any = None
    new_weight: float | None = None
    new_sigma: float | None = None
    invert: Any = None
    replicates: int | None = None

    @classmethod
    def take(cls, options: dict[str, Any]) -> "Questions":
        """Removes them from the keyword options of a public function."""
        return cls(*(options.pop(name, None) for name in cls._fields)).checked()

    def checked(self) -> "Questions":
        if self.invert is None and self.replicates is not None:
            raise UsageError("common.needs", option="--replicates", other="--invert")
        for option, value in (("--new-weight", self.new_weight), ("--new-sigma", self.new_sigma)):
            if value is not None and self.predict is None and self.invert is None:
                raise UsageError("common.needs", option=option, other="--predict / --invert")
        return self


NO_QUESTIONS = Questions()


class RegressionResult(Result, Generic[R]):
    saved_as: ClassVar[str] = ""
    """The `kind` of its files, under which api/load.py lists the class."""

    def __init__(self, record: R, questions: Questions = NO_QUESTIONS) -> None:
        self.record = record
        self.questions = questions

    @abstractmethod
    def model_document(self) -> Document:
        """The summary of the fit itself, which the answers and the notices follow."""

    @property
    def names(self) -> list[str]:
        return list(self.record.names)

    @property
    def coefficients(self) -> Floats:
        """In the order of `names`, and NaN for a redundant term."""
        return self.record.coefficients

    @property
    def std_errors(self) -> Floats:
        return self.record.std_errors

    @property
    def terms(self) -> list[Estimate]:
        """Each coefficient with its standard error, t, p and interval."""
        return self.record.terms()

    @property
    def n(self) -> int:
        return self.record.goodness.n

    @property
    def df_residual(self) -> int:
        return self.record.goodness.df_residual

    @property
    def rss(self) -> float:
        return self.record.goodness.rss

    @property
    def residual_sd(self) -> float:
        return self.record.goodness.residual_sd

    @property
    def r_squared(self) -> float:
        return self.record.goodness.r_squared

    @property
    def adjusted_r_squared(self) -> float:
        return self.record.goodness.adjusted_r_squared

    @property
    def notices(self) -> list[Message]:
        """Each has a stable `.code`, and reads as a sentence."""
        notices = [*self.record.notices, *self.findings(), *self._predictions[1], *self._inversions[1]]
        return [notice for place, notice in enumerate(notices) if notice not in notices[:place]]

    @property
    def asked(self) -> bool:
        """Whether there are answers to show."""
        return self.questions.predict is not None or self.questions.invert is not None

    def findings(self) -> list[Message]:
        """What a look at the residuals adds to the notices."""
        return []

    def predict(
        self,
        at: Any = None,
        *,
        intervals: bool = False,
        level: float | None = None,
        new_weight: Any = None,
        new_sigma: Any = None,
    ) -> Any:
        """The fitted values at a point, a vector, an n×p array, a dict or a frame; by default, at the data.

        With `intervals`, a Prediction: `fit`, `ci_low`, `ci_high` (for the mean), `pi_low` and `pi_high` (for a
        new observation). After a weighted fit, the last two need the weights' expression or a `new_` argument.
        """
        table, single = read_points(self.record, self.record.unchanged_rows() if at is None else at)
        batch = self.record.all_points(table)
        if intervals or level is not None or new_weight is not None or new_sigma is not None:
            prediction = self.record.predict(batch, level, new_weight, new_sigma)
            return Prediction(*(float(column[0]) for column in prediction)) if single else prediction
        fitted, _ = self.record.mean_at(batch, errors=False)
        return float(fitted[0]) if single else fitted

    def invert(
        self,
        y: Any,
        *,
        replicates: int | None = None,
        level: float | None = None,
        new_weight: float | None = None,
        new_sigma: float | None = None,
    ) -> Any:
        """The x that gives y, as an Inversion with `x`, `low` and `high`; for several values of y, a list.

        Each y is the mean of `replicates` measurements, or else a list of them: `invert([[3.0, 3.1, 2.9]])`.
        """
        from kaiki.models.inversion import invert, read_readings

        readings, single = read_readings(y, replicates)
        inversions = invert(self.record, readings, level, new_weight, new_sigma)
        return inversions[0] if single else inversions

    def save(self, path: FilePath) -> None:
        """Writes the model, without its data, as JSON that `kaiki.load` and `kaiki predict` read."""
        from kaiki.models.saving import shared_entries, write_model

        path, entries = checked_path(path), strict(self.encode())
        write_model(path, self.saved_as, strict(shared_entries(self.record)) | entries, self.input_paths())

    def encode(self) -> dict[str, Any]:
        """What the file needs beside `saving.shared_entries`. Arrays and records may stay as they are."""
        raise UsageError("saving.not_savable")

    @classmethod
    def decode(cls, saved: "Fields") -> Self:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        record = self.record
        predictions = [{"at": at_entry(at), **prediction._asdict()} for at, prediction in self._predictions[0]]
        entries = {**record.goodness._asdict(), **self.own_entries()}
        if record.weighting.kind == "sigma":
            entries |= {
                "chi_square": self.rss,
                "chi_square_p": chi_square_p_value(self.rss, self.df_residual),
            }
        entries |= {"level": record.level, "terms": self.terms, "predictions": predictions}
        inversions = [each._asdict() | self._dates(each) for each in self._inversions[0]]
        return strict(entries | {"inversions": inversions, "notices": self.notices})

    def own_entries(self) -> dict[str, Any]:
        """What this kind of fit adds to the JSON."""
        return {}

    def answers_document(self) -> Document:
        return [
            *predictions_section(self.record, self._predictions[0]),
            *inversions_section(self.record, self._inversions[0]),
        ]

    def summary_document(self) -> Document:
        return [*self.model_document(), *self.answers_document(), *map(Notice, self.notices)]

    def input_paths(self) -> Sequence[str]:
        return self.record.table.paths if self.record.table else ()

    @cached_property
    def _predictions(self) -> tuple[list[tuple[dict[str, Any], Prediction]], list[Message]]:
        """The points asked for with their predictions, and what must be said about them."""
        asked, record = self.questions, self.record
        if asked.predict is None:
            return [], []
        batch = record.all_points(read_points(record, asked.predict)[0])
        if not all(np.isfinite(batch.numbers[name].values).any() for name in record.predictors):
            raise UsageError("linear.not_a_point", names=list(record.predictors))
        prediction = record.predict(batch, None, asked.new_weight, asked.new_sigma)
        points = [
            (record.point(batch, row), Prediction(*values))
            for row, values in enumerate(np.transpose(prediction).tolist())
        ]
        notices = []
        if outside := [_written(points[row][0]) for row in np.flatnonzero(record.outside(batch))]:
            notices.append(Message("linear.extrapolation", points=outside))
        if (np.isnan(prediction.pi_low) & ~np.isnan(prediction.ci_low)).any():
            notices.append(record.weighting.unknown())
        return points, notices

    @cached_property
    def _inversions(self) -> tuple[list["Inversion"], list[Message]]:
        asked, record = self.questions, self.record
        if asked.invert is None:
            return [], []
        from kaiki.models.inversion import inversion_notices

        found = self.invert(
            asked.invert, replicates=asked.replicates, new_weight=asked.new_weight, new_sigma=asked.new_sigma
        )
        inversions = found if isinstance(found, list) else [found]
        unweighed = record.df > 0 and any(np.isnan(each.low) and not np.isnan(each.x) for each in inversions)
        return inversions, inversion_notices(inversions) + [record.weighting.unknown()] * bool(unweighed)

    def _dates(self, inversion: "Inversion") -> dict[str, Any]:
        """On a time axis, the same places as dates."""
        places = (inversion.x, inversion.low, inversion.high) if self.record.axes else ()
        return dict(zip(DATE_KEYS, map(self.record.estimated_date, places)))


def at_entry(point: dict[str, Any]) -> Any:
    """A point in JSON: its one value, or else each by name."""
    return next(iter(point.values())) if len(point) == 1 else point


def _written(point: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} = {value:.15g}" if isinstance(value, float) else f"{name} = {value}" for name, value in point.items()
    )
