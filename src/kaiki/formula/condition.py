"""A condition such as `year >= 2000 and site != "B"`, tested on the rows of a table."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from kaiki.errors import DataError
from kaiki.formula.expression import arithmetic, evaluate, names
from kaiki.formula.syntax import Node, parse
from kaiki.numeric.lanes import Floats
from kaiki.tables.table import Batch, Table

# A test gives each row 1, 0 or, where a value is blank, ½. Then `and` is the least, and `not` is 1 minus.
Test = Callable[[Batch], Floats]
_UNKNOWN = 0.5
_COMPARE = {"=": operator.eq, "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARE |= {">": operator.gt, ">=": operator.ge}
_TRUTHS = {"true": 1, "false": 0}


class Condition:
    def __init__(self, text: str, table: Table) -> None:
        self.table = table
        self.numbers: list[str] = []
        self.labels: list[str] = []
        self._test = self._compile(parse(text, table.names))

    def holds(self, batch: Batch) -> Any:
        """A mask of the rows where the condition is known to be true. The batch has `numbers` and `labels`."""
        return np.broadcast_to(self._test(batch) == 1, len(batch.rows))

    def _compile(self, node: Node) -> Test:
        if node.op in ("and", "or", "not"):
            tests = [self._compile(argument) for argument in node.args]
            if node.op == "not":
                return lambda batch: 1 - tests[0](batch)
            join = np.minimum if node.op == "and" else np.maximum
            return lambda batch: reduce(join, (test(batch) for test in tests))
        if node.op == "name":
            return self._compare_numbers(operator.ne, node, Node("number", text="0"))
        if node.op not in _COMPARE:
            raise node.place.error("selection.not_a_condition")
        left, right = node.args
        if "text" in (self._kind(left), self._kind(right)):
            return self._compare_text(_COMPARE[node.op], left, right)
        return self._compare_numbers(_COMPARE[node.op], left, right)

    def _column(self, node: Node) -> str | None:
        try:
            return self.table.find(node.text) if node.op == "name" else None
        except DataError:
            return None

    def _kind(self, node: Node) -> str | None:
        column = self._column(node)
        return None if column is None else self.table.kind(column)

    def _compare_numbers(self, compare: Callable[..., Any], left: Node, right: Node) -> Test:
        first, second = self._number(left, right), self._number(right, left)

        def test(batch: Batch) -> Floats:
            a, b = first(batch), second(batch)
            with np.errstate(all="ignore"):
                return np.where((a != a) | (b != b), _UNKNOWN, compare(a, b))

        return test

    def _number(self, node: Node, other: Node) -> Callable[[Batch], Any]:
        if self._kind(node) is None and (constant := self._constant(node, other)) is not None:
            return lambda batch: constant
        tree = arithmetic(node, self.table.names)
        columns = {name: self.table.find(name) for name in names(tree)}
        self.numbers += columns.values()
        if tree.op == "name" and self._kind(tree) != "date":  # its own type compares exactly
            return lambda batch: batch.numbers[columns[tree.text]].values
        return lambda batch: evaluate(tree, {name: self._floats(batch, columns[name]) for name in columns})

    def _constant(self, node: Node, other: Node) -> float | None:
        """The value of a number or a date, which may be in quotes or not."""
        is_literal = node.op == "string" or not names(node)
        text = node.text if node.op == "string" else str(node).replace(" ", "")
        if is_literal and self._kind(other) == "date":
            axis: Any = self.table.time_axis(self.table.find(other.text))
            return float(self._on_one_axis(np.array([axis.moment(text)]), axis)[0])
        if text.isdecimal() and len(text) < 20:
            return int(text)
        if node.op != "string" or text.lower() in _TRUTHS:
            return _TRUTHS.get(text.lower())
        try:
            return float(text)
        except ValueError:
            raise node.place.error("selection.not_a_number", value=text) from None

    def _floats(self, batch: Batch, column: str) -> Floats:
        values, axis = batch.numbers[column].floats(), self.table.time_axis(column)
        return values if axis is None else self._on_one_axis(axis.dates(values), axis)

    @staticmethod
    def _on_one_axis(dates: Any, axis: Any) -> Floats:
        """Columns have origins and units of their own, so dates are compared as days since a common origin."""
        return (dates - np.zeros((), axis.origin.dtype.kind + "8[us]")) / np.timedelta64(1, "D")

    def _compare_text(self, compare: Callable[..., Any], left: Node, right: Node) -> Test:
        first, second = self._texts(left), self._texts(right)
        asks_for_blanks = Node("string") in (left, right)

        def test(batch: Batch) -> Floats:
            (a, a_codes), (b, b_codes) = first(batch), second(batch)
            ranks = np.unique(np.array([*a, "", *b, ""], object), return_inverse=True)[1]
            truth = compare(ranks[: len(a) + 1][a_codes], ranks[len(a) + 1 :][b_codes])
            return truth * 1.0 if asks_for_blanks else np.where((a_codes < 0) | (b_codes < 0), _UNKNOWN, truth)

        return test

    def _texts(self, node: Node) -> Callable[[Batch], tuple[list[str], Any]]:
        """Distinct texts, and each row's position among them. A word that names no column stands for itself."""
        column = self._column(node)
        if column is None and node.args:
            raise node.place.error("selection.not_text")
        if column is None:
            return lambda batch: ([node.text], 0)
        self.labels.append(column)
        return lambda batch: (list(map(str, batch.labels[column].levels)), batch.labels[column].codes)
