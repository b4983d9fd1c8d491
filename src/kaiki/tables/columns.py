"""The part that all tables share: turning the columns of a source into numbers and labels."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import time
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers
from kaiki.tables.cells import Style, cell_kind, cell_text, commonest_kind, read_dates, read_numbers
from kaiki.tables.dates import ORDERS, Evidence, Moment, is_date, passes_midnight, weigh_orders, zone_of
from kaiki.tables.labels import factorize, relabel
from kaiki.tables.options import DEFAULTS, Options
from kaiki.tables.spelling import decimal_mark
from kaiki.tables.table import Batch, Kind, Labels, Strays, Table
from kaiki.tables.time_axis import TimeAxis


class Partial(NamedTuple):
    """The numbers that a faster reader was sure of, and the cells that it left."""

    numbers: Numbers
    rest: Labels


Raw: TypeAlias = Numbers | Labels | Partial | NDArray[Any] | Sequence[Any]
"""Part of a column, as its source has it: numbers, coded cells, an array, or cells of any kind."""
Chunk: TypeAlias = tuple[range, Mapping[str, Raw]]

SAMPLE_SIZE = 200
_ODD_CELL = {"date": "tables.odd_date", "text": "tables.text_column"}


class ColumnTable(Table):
    from_file = False

    def __init__(self, names: Sequence[str], options: Options = DEFAULTS) -> None:
        self.names = names
        self.options = options
        self._kinds: dict[str, Kind] = {}
        self._styles: dict[str, Style] = {}
        self._axes: dict[str, TimeAxis] = {}
        self._date_orders: dict[str, Evidence] = {}
        self._invalid: dict[str, dict[int, tuple[int, Message]]] = {}

    @abstractmethod
    def chunks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Chunk]:
        """These columns of every row. Text in `numbers` may come already read, and in `others` may not."""

    def sample(self, name: str) -> Raw:
        """The first cells of a column that are not all blank."""
        for _, columns in self.chunks((), [name]):
            if self.has_values(columns[name]):
                return columns[name]
            if self.has_values(levels := _coded(columns[name]).levels):
                return levels
        return []

    @staticmethod
    def has_values(raw: Raw) -> bool:
        return not all(map(Style().is_blank, cells_of(raw, SAMPLE_SIZE)))

    def kind(self, name: str) -> Kind:
        if name not in self._kinds:
            cells, own = cells_of(self.sample(name), SAMPLE_SIZE), set(map(str, self.options.missing))
            self._kinds[name] = commonest_kind(
                cell_kind(cell) for cell in cells if not own or str(cell).strip() not in own
            )
        return self._kinds[name]

    def style(self, name: str) -> Style:
        if name not in self._styles:
            style = Style(self.options.decimal or self.decimal_mark(name), from_file=self.from_file)
            words = {str(word).strip() for word in self.options.missing}
            # An option's -9.99 has a point, whatever the file's mark.
            values = (Style(None).number(word) or style.number(word) for word in words)
            missing = words | {float(value) for value in values if value is not None}
            self._styles[name] = style._replace(missing=frozenset(missing))
        return self._styles[name]

    def decimal_mark(self, name: str) -> str | None:
        cells = cells_of(self.sample(name), SAMPLE_SIZE)
        return decimal_mark(cell for cell in cells if isinstance(cell, str)) or "."

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        for batch, strays in self.lenient_batches(numbers, labels):
            if strays:
                raise strays[0].error(strays[0].positions[0])
            yield batch

    def lenient_batches(
        self, numbers: Sequence[str], labels: Sequence[str] = ()
    ) -> Iterator[tuple[Batch, Sequence[Strays]]]:
        axes = {name: self.time_axis(name) for name in numbers}
        plain = [name for name, axis in axes.items() if not axis and name not in labels]
        others = [name for name in dict.fromkeys([*numbers, *labels]) if name not in plain]
        for rows, columns in self.chunks(plain, others):
            batch, strays = Batch(rows, {}, {name: self._labels(name, columns[name]) for name in labels}), []
            for name, axis in axes.items():
                raw = columns[name]
                batch.numbers[name], odd = self._on_axis(name, raw, axis) if axis else self._read(name, raw)
                if len(odd) and not self._skips(name, raw, rows, odd):
                    strays.append(Strays(name, odd, partial(self._error, name, raw, rows)))
            yield batch, strays

    def time_axis(self, name: str) -> TimeAxis | None:
        if name not in self._axes and self.kind(name) == "date":
            self._axes[name] = self._lay_axis(name)
        return self._axes.get(name)

    def notices(self) -> list[Message]:
        notices = [axis.message(name) for name, axis in self._axes.items()]
        for option in ("time_unit", "time_origin"):
            if getattr(self.options, option) is not None and not self._axes:
                notices.append(Message("tables.no_dates_used", option="--" + option.replace("_", "-")))
        for name, by_batch in self._invalid.items():
            count, first = sum(count for count, _ in by_batch.values()), by_batch[min(by_batch)][1]
            notices.append(Message("tables.invalid_skipped", column=name, count=count, first=first))
        return notices

    def _on_axis(self, name: str, raw: Raw, axis: TimeAxis) -> tuple[Numbers, Any]:
        dates, odd = self._dates(name, raw, axis.order)
        if dates.dtype.kind == axis.origin.dtype.kind:
            return axis.numbers(dates), odd
        # Times with no date among dates, or the reverse.
        return Numbers(np.full(len(dates), np.nan)), np.flatnonzero(~np.isnat(dates))

    def _read(self, name: str, raw: Raw) -> tuple[Numbers, Any]:
        """The numbers, and the positions of the cells that are neither numbers nor blank."""
        odd: Any = ()
        if isinstance(raw, Partial):
            rest, odd = self._read(name, raw.rest)
            numbers = _patched(raw.numbers, rest, raw.rest.codes >= 0)
        elif (native := native_numbers(raw)) is not None:
            numbers = native
        else:
            codes, cells = _coded(raw)
            numbers, odd = read_numbers([*cells, None] if codes.min(initial=0) < 0 else cells, self.style(name))
            numbers, odd = numbers.take(codes), np.flatnonzero(np.isin(codes, odd)) if odd else odd
        if self.options.missing:
            own = [value for value in self.style(name).missing if isinstance(value, float)]
            dtype = numbers.values.dtype if numbers.values.dtype.kind == "f" else float
            numbers = blanked(numbers, np.isin(numbers.values, np.array(own, dtype)))
        return numbers, odd

    def _dates(self, name: str, raw: Raw, order: str | None) -> tuple[NDArray[Any], Any]:
        """The dates, and the positions of the cells that are neither dates nor blank."""
        if isinstance(raw, np.ndarray) and raw.dtype.kind in "Mm":
            return np.ma.filled(raw, raw.dtype.type("NaT")), ()
        codes, cells = _coded(raw)
        dates, odd = read_dates([*cells, None], self.style(name), order)
        return dates[codes], np.flatnonzero(np.isin(codes, odd))

    def _labels(self, name: str, raw: Raw) -> Labels:
        labels, kind, style = _coded(raw), self.kind(name), self.style(name)
        types = set(map(type, labels.levels))
        is_plain = types == {int} or (types == {str} and not style.from_file and "" not in labels.levels)
        if is_plain and not style.missing:
            return labels
        order = self._orders(name).order if kind == "date" and str in types else None
        label = _labeller(style, kind, order)
        return relabel(labels, label if types == {str} else label.__wrapped__)

    def _skips(self, name: str, raw: Raw, rows: range, odd: Any) -> bool:
        """Whether the cells that can't be read are to be skipped. If so, they are counted."""
        cell = _cell_at(raw, odd[0])
        if not self.options.skip_invalid or self._fault(name, cell) == "tables.ambiguous_number":
            return False
        first = Message("tables.cell_at", cell=cell_text(cell)[:60], place=self.place(rows[odd[0]]))
        self._invalid.setdefault(name, {})[rows.start] = len(odd), first
        return True

    def _error(self, name: str, raw: Raw, rows: range, position: int) -> DataError:
        cell, place = _cell_at(raw, position), self.place(rows[position])
        return DataError(self._fault(name, cell), column=name, cell=cell_text(cell)[:60], place=place)

    def _fault(self, name: str, cell: Any) -> str:
        if self.kind(name) == "number" == cell_kind(cell):
            return "tables.other_mark" if self.style(name).mark else "tables.ambiguous_number"
        return _ODD_CELL.get(self.kind(name), "tables.odd_number")

    def _orders(self, name: str) -> Evidence:
        """From the first cells if they settle it, and otherwise from all."""
        if name not in self._date_orders:
            found = weigh_orders(cells_of(self.sample(name), SAMPLE_SIZE))
            if self.options.date_order in ORDERS:
                found = Evidence([self.options.date_order])
            elif not found.order and (found.doubtful or len(found.orders) < len(ORDERS)):
                chunks = self.chunks((), [name])
                found = weigh_orders(cell for _, raws in chunks for cell in _coded(raws[name]).levels)
            self._date_orders[name] = found
        return self._date_orders[name]

    def known_order(self, name: str) -> str | None:
        return self._date_orders.get(name, Evidence()).order

    def settle(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> None:
        super().settle(numbers)
        for name in labels:
            if self.kind(name) == "date":
                self._orders(name)

    def follow(self, whole: "ColumnTable") -> None:
        """Takes over what was decided for a table of which this is a part."""
        self._kinds |= whole._kinds
        self._axes |= whole._axes
        self._date_orders |= whole._date_orders

    def readable(self, name: str, raw: Raw) -> Floats:
        """The column's numbers, with NaN for whatever is not one."""
        return self._read(name, raw)[0].floats()

    def _lay_axis(self, name: str) -> TimeAxis:
        evidence, given = self._orders(name), self.options.axes.get(name)
        order = evidence.order
        if given and not order and given.order in evidence.orders:
            return given
        if evidence.doubtful:
            choices = [f"--date-order {order}" for order in evidence.orders]
            raise DataError("tables.ambiguous_date", column=name, cell=evidence.doubtful, choices=choices)
        if given:
            return given._replace(order=order)
        origin = self._earliest(name, order)
        unit = self.options.time_unit or ("days" if origin.dtype.kind == "M" else "seconds")
        axis = TimeAxis(origin, unit, order, zone_of(self.first_cell(name)) or 0)
        asked = self.options.time_origin
        return axis if asked is None else axis._replace(origin=axis.moment(asked))

    def first_cell(self, name: str) -> Any:
        """As Python would hold it, with its time zone."""
        return next((cell for cell in cells_of(self.sample(name), SAMPLE_SIZE) if is_date(cell)), None)

    def _earliest(self, name: str, order: str | None) -> Moment:
        # A duration may go anywhere, but a clock that falls back has probably started a new day.
        is_watched = self.options.time_origin is None and isinstance(self.first_cell(name), str | time)
        firsts: list[Moment] = []
        last = np.array([])
        for _, columns in self.chunks((), [name]):
            dates = self._dates(name, columns[name], order)[0]
            dates = dates[~np.isnat(dates)]
            if not len(dates) or (firsts and dates.dtype.kind != last.dtype.kind):
                continue
            if is_watched and passes_midnight(np.append(last, dates) if firsts else dates):
                raise DataError("tables.past_midnight", column=name)
            firsts.append(dates.min())
            last = dates[-1:]
        if not firsts:
            raise DataError("tables.no_dates", column=name)
        return min(firsts)


@lru_cache(8)
def _labeller(style: Style, kind: Kind, order: str | None) -> Any:
    """Remembers, because each batch of a large file brings the same labels again."""
    return lru_cache(1 << 16, typed=True)(lambda cell: style.label(cell, kind, order))


def native_numbers(raw: Raw) -> Numbers | None:
    """The numbers, if no cell needs reading."""
    if isinstance(raw, Numbers):
        return raw
    if isinstance(raw, np.ndarray):
        if raw.dtype.kind not in "fiub":
            return None
        values = np.asarray(raw)
        numbers = Numbers(values.view(np.uint8) if raw.dtype.kind == "b" else values)
        return blanked(numbers, raw.mask) if hasattr(raw, "mask") else numbers
    if not isinstance(raw, Labels) and (types := set(map(type, raw))) <= {float, np.float64, int, type(None)}:
        try:
            values = np.array(raw, np.int64 if types == {int} else float)
        except OverflowError:
            return None
        if int not in types or types == {int} or not (np.abs(values) >= 2**53).any():
            return Numbers(values)
    return None


def _patched(numbers: Numbers, patch: Numbers, where: Any) -> Numbers:
    (high, low), (patch_high, patch_low) = numbers.exact(), patch.exact()
    low = np.where(where, 0.0 if patch_low is None else patch_low, 0.0 if low is None else low)
    return Numbers(np.where(where, patch_high, high), low, typed=True)


def blanked(numbers: Numbers, blank: Any) -> Numbers:
    """The numbers with NaN where `blank` is true."""
    if not np.any(blank):
        return numbers
    if numbers.values.dtype.kind == "f":
        return numbers._replace(values=np.where(blank, np.nan, numbers.values))
    high, low = numbers.exact()
    return Numbers(np.where(blank, np.nan, high), low, precision=numbers.rounding())


def cells_of(raw: Raw, count: int) -> Sequence[Any]:
    """Up to `count` cells, spread evenly."""
    if isinstance(raw, Labels):
        codes = raw.codes[:: len(raw.codes) // count + 1]
        return [raw.levels[code] for code in codes[codes >= 0]]
    cells = raw.values if isinstance(raw, Numbers) else raw
    return list(cells[:: len(cells) // count + 1])


def _cell_at(raw: Raw, position: int) -> Any:
    cells = raw.rest if isinstance(raw, Partial) else raw
    if isinstance(cells, Labels):
        return cells.levels[cells.codes[position]]
    return cells.values[position] if isinstance(cells, Numbers) else cells[position]


def _coded(raw: Raw) -> Labels:
    if isinstance(raw, Labels):
        return raw
    if isinstance(raw, np.ndarray) and hasattr(raw, "mask"):
        known = ~np.ma.getmaskarray(raw)
        codes = np.full(len(raw), -1)
        codes[known], levels = factorize(np.asarray(raw)[known])
        return Labels(codes, levels)
    return factorize(raw.values if isinstance(raw, Numbers) else raw)
