"""One request on its way from bytes to a result. Each step is taken when it is first needed."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from kaiki.errors import DataError, KaikiError
from kaiki.results.base import Result
from kaiki.results.regression import RegressionResult
from kaiki.web.choice import Choice, recipe_for
from kaiki.web.data import File, open_file
from kaiki.web.picture import Picture, picture_of, with_answers, with_excluded
from kaiki.web.recipe import Recipe
from kaiki.web.request import Request


class Job:
    def __init__(self, request: Request, content: bytes) -> None:
        self.request, self.content = request, content

    @cached_property
    def file(self) -> File:
        return open_file(self.request, self.content)

    @cached_property
    def choice(self) -> Choice:
        return Choice.of(self.request.model, self.file.table)

    @cached_property
    def excluded_rows(self) -> list[int]:
        """0-based. The page names lines, which keep their numbers when a row above is emptied."""
        lines = self.request.excluded
        return np.flatnonzero(np.isin(self.file.data_lines, lines)).tolist() if lines else []

    @cached_property
    def recipe(self) -> Recipe:
        exclude = ",".join(str(row + 1) for row in self.excluded_rows)
        return recipe_for(self.request.model, self.choice, self.file.table).adding(exclude=exclude or None)

    @cached_property
    def result(self) -> Result:
        return self.recipe.run(self.file.table)

    @cached_property
    def picture(self) -> Picture | None:
        picture = picture_of(self.result, self.request.view, self.request.switches)
        if picture is None or not picture.shows_data:
            return picture
        figure = picture.figure
        with suppress(DataError):  # a row may have been left out because it can't be read
            figure = with_excluded(figure, self.file.table, self.excluded_rows)
        if self.request.tab == "predict" and picture.view == "fit" and self.invertible:
            with suppress(KaikiError):  # the tab says what is wrong with the question
                figure = with_answers(figure, self.answered.to_dict())
        return picture._replace(figure=figure)

    @cached_property
    def inputs(self) -> list[str]:
        """The columns whose values a prediction needs."""
        if not isinstance(self.result, RegressionResult):
            return []
        return [*self.result.record.predictors, *self.result.record.levels]

    @property
    def invertible(self) -> str | None:
        """The name of y, where x can be found from it."""
        if isinstance(self.result, RegressionResult) and len(self.inputs) == 1 and not self.result.record.levels:
            return self.result.record.response
        return None

    @cached_property
    def asking(self) -> Recipe:
        """The recipe with the questions of the Predict tab. A slip in one must not take the fit away."""
        values = [self.request.predict.get(name, "").strip() for name in self.inputs]
        point = ",".join(map("=".join, zip(self.inputs, values))) if len(values) > 1 else "".join(values)
        y = self.request.invert.strip() if self.invertible else ""
        return self.recipe.adding(predict=[point] if values and all(values) else None, invert=[y] if y else None)

    @cached_property
    def answered(self) -> Result:
        return self.result if self.asking == self.recipe else self.asking.run(self.file.table)
