"""How people spell dates and times."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kaiki.tables.spelling import ERAS, plain

Moment: TypeAlias = "np.datetime64[Any] | np.timedelta64[Any]"
"""A date, or a time with no date."""

ORDERS = ("dmy", "mdy", "ymd")
_MOST_UNDECIDED = 10_000
_FEWEST_IN_DIARY = 10
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_ERA = f"(?P<era>{'|'.join(ERAS)}) ?"
_NAMED = rf"(?i:(?P<m>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\.?"
_IN_ANY_ORDER = r"(?P<a>\d\d?)(?P<s>[-/.]) ?(?P<b>\d\d?)(?P=s) ?(?P<c>\d{4}|\d\d?)"
_MONTH_AND_DAY = r" ?年(?: ?(?P<m>\d\d?) ?月(?: ?(?P<d>\d\d?) ?日)?)?"
_DAYS = (
    r"(?P<y>\d{4})(?P<s>[-/.]) ?(?P<m>\d\d?)(?P=s) ?(?P<d>\d\d?)",
    r"(?P<y>\d{4})[-/M](?P<m>\d\d?)",
    r"(?P<y>(?:1[89]|2[01])\d\d)(?P<m>\d\d)(?P<d>\d\d)?",
    _IN_ANY_ORDER,
    r"(?P<m>\d\d?)/(?P<y>\d{4})",
    r"(?P<y>\d{4})" + _MONTH_AND_DAY,
    _ERA + r"(?P<y>\d\d?|元)" + _MONTH_AND_DAY,
    _ERA + r"(?P<y>\d\d?|元)(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
    rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?{_NAMED}[-/, ]*(?P<y>\d{{4}}|\d\d)",
    rf"{_NAMED}(?:[- ](?P<d>\d\d?)(?:st|nd|rd|th)?,?)?[- ](?P<y>\d{{4}})",
    rf"{_NAMED}-(?P<y>\d\d)",  # how Excel shows a month
    rf"(?P<y>\d{{4}})[- ]{_NAMED}(?:[- ](?P<d>\d\d?))?",
    r"(?P<y>\d{4})[- ]?Q(?P<quarter>[1-4])",
    r"Q(?P<quarter>[1-4])[-/ ]?(?P<y>\d{4})",
)
_PACKED_CLOCK = r"^(\d{8})[T_ ]?([01]\d|2[0-3])(\d\d)(\d\d)?(?=Z?$)"
# Digits alone are a date only under a name that says so.
_PACKED_UNDER = {"date|datum|day|ymd|time|日": r"\d{8}(?:\d{4}|\d{6})?", "month|ym$|yyyymm$|年月$": r"\d{6}"}
_WEEKDAY = r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? | ?\(?[月火水木金土日](?:曜日?\)?|\))"
_ZONE = r"(?:Z|UTC|(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)"
_CLOCK = (
    r"(?P<early>午前|午後)? ?(?P<hour>\d{1,4})(?::(?=\d)|時)(?:(?P<minute>[0-5]?\d)分?"
    r"(?::?(?P<second>[0-5]?\d(?:[.,]\d{1,9})?)秒?)?)? ?(?P<late>[AaPp][Mm])?"
    rf" ?{_ZONE}?"
)


@cache
def _patterns() -> tuple[list[re.Pattern[str]], re.Pattern[str]]:
    days = [re.compile(day + r"(?:(?:[T_]|,? +|(?<=日))(?P<clock>.+))?", re.ASCII) for day in _DAYS]
    return days, re.compile(_CLOCK, re.ASCII)


def read_date(cell: Any, order: str | None = None) -> "Moment | None":
    """The date or time that a cell holds. Without an order, 01/02/2024 is none, but 13/02/2024 is one."""
    if type(cell) in (int, float) and 180_000 < cell < 1e14 and cell % 1 == 0:
        cell = str(int(cell))
    if isinstance(cell, str):
        orders = ORDERS if order is None and _needs_order(cell) else [order or ORDERS[0]]
        readings = {_reading(cell, order) for order in orders} - {None}
        return readings.pop() if len(readings) == 1 else None
    if isinstance(cell, datetime) and cell != cell:  # the NaT of pandas
        return None
    if isinstance(cell, datetime) and cell.tzinfo:
        cell = cell.astimezone(UTC).replace(tzinfo=None)
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell, None) - datetime.min
    if isinstance(cell, date | np.datetime64):
        return np.datetime64(cell).astype("M8[us]")
    return np.timedelta64(cell, "us") if isinstance(cell, timedelta | np.timedelta64) else None


def zone_of(cell: Any) -> int | None:
    """How many minutes ahead of UTC the cell's time is, if it says."""
    if isinstance(cell, datetime) and (offset := cell.utcoffset()) is not None:
        return offset // timedelta(minutes=1)
    match = re.search(rf":\d\d(?:[.,]\d+)? ?{_ZONE}$", cell.strip()) if isinstance(cell, str) else None
    return _zone_minutes(match) if match else None


def _zone_minutes(match: re.Match[str]) -> int:
    minutes = 60 * int(match["zone_hour"] or 0) + int(match["zone_minute"] or 0)
    return -minutes if match["sign"] == "-" else minutes


def is_date(cell: Any) -> bool:
    orders = ORDERS if isinstance(cell, str) and _needs_order(cell) else ORDERS[:1]
    return any(read_date(cell, order) is not None for order in orders)


def are_packed_dates(name: str, texts: Iterable[str]) -> bool:
    """Whether a column of numbers holds dates such as 20240105."""
    form = "|".join(form for names, form in _PACKED_UNDER.items() if re.search(names, name.lower()))
    return bool(form) and all(re.fullmatch(form, text) and is_date(text) for text in texts)


class Evidence(NamedTuple):
    """What a column shows of the order of day, month and year."""

    orders: Sequence[str] = ORDERS
    """Those that can read all of its dates."""
    doubtful: str = ""
    """A date that they read differently."""

    @property
    def order(self) -> str | None:
        return self.orders[0] if len(self.orders) == 1 else None


def weigh_orders(cells: Iterable[Any]) -> Evidence:
    orders = list(ORDERS)
    undecided: dict[str, dict[str, Moment]] = {}
    for cell in cells:
        if isinstance(cell, str) and cell not in undecided and _needs_order(cell):
            readings = {order: day for order in orders if (day := _reading(cell, order)) is not None}
            orders = list(readings) or orders
            if len(orders) == 1:
                return Evidence(orders)
            if len(set(readings.values())) > 1 and len(undecided) < _MOST_UNDECIDED:
                undecided[cell] = readings
    if orders == ["dmy", "ymd"] and (order := _order_of_a_diary(list(undecided.values()))):
        return Evidence([order])
    differing = (cell for cell, readings in undecided.items() if len(set(map(readings.get, orders))) > 1)
    return Evidence(orders, next(differing, ""))


def _order_of_a_diary(readings: Sequence[dict[str, Any]]) -> str | None:
    """Where the year is in 30.01.24, 31.01.24, 01.02.24: one reading runs in order, and the other leaps about."""
    if len(readings) < _FEWEST_IN_DIARY:
        return None
    steps = {order: np.diff([days[order] for days in readings]).astype(float) for order in ("dmy", "ymd")}
    in_order = [order for order, step in steps.items() if (step >= 0).all() or (step <= 0).all()]
    closest = min(steps, key=lambda order: np.abs(steps[order]).sum())
    return closest if in_order == [closest] else None


def _needs_order(text: str) -> bool:
    return bool(re.match(r"(?:[A-Za-z]+,? )?" + _IN_ANY_ORDER, plain(text)))


def _reading(text: str, order: str) -> "Moment | None":
    try:
        return _spelled(plain(text), order) if len(text) < 64 else None
    except (ValueError, OverflowError):
        return None


def _spelled(text: str, order: str) -> "Moment | None":
    if not re.search(r"\d[-/.:]\d|[\d元] ?[年時]|\d{4}|\d[-./ ]*[A-Z]{3}|-\d\d$|\d[-. ]+\d", text, re.IGNORECASE):
        return None
    text = re.sub(_WEEKDAY, " ", text).strip()
    text = re.sub(_PACKED_CLOCK, lambda at: f"{at[1]} {at[2]}:{at[3]}:{at[4] or 0}", text)
    for pattern in _patterns()[0]:
        if match := pattern.fullmatch(text):
            parts = match.groupdict()
            return np.datetime64(_day(parts, order) + _clock(parts["clock"] or "0:00"), "us")
    return np.timedelta64(_clock(text), "us")


def _day(parts: dict[str, Any], order: str) -> datetime:
    if "a" in parts:
        parts = dict(zip(order, (parts["a"], parts["b"], parts["c"])))
        if len(parts["y"]) < 2:
            raise ValueError
    year = int(parts["y"].replace("元", "1"))
    if "era" in parts:
        year += ERAS[parts["era"]]
    elif len(parts["y"]) == 2:
        year += 2000 if year < 50 else 1900
    if "quarter" in parts:
        return datetime(year, 3 * int(parts["quarter"]) - 2, 1)
    month = parts["m"] or "1"
    month = int(month) if month.isdecimal() else _MONTHS.index(month.lower()) + 1
    return datetime(year, month, int(parts.get("d") or 1))


def _clock(text: str) -> timedelta:
    match = _patterns()[1].fullmatch(text)
    if not match:
        raise ValueError
    hours, minutes = int(match["hour"]), int(match["minute"] or 0)
    if half := match["early"] or match["late"]:
        hours = hours % 12 + 12 * (half.lower() in ("pm", "午後"))
    minutes -= _zone_minutes(match)
    return timedelta(hours=hours, minutes=minutes, seconds=float((match["second"] or "0").replace(",", ".")))


def passes_midnight(times: Any) -> bool:
    """Whether times of day run forward, except for falling back by most of a day."""
    if times.dtype.kind != "m":
        return False
    steps = np.diff(times) / np.timedelta64(1, "h")
    return bool((steps < -12).any() and ((steps >= 0) | ((steps < -12) & (steps > -24))).all())


def date_text(moment: "Moment") -> str:
    """ISO 8601, without the parts that are zero."""
    if isinstance(moment, np.timedelta64):
        hours, rest = divmod(abs(moment), np.timedelta64(1, "h"))
        clock = np.datetime_as_string(np.datetime64(0, "s") + rest)[13:]
        return f"{'-' * int(moment < 0)}{hours}{clock.rstrip('0').rstrip('.') if '.' in clock else clock}"
    return str(np.datetime_as_string(moment + np.timedelta64(0, "D"), "auto")).replace("T", " ")
