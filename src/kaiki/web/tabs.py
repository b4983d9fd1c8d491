"""What each tab shows: runs of HTML, and Figures between them that the page draws itself."""

from itertools import groupby
from typing import Any

from kaiki.messages import Message
from kaiki.render import html
from kaiki.report.document import Document, Notice, Paragraph
from kaiki.report.figure import Figure
from kaiki.results.regression import RegressionResult
from kaiki.web.chart import chart
from kaiki.web.job import Job

_DIAGNOSTIC_FIGURES = ("residual-plot", "distances", "form", "box")


def tab(job: Job) -> dict[str, Any]:
    request, file = job.request, job.file
    if request.tab == "code":
        return {
            "file": file.name if request.origin != "file" or request.edits else None,
            "command": job.asking.command(file.name, file.options),
            "python": job.asking.python(file.name, file.options),
        }
    parts: list[dict[str, Any]] = []
    for is_figure, run in groupby(_document(job), lambda block: isinstance(block, Figure)):
        blocks: list[Any] = list(run)
        if is_figure:
            parts += [{"chart": chart(figure, file, request.lang)} for figure in blocks]
        else:
            parts.append({"html": html.fragment(blocks, request.lang)})
    return {"parts": parts}


def _document(job: Job) -> Document:
    match job.request.tab:
        case "working":
            return job.result.derivation_document() if job.request.derivation else job.result.working_document()
        case "diagnostics":
            return _diagnostics(job)
        case "predict":
            return _answers(job)
    return job.result.summary_document()


def _diagnostics(job: Job) -> Document:
    if document := getattr(job.result, "diagnostics_document", None):
        return document()
    figures = job.result.figures()
    notices: Document = [*map(Notice, getattr(job.result, "notices", ()))]
    shown = notices + [figures[kind]() for kind in _DIAGNOSTIC_FIGURES if kind in figures]
    return shown or [Paragraph(Message("web.no_diagnostics"))]


def _answers(job: Job) -> Document:
    plain, answered = job.result, job.answered
    if not (isinstance(plain, RegressionResult) and isinstance(answered, RegressionResult)):
        return [Paragraph(Message("web.no_predictions"))]
    if answered is plain:
        return []
    return [*answered.answers_document(), *(Notice(n) for n in answered.notices if n not in plain.notices)]
