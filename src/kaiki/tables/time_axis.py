"""Dates as numbers: so many units since an origin."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.double_double import add, divide
from kaiki.numeric.numbers import Numbers
from kaiki.tables.dates import Moment, date_text, is_date, read_date, zone_of
from kaiki.tables.options import SECONDS_IN
from kaiki.tables.spelling import read_number


class TimeAxis(NamedTuple):
    origin: Moment
    unit: str = "days"
    order: str | None = None
    """The order of day, month and year in the column, where its spelling needed one."""
    zone: int = 0
    """If the column's times name a zone, they are held in UTC, and shown this many minutes ahead of it."""

    def numbers(self, dates: NDArray[Any]) -> Numbers:
        """The exact places of an array of datetime64 or timedelta64 on the axis."""
        unit = np.timedelta64(SECONDS_IN[self.unit], "s")
        elapsed = dates + np.timedelta64(0, "s") - self.origin
        blank = np.isnat(elapsed)
        ticks = int(unit.astype(elapsed.dtype).astype(np.int64))
        whole, rest = np.divmod(np.where(blank, 0, elapsed.view(np.int64)), ticks)
        high: Any = np.where(blank, np.nan, whole)
        if not rest.any():
            return Numbers(high, precision=0.0)
        part, part_low = Numbers(rest).exact()
        fraction = divide((part, 0.0 if part_low is None else part_low), (float(ticks), 0.0))
        return Numbers(*add((high, 0.0), fraction), precision=0.0)

    def number(self, value: Any) -> float:
        """The place of one date, given as text or as an object. A number is its own place."""
        if not is_date(value):
            if isinstance(value, Real):
                return float(value)
            if isinstance(value, str) and (number := read_number(value, ".")):
                return float(number)
        return float(self.numbers(np.array([self.moment(value)])).values[0])

    def moment(self, value: Any) -> Moment:
        """One date that the user gave. Without a zone, it is in the column's."""
        moment = read_date(value, self.order)
        if moment is None or np.isnat(moment) or moment.dtype.kind != self.origin.dtype.kind:
            raise DataError("tables.not_a_date", value=str(value), example=self.text(0))
        shift: Any = np.timedelta64(self.zone if zone_of(value) is None else 0, "m")
        return moment - shift

    def dates(self, numbers: Any) -> NDArray[Any]:
        """The inverse of `numbers`, to the microsecond, on the column's own clock."""
        with np.errstate(over="ignore"):
            ticks = np.round(np.asarray(numbers, float) * SECONDS_IN[self.unit] * 1e6)
        elapsed = np.where(np.abs(ticks) < 2.0**62, ticks, np.nan).astype("m8[us]")
        return self.origin.astype(self.origin.dtype.kind + "8[us]") + np.timedelta64(self.zone, "m") + elapsed

    def text(self, number: float) -> str:
        """The date at a place, in ISO form."""
        moment = self.dates([number])[0]
        return str(number) if np.isnat(moment) else date_text(moment)

    def message(self, column: str) -> Message:
        hours, minutes = divmod(abs(self.zone), 60)
        zone = f" (UTC{'+' if self.zone > 0 else '-'}{hours}:{minutes:02})" if self.zone else ""
        unit = Message(f"tables.unit_{self.unit}")
        return Message("tables.time_axis", column=column, unit=unit, origin=self.text(0) + zone)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"origin": date_text(self.origin)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "TimeAxis":
        """Raises KeyError, TypeError or ValueError if it is not what `to_dict` gives."""
        text = saved["origin"]
        origin = np.datetime64(text) if "-" in text[1:] else read_date(text.lstrip("-"))
        if origin is None or saved["unit"] not in SECONDS_IN:
            raise ValueError(saved)
        if isinstance(origin, np.timedelta64) and text[0] == "-":
            origin = -origin
        return cls(origin, saved["unit"], saved.get("order"), int(saved.get("zone", 0)))
