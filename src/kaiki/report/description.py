"""The summary of a Description: statistics, matrices, frequency tables and scores."""

from collections.abc import Iterator, Sequence
from itertools import combinations, starmap
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.description.record import Description, Frequencies, hensachi
from kaiki.models.description.summary import Column, Pairs
from kaiki.models.part import Part
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Document, Facts, Grid, Heading, Inline, Notice, Number, Paragraph
from kaiki.report.working.steps import ends

MOST_GROUPS = 24
_MOST_MATRIX_COLUMNS, _MOST_GROUPED_COLUMNS = 40, 10
_MOST_SCORES = 400  # a school year fits whole


def description_summary(description: Description) -> Document:
    request = description.request
    document: Document = [Heading(Message("describe.title"))]
    if request.counts:
        document.append(Paragraph(Message("describe.counted", column=request.counts)))
    document += _by_groups(description) if request.by else _whole(description)
    if request.frequency:
        for column in range(len(description.names)):
            for key, table in zip(description.keys[:MOST_GROUPS], description.frequencies(column)):
                name = within(description, key, description.names[column])
                document += _frequency_table(name, table, column in description.typed_classes)
    if request.scores:
        document += _scores(description)
    return [*document, *map(Notice, description.notices)]


def group_name(description: Description, key: Sequence[Any]) -> Inline:
    labels = [
        Message("describe.key", column=column, value=str(value)) for column, value in zip(description.request.by, key)
    ]
    return Message("describe.listed", items=labels)


def within(description: Description, key: Sequence[Any], name: Inline) -> Inline:
    return Message("describe.within", name=name, group=group_name(description, key)) if key else name


def _whole(description: Description) -> Document:
    names, (summary,) = description.names, description.summaries
    document: Document = [_statistics("", names, summary.columns), _quartile_note(description)]
    if len(names) == 2:
        facts = [(_pair_label(field), _pair_value(summary.pairs, field, 0, 1)) for field in Pairs._fields]
        document += [Heading(Message("describe.pair", x=names[0], y=names[1]), 2), Facts(facts)]
    elif len(names) > _MOST_MATRIX_COLUMNS:
        document.append(Paragraph(Message("describe.too_wide", most=_MOST_MATRIX_COLUMNS)))
    elif len(names) > 2:
        for field in ("r", "population_covariance", "sample_covariance", "n"):
            if field != "n" or any(column.missing for column in summary.columns):
                rows = [
                    [name, *(_pair_value(summary.pairs, field, i, j) for j in range(len(names)))]
                    for i, name in enumerate(names)
                ]
                document += [Heading(_pair_label(field), 2), Grid(["", *names], rows)]
    return document


def _by_groups(description: Description) -> Document:
    names, by = description.names, description.request.by
    corner = Message("describe.listed", items=list(by))
    labels = [Message("describe.listed", items=list(map(str, key))) for key in description.keys[:MOST_GROUPS]]
    shown = description.summaries[:MOST_GROUPS]
    document: Document = []
    for column, name in enumerate(names):
        document += [
            Heading(name, 2),
            _statistics(corner, labels, [summary.columns[column] for summary in shown]),
        ]
    document.append(_quartile_note(description))
    if len(names) > _MOST_GROUPED_COLUMNS:
        document.append(Paragraph(Message("describe.too_wide", most=_MOST_GROUPED_COLUMNS)))
    for x, y in combinations(range(len(names)), 2) if len(names) <= _MOST_GROUPED_COLUMNS else ():
        rows = [
            [_pair_label(field), *(_pair_value(each.pairs, field, x, y) for each in shown)] for field in Pairs._fields
        ]
        document += [
            Heading(Message("describe.pair", x=names[x], y=names[y]), 2),
            Grid([corner, *labels], rows),
        ]
    if len(description.keys) > MOST_GROUPS:
        document.append(Paragraph(Message("describe.more_groups", shown=MOST_GROUPS, count=len(description.keys))))
    return document


def _statistics(corner: Inline, header: Sequence[Inline], columns: Sequence[Column]) -> Grid:
    fields = [field for field in Column._fields[1:] if field != "missing" or any(c.missing for c in columns)]
    rows = [[Message(f"describe.column_{field}"), *(getattr(column, field) for column in columns)] for field in fields]
    return Grid([corner, *header], rows)


def _quartile_note(description: Description) -> Paragraph:
    return Paragraph(Message(f"describe.quartiles_{description.request.quartiles}"))


def _pair_label(field: str) -> Message:
    return Message(f"describe.pair_{field}")


def _pair_value(pairs: Pairs, field: str, i: int, j: int) -> Inline:
    value = getattr(pairs, field)[i, j]
    return int(value) if field == "n" else value


def _frequency_table(name: Inline, table: Frequencies, as_typed: bool) -> Document:
    key = "describe.class_as_typed" if as_typed else "describe.class_range"
    rows: list[list[Inline]] = [
        [Message(key, low=low, high=high), value, count, Number(share, 4), running, Number(running_share, 4)]
        for low, high, value, count, share, running, running_share in zip(*table)
    ]
    header = [Message(f"describe.table_{field}") for field in ("class", *Frequencies._fields[2:])]
    total = table.count.sum()
    grid = Grid(header, rows, [[Message("working.total"), "", total, 1 if total else None]])
    return [Heading(Message("describe.frequency_table", name=name), 2), grid]


def _scores(description: Description) -> Document:
    def columns(part: Part, scores: list[Floats]) -> list[Any]:
        return [part.positions(), part.group_numbers(), *(c.floats() for c in part.columns), *scores]

    def cells(row: int, group: int, *numbers: float) -> Iterator[Inline]:
        yield row + 1
        yield from map(str, description.keys[group])
        for value, z in zip(numbers, numbers[len(description.names) :]):
            own: list[Inline] = [value, Number(z, 4), Number(hensachi(z), 4)]
            yield from ("" if np.isnan(value) else cell for cell in own)

    rows = ends(starmap(columns, description.standard_scores()), _MOST_SCORES)
    header: list[Inline] = [Message("describe.row"), *description.request.by]
    for name in description.names:
        header += [name, Message("describe.standard_score"), Message("describe.hensachi")]
    rule = Message("describe.scores_within" if description.request.by else "describe.scores_rule")
    grid = Grid(header, [row and list(cells(*row)) for row in rows])
    more = [Paragraph(Message("describe.more_scores"))] if None in rows else []
    return [Heading(Message("describe.scores"), 2), Paragraph(rule), grid, *more]
