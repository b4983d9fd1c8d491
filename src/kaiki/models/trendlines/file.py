"""A trendline as the fields of a file: its form, its line and its scores."""

from typing import Any

from kaiki.models.linear import LinearFit
from kaiki.models.linear_file import decode_linear, encode_linear
from kaiki.models.saving import Fields, shared_entries
from kaiki.models.trendlines.design import Form
from kaiki.models.trendlines.fit import ScoresInY, Trendline, line_model


def encode_trendline(trend: Trendline) -> dict[str, Any]:
    return {
        "form": trend.form,
        "in_y": trend.in_y,
        "line": shared_entries(trend.line) | encode_linear(trend.line),
    }


def decode_trendline(saved: Fields) -> Trendline:
    own, plain = saved.part("form"), decode_linear(saved.part("line"))
    kind, x, y = (own.get(name, str) for name in ("kind", "x", "y"))
    degree = own.get("degree", int) if kind == "polynomial" else None
    form = Form.checked(kind, x, y, degree, own.values["intercept"])
    model = line_model(form, plain.weighting, plain.level)
    if form.intercept_trouble() or model.design.basis.columns != plain.design.basis.columns:
        raise ValueError("form")
    line = LinearFit(model, plain.sums, None)
    line.axes = plain.axes
    return Trendline(form, line, ScoresInY(*(saved.part("in_y").get(name, float) for name in ScoresInY._fields)))
