"""The reply to a request: all that the page shows, or a file to download. This runs in a worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, NamedTuple

import msgspec

from kaiki.errors import KaikiError, UsageError
from kaiki.messages import Message, speaking
from kaiki.render import html, text
from kaiki.web.chart import chart
from kaiki.web.choice import used_columns
from kaiki.web.job import Job
from kaiki.web.request import Request
from kaiki.web.sheet import sheet_page
from kaiki.web.tabs import tab


class Reply(NamedTuple):
    content: bytes
    file_name: str | None = None
    """None for JSON."""

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Reply":
        """What is not finite becomes null."""
        return cls(msgspec.json.encode(values, enc_hook=lambda array: array.tolist()))

    @classmethod
    def refusal(cls, reason: Message, lang: str) -> "Reply":
        return cls.of({"error": text.inline(reason, lang)})


def reply(request: Request, content: bytes) -> Reply:
    job = Job(request, content)
    with speaking(request.lang):
        if request.download is None:
            return Reply.of(_page(job))
        try:
            return _download(job)
        except KaikiError as error:
            return Reply.refusal(error.message, request.lang)


def _page(job: Job) -> dict[str, Any]:
    """As much as can be made. Data that can't be fitted is still shown, so that it can be put right."""
    page: dict[str, Any] = {}
    used: list[str] = []

    @contextmanager
    def noting(key: str) -> Iterator[None]:
        try:
            yield
        except KaikiError as error:
            page.setdefault(key, text.inline(error.message, job.request.lang))

    with noting("error"):
        table = job.file.table
        page["columns"] = [{"name": name, "kind": table.kind(name)} for name in table.names]
        page["chosen"] = job.choice.positions(table)
        page["formula"] = job.choice.example_formula()
        used = used_columns(job.recipe, table)
        page["questions"] = {"inputs": job.inputs, "response": job.invertible}
        page["picture"] = _picture(job)
        with noting("tab_error"):
            page["tab"] = tab(job)
    with noting("error"):
        page["sheet"] = sheet_page(job.file, job.request, used)
    return page


def _picture(job: Job) -> dict[str, Any] | None:
    if (picture := job.picture) is None:
        return None
    drawn = chart(picture.figure, job.file, job.request.lang, picture.shows_data)
    return {"chart": drawn, "view": picture.view, "views": picture.views, "switches": picture.switches}


def _download(job: Job) -> Reply:
    from kaiki.render import pictures, reports

    kind, lang = job.request.download, job.request.lang
    name = f"{PurePath(job.request.name).stem}-kaiki.{kind}"
    if kind == "data":
        return Reply(job.file.content, job.file.name)
    if kind in ("png", "svg"):
        if job.picture is None:
            raise UsageError("display.no_picture")
        return Reply(pictures.encode(pictures.draw(job.picture.figure, lang), kind, dpi=200), name)
    document = job.answered.report_document(job.request.derivation)
    if kind == "html":
        return Reply(html.render(document, lang).encode(), name)
    return Reply(reports.workbook_bytes(document, lang, job.answered.write_sheets), name)
