"""Dates as numbers: so many units since an origin."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.double_double import add, divide
from kaiki.numeric.numbers import Numbers
from kaiki.tables.dates import Moment, date_text, possible_orders, read_date
from kaiki.tables.options import SECONDS_IN

_UNITS = {
    "seconds": "tables.seconds",
    "minutes": "tables.minutes",
    "hours": "tables.hours",
    "days": "tables.days",
    "weeks": "tables.weeks",
    "months": "tables.months",
    "years": "tables.years",
}


class TimeAxis(NamedTuple):
    origin: Moment
    unit: str = "days"
    order: str | None = None
    """The order of day, month and year in the column, where its spelling needed one."""

    def numbers(self, dates: NDArray[Any]) -> Numbers:
        """The exact places of an array of datetime64 or timedelta64 on the axis."""
        unit = np.timedelta64(SECONDS_IN[self.unit], "s")
        elapsed = dates + np.timedelta64(0, "s") - self.origin
        blank = np.isnat(elapsed)
        ticks = int(unit.astype(elapsed.dtype).astype(np.int64))
        whole, rest = np.divmod(np.where(blank, 0, elapsed.view(np.int64)), ticks)
        high, low = np.where(blank, np.nan, whole), None
        if rest.any():
            part, part_low = Numbers(rest).exact()
            fraction = divide((part, 0.0 if part_low is None else part_low), (float(ticks), 0.0))
            high, low = add((high, 0.0), fraction)
        return Numbers(high, low, precision=0.0)  # type: ignore[arg-type]

    def number(self, value: Any) -> float:
        """The place of one date, given as text or as an object. A number is its own place."""
        try:
            return float(value) if isinstance(value, str | float | int) else self._place(value)
        except ValueError:
            return self._place(value)

    def _place(self, value: Any) -> float:
        if isinstance(value, np.integer | np.floating) and not isinstance(value, np.timedelta64):
            return float(value)
        moment = read_moment(value, self.order, self.origin)
        return float(self.numbers(np.array([moment])).values[0])

    def dates(self, numbers: Any) -> NDArray[Any]:
        """The inverse of `numbers`, to the microsecond."""
        ticks = np.round(np.asarray(numbers, float) * SECONDS_IN[self.unit] * 1e6)
        elapsed = np.where(np.abs(ticks) < 2.0**62, ticks, np.nan).astype("m8[us]")
        return self.origin.astype(self.origin.dtype.kind + "8[us]") + elapsed

    def text(self, number: float) -> str:
        """The date at a place, in ISO form."""
        moment = self.dates([number])[0]
        return str(number) if np.isnat(moment) else date_text(moment)

    def message(self, column: str) -> Message:
        unit = Message(_UNITS[self.unit])
        return Message("tables.time_axis", column=column, unit=unit, origin=date_text(self.origin))

    def to_dict(self) -> dict[str, Any]:
        return {"origin": date_text(self.origin), "unit": self.unit, "order": self.order}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "TimeAxis":
        origin, unit = saved["origin"], saved["unit"]
        if unit not in SECONDS_IN:
            raise ValueError(unit)
        moment = np.datetime64(origin) if "-" in origin[1:] else read_moment(origin)
        return cls(moment, unit, saved.get("order"))


def read_moment(value: Any, order: str | None = None, like: "Moment | None" = None) -> Moment:
    """One date that the user gave, which must be of the same sort as `like`."""
    orders = [order] if order else possible_orders([value])[0]
    moment = read_date(value, orders[0]) if len(orders) == 1 else None
    if moment is None or (like is not None and moment.dtype.kind != like.dtype.kind):
        example = "2024-01-31" if like is None else date_text(like)
        raise DataError("tables.not_a_date", value=str(value), example=example)
    return moment
