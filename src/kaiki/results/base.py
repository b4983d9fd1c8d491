"""What every result can do: show itself as text, working, pictures and reports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kaiki.errors import UsageError
from kaiki.messages import LANGUAGES, Message, default_language
from kaiki.render import text
from kaiki.render.formats import FilePath
from kaiki.report.document import Document, Heading

if TYPE_CHECKING:
    from kaiki.render.pictures import Picture
    from kaiki.report.figure import Figure


class Shown(str):
    """Text that prints as itself at the prompt, and as tables and equations in Jupyter."""

    document: Document
    lang: str

    @classmethod
    def of(cls, document: Document, lang: str | None) -> "Shown":
        lang = _language(lang)
        shown = cls(text.render(document, lang))
        shown.document, shown.lang = document, lang
        return shown

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from kaiki.render import html

        return html.styled_fragment(self.document, self.lang)


class Result(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Strict JSON values at full precision, with None for what is undefined."""

    @abstractmethod
    def summary_document(self) -> Document: ...

    @abstractmethod
    def working_document(self) -> Document: ...

    @abstractmethod
    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        """The pictures that apply, by kind. The first is the default."""

    def derivation_document(self) -> Document:
        """The working, together with why its formulas hold."""
        raise UsageError("display.no_derivation")

    @np.errstate(all="ignore")
    def report_document(self, derivation: bool = False) -> Document:
        """The summary, every picture and the working."""
        figures: Document = [draw() for draw in self.figures().values()]
        pictures = [Heading(Message("display.pictures")), *figures] if figures else []
        return [*self.summary_document(), *pictures, *self._working(derivation)]

    def input_paths(self) -> Sequence[FilePath]:
        """The files that the data came from, which no output may replace."""
        return ()

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        """The table that `--output` writes, as batches of named columns."""
        raise UsageError("common.no_rows_to_write")

    def write_sheets(self, workbook: Any, lang: str) -> None:
        """Adds the result's own sheets to an XlsxWriter workbook, ahead of the report's sheet."""
        return

    def summary(self, lang: str | None = None) -> Shown:
        """The result as text, in "en" or "ja". The default is the locale's language."""
        return Shown.of(self.summary_document(), lang)

    def explain(self, lang: str | None = None, *, derivation: bool = False) -> Shown:
        """The worked solution, step by step. `derivation` adds why its formulas hold."""
        return Shown.of(self._working(derivation), lang)

    def plot(
        self,
        path: FilePath | None = None,
        *,
        kind: str | None = None,
        ax: Any = None,
        lang: str | None = None,
    ) -> "Picture":
        """Draws one of `plot_kinds`, and saves it if given a .png, .svg or .pdf path.

        `ax` is a Matplotlib Axes to draw in, or one for each panel. Returns the Matplotlib figure.
        """
        from kaiki.render import pictures

        picture = pictures.draw(self._figure(kind), _language(lang), ax)
        if path is not None:
            pictures.save(picture, path, self.input_paths())
        return picture

    @property
    def plot_kinds(self) -> list[str]:
        return list(self.figures())

    def report(self, path: FilePath, *, lang: str | None = None, derivation: bool = False) -> None:
        """Writes the summary, the pictures and the working as .html, .md, .tex or .xlsx."""
        from kaiki.render.reports import write_report

        document = self.report_document(derivation)
        write_report(path, document, _language(lang), self.input_paths(), self.write_sheets)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _working(self, derivation: bool) -> Document:
        return self.derivation_document() if derivation else self.working_document()

    @np.errstate(all="ignore")
    def _figure(self, kind: str | None) -> "Figure":
        figures = self.figures()
        if not figures:
            raise UsageError("display.no_picture")
        if kind is not None and kind not in list(figures):
            raise UsageError("display.bad_plot_kind", kind=str(kind), kinds=list(figures))
        return figures[kind or next(iter(figures))]()


def _language(lang: str | None) -> str:
    if lang is not None and lang not in LANGUAGES:
        raise UsageError("common.bad_choice", option="lang", value=str(lang), choices=LANGUAGES)
    return lang or default_language()
