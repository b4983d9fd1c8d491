"""Writes a Document to a file, in the format that its suffix names."""

import io
import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.render import html, latex, markdown, xlsx
from kaiki.render.formats import REPORTS, FilePath, suffix_of
from kaiki.report.document import Document
from kaiki.report.figure import Figure
from kaiki.tables.output import whole_file

SheetWriter = Callable[[Any, str], None]


def write_report(
    path: FilePath, document: Document, lang: str, inputs: Sequence[FilePath], own_sheets: SheetWriter
) -> None:
    """Markdown and LaTeX keep their pictures beside them, as NAME-figure-1.png or .pdf and so on."""
    suffix, path = suffix_of(path, REPORTS), Path(path)
    files: dict[Path, bytes] = {}

    def store(figure: Figure) -> str:
        from kaiki.render import pictures

        kind = "png" if suffix == ".md" else "pdf"
        name = re.sub(r"[^\w-]", "_", path.stem) + f"-figure-{len(files) + 1}.{kind}"
        files[path.with_name(name)] = pictures.encode(pictures.draw(figure, lang), kind)
        return name

    if suffix == ".xlsx":
        files[path] = workbook_bytes(document, lang, own_sheets)
    elif suffix == ".html":
        files[path] = html.render(document, lang).encode()
    else:
        files[path] = (markdown if suffix == ".md" else latex).render(document, lang, store).encode()
    with ExitStack() as together:
        for place, contents in reversed(files.items()):
            together.enter_context(whole_file(place, inputs)).write(contents)


def workbook_bytes(document: Document, lang: str, own_sheets: SheetWriter) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    # Each row goes to disk when the next is begun, so a sheet must be written from the top down.
    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    try:
        with (
            tempfile.TemporaryDirectory(prefix="kaiki-") as folder,
            xlsxwriter.Workbook(file, options | {"tmpdir": folder}) as workbook,
        ):
            own_sheets(workbook, lang)
            xlsx.Sheet(workbook, Message("display.report_sheet"), lang).write_document(document)
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        raise DataError("tables.cannot_write", path=tempfile.tempdir or "TMPDIR", reason=error) from None
    return file.getvalue()
