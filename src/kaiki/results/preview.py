"""What `kaiki preview` shows."""

from collections.abc import Callable, Mapping
from typing import Any

from kaiki.report.document import Document
from kaiki.report.preview import preview_document
from kaiki.report.strict_json import strict
from kaiki.results.base import Result
from kaiki.tables.survey import Survey


class Preview(Result):
    def __init__(self, survey: Survey) -> None:
        self.survey = survey

    def to_dict(self) -> dict[str, Any]:
        return strict(self.survey)

    def summary_document(self) -> Document:
        return preview_document(self.survey)

    def working_document(self) -> Document:
        return self.summary_document()

    def figures(self) -> Mapping[str, Callable[[], Any]]:
        return {}
