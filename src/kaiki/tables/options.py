"""What the user may settle about how a table is read. Whatever is left out is decided from the table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from kaiki.errors import UsageError

if TYPE_CHECKING:
    from kaiki.tables.time_axis import TimeAxis

SECONDS_IN = {
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86_400,
    "weeks": 604_800,
    "months": 2_629_800,
    "years": 31_557_600,
}
CHOICES = {"decimal": (".", ","), "date_order": ("dmy", "mdy", "ymd", "none"), "time_unit": tuple(SECONDS_IN)}


class Options(NamedTuple):
    encoding: str | None = None
    separator: str | None = None
    """One character, or "tab" or "space"."""
    sheet: str | int | None = None
    skip: int | None = None
    """The rows above the header."""
    header: int | None = None
    """The rows that the header takes."""
    footer: int | None = None
    """The rows below the data."""
    names: Sequence[str] | None = None
    sideways: bool | None = None
    keep_totals: bool = False
    decimal: str | None = None
    missing: Sequence[Any] = ()
    skip_invalid: bool = False
    date_order: str | None = None
    time_unit: str | None = None
    time_origin: Any = None
    axes: Mapping[str, "TimeAxis"] = {}
    """The axes on which to read columns of dates, such as those of a saved model."""

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Options":
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if name not in cls._fields:
                raise UsageError("tables.unknown_option", option=name, options=list(cls._fields))
            if name in CHOICES and value not in CHOICES[name]:
                raise UsageError("common.bad_choice", option=name, value=value, choices=CHOICES[name])
            if name in ("skip", "header", "footer") and not (isinstance(value, int) and value >= 0):
                raise UsageError("tables.bad_count", option=name, value=str(value))
        if not isinstance(given.get("missing", ()), list | tuple):
            given["missing"] = [given["missing"]]
        if isinstance(given.get("names"), str):
            given["names"] = [name.strip() for name in given["names"].split(",")]
        return cls(**given)

    def refuse(self, names: Sequence[str]) -> None:
        """Raises if one of these options, which mean nothing to the source at hand, was given."""
        for name in names:
            if getattr(self, name) is not self._field_defaults[name]:
                raise UsageError("tables.idle_option", option="--" + name.replace("_", "-"))


DEFAULTS = Options()
TEXT_OPTIONS = ("encoding", "separator")
FILE_OPTIONS = (*TEXT_OPTIONS, "sheet", "skip", "header", "footer", "names", "sideways", "keep_totals")
