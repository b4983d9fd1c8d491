"""How a file was read: its conventions, its columns, and the rows that are not data."""

from kaiki.messages import Message
from kaiki.report.document import Document, Facts, Grid, Heading, Inline, Notice
from kaiki.tables.cells import cell_text
from kaiki.tables.survey import ColumnSurvey, Survey

_KINDS = {
    "number": "preview.number",
    "date": "preview.date",
    "text": "preview.text",
    "empty": "preview.empty",
}
_SEPARATORS = {"\t": "preview.tab", " ": "preview.spaces", ",": "preview.comma", ";": "preview.semicolon"}
_CELLS_SHOWN = 8
_LONGEST_CELL = 20


def preview_document(survey: Survey) -> Document:
    document: Document = [Heading(Message("preview.title", file=survey.file)), Facts(_facts(survey))]
    titles = ("preview.column", "preview.kind", "preview.missing", "preview.first_values")
    document.append(Grid(["#", *map(Message, titles)], [_column(*item) for item in enumerate(survey.columns, 1)]))
    if survey.lines:
        document += [Heading(Message("preview.lines"), 2), _lines(survey)]
    return document + [Notice(notice) for notice in survey.notices]


def _facts(survey: Survey) -> list[tuple[Inline, Inline]]:
    separator = survey.separator
    facts: dict[str, Inline] = {
        "preview.files": survey.file_count if survey.file_count > 1 else None,
        "preview.encoding": survey.encoding,
        "preview.separator": Message(_SEPARATORS[separator]) if separator in _SEPARATORS else separator,
        "preview.sheet": survey.sheet,
        "preview.header": None,
        "preview.rows": survey.rows,
    }
    if survey.lines:
        header = [line.line for line in survey.lines if line.role == "header"]
        facts["preview.header"] = Message("preview.on_lines", lines=header) if header else Message("preview.none")
    return [(Message(key), value) for key, value in facts.items() if value is not None]


def _column(position: int, column: ColumnSurvey) -> list[Inline]:
    kind = Message("preview.comma_number" if column.decimal == "," else _KINDS[column.kind])
    values = ", ".join(_shortened("–" if value is None else cell_text(value)) for value in column.values[:3])
    return [position, column.name, kind, "" if column.missing is None else column.missing, values]


def _lines(survey: Survey) -> Grid:
    """The first rows of data and the last, and the rows that were left out."""
    width = min(max(len(line.cells) for line in survey.lines), _CELLS_SHOWN)
    rows: list[list[Inline] | None] = []
    previous = 0
    for line in survey.lines:
        if line.line > previous + 1:
            rows.append(None)
        cells = [*map(_shortened, line.cells), *[""] * width][:width]
        rows.append([str(line.line), Message(f"tables.role_{line.role}" if line.role else "preview.data"), *cells])
        previous = line.line
    return Grid([Message("preview.line"), Message("preview.read_as"), *[""] * width], rows)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
