"""The worked steps of a shape."""

from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.geometry.fitted import Fitted
from kaiki.models.geometry.poses import parts
from kaiki.models.geometry.readings import signs, snapped
from kaiki.models.geometry.retrace import as_algebraic, first_steps, fitted_points, normal_equations
from kaiki.models.geometry.shapes import noun
from kaiki.models.part import Part
from kaiki.report.document import (
    Document,
    Equation,
    Grid,
    Heading,
    Inline,
    Math,
    Number,
    Paragraph,
    matrix,
    series,
)
from kaiki.report.shape import digits_for, equations, form_label, labels
from kaiki.report.working.lu import column, lu_steps
from kaiki.report.working.steps import ends, simplest, step


@np.errstate(all="ignore")  # the square of a very large number is shown as infinite
def shape_working(fitted: Fitted) -> Document:
    request = fitted.request
    document: Document = [
        Heading(Message("working.title_of", name=noun(request.shape.name))),
        Paragraph(Message("working.unrounded")),
    ]
    names = list(fitted.source.names)
    if names != list("xyz"[: len(names)]):
        document.append(Paragraph(Message("shapes.letters", letters=list("xyz"[: len(names)]), names=names)))
    if fitted.source.weighting.kind:
        document.append(Paragraph(Message("shapes.weighted_sums")))
    if request.robust:
        key = "shapes.robust_steps" if request.threshold is None else "shapes.threshold_steps"
        document.append(Paragraph(Message(key, count=len(fitted.outliers.rows) if fitted.outliers else 0)))
    return [*document, *_solution(fitted), *_distances(fitted)]


def _solution(fitted: Fitted) -> Document:
    if fitted.request.one_pass:
        return _linear_form(fitted) if fitted.request.algebraic else _principal_axes(fitted)
    if fitted.request.algebraic or fitted.fits.unbounded[0]:
        conic = Math("Ax^2 + Bxy + Cy^2 + Dx + Ey + F = 0")
        rule = Message("shapes.direct_steps", conic=conic, constraint=Math("4AC - B^2 = 1"))
        return [Heading(Message("shapes.linear_form"), 2), Paragraph(rule), Equation(equations(fitted))]
    return _refinement(fitted)


def _linear_form(fitted: Fitted) -> Document:
    assert fitted.moments
    shape = fitted.request.shape
    axes, unknowns = "xyz"[: shape.dimension], [str(label) for label in labels(fitted, "coefficients")]
    terms = [*(axes[:-1] if shape.flat else axes), ""]
    linear, squares = " + ".join(map("".join, zip(unknowns, terms))), " + ".join(f"{axis}^2" for axis in axes)
    weight = "w " if fitted.source.weighting.kind else ""

    def total(*factors: str) -> str:
        product = (
            f"{factors[0]}^2"
            if factors[0] and factors[0] == factors[1]
            else " ".join(sorted(factors, reverse="(" in factors[1]))
        )
        return rf"\sum {weight}{product}" if weight or product.strip() else "n"

    if shape.flat:
        form, residual = f"{axes[-1]} = {linear}", f"{axes[-1]} - ({linear})"
        right = [Math(total(term, axes[-1])) for term in terms]
    else:
        form, residual = f"{squares} + {linear} = 0", f"{squares} + {linear}"
        right = [Math("-" + total(term, f"({squares})")) for term in terms]
    sums = matrix([[Math(total(a, b)) for b in terms] for a in terms])
    solution = fitted.fits.readings["coefficients"].value[0].tolist()
    return [
        Heading(Message("shapes.linear_form"), 2),
        Paragraph(Message("shapes.linear_rule", form=Math(form), unknowns=unknowns)),
        Equation([Math(rf"S = \sum {weight}({residual})^2")]),
        Paragraph(Message("shapes.normal_rule")),
        Equation([Math("#sums #unknowns = #right", sums=sums, unknowns=column(unknowns), right=column(right))]),
        *lu_steps(*normal_equations(fitted.moments.group(0), shape.dimension), unknowns, solution),
        *([] if shape.flat else _center_and_radius(fitted, unknowns, solution)),
        Equation(equations(fitted)),
    ]


def _center_and_radius(fitted: Fitted, unknowns: list[str], solution: list[float]) -> Document:
    center, radius = (fitted.fits.readings[name].value[0].tolist() for name in ("center", "radius"))
    digits = min(2 * digits_for(fitted) - 7, 17)  # the squares cancel twice as deep
    axes = "xyz"[: len(center)]
    document: Document = [
        Heading(Message("shapes.center_and_radius"), 2),
        Paragraph(Message("shapes.complete_square")),
    ]
    for axis, unknown, coefficient, value in zip(axes, unknowns, solution, center):
        document.append(step(rf"{axis}_0 = -\frac{{{unknown}}}{{2}}", r"-#k \div 2", value, k=coefficient))
    squares = series([Math("#value^2", value=Number(value, digits)) for value in center])
    formula = rf"r = \sqrt{{{' + '.join(f'{axis}_0^2' for axis in axes)} - {unknowns[-1]}}}"
    return [
        *document,
        step(formula, r"\sqrt{#squares - #k}", radius, squares=squares, k=Number(solution[-1], digits)),
    ]


def _principal_axes(fitted: Fitted) -> Document:
    shape, spread = fitted.request.shape, fitted.fits.spread
    size, weight = shape.dimension, "w " if fitted.source.weighting.kind else ""
    axes = parts(spread.poses)[1][:size, :size, 0]
    axes = snapped(axes * signs(axes.T)[:, None], 1.0)
    values = snapped(spread.variances[:, 0], 1e-15) * spread.weight * spread.units.scale**2
    scatter = snapped(axes.T * values @ axes, values[0])
    centroid = [Number(value, digits_for(fitted)) for value in fitted.fits.readings["point"].value[0]]
    mean = r"\frac{\sum w p}{\sum w}" if weight else r"\frac{1}{n} \sum p"
    formula = rf"M = \sum {weight}(p - \bar{{p}})(p - \bar{{p}})^\top = #M"
    header = [
        Message("shapes.eigenvalue"),
        *(Message("shapes.component", label=Message("shapes.eigenvector"), name=axis) for axis in "xyz"[:size]),
    ]
    return [
        Heading(Message("shapes.centroid"), 2),
        Paragraph(Message("shapes.centroid_rule", shape=noun(shape.name))),
        Equation([Math(rf"\bar{{p}} = {mean} = #centroid", centroid=column(centroid))]),
        Heading(Message("shapes.principal_axes"), 2),
        Equation([Math(formula, M=matrix([[simplest(value) for value in row] for row in scatter.tolist()]))]),
        Paragraph(Message("shapes.eigen_rule")),
        Grid(header, np.column_stack([values, axes]).tolist()),
        Paragraph(Message("shapes.plane_rule" if shape.name == "plane" else "shapes.line_rule")),
        Equation(equations(fitted)),
    ]


def _refinement(fitted: Fitted) -> Document:
    points = fitted_points(fitted)
    linear = as_algebraic(fitted, points)
    readings, digits = fitted.fits.readings, digits_for(fitted)
    last = np.hstack([reading.value[0] for reading in readings.values()]).tolist(), fitted.quality()["rss"][0]
    path = [*enumerate(first_steps(fitted, points, linear)), (Message("shapes.converged"), last)]
    rows: list[Any] = [[name, *(Number(value, digits) for value in values), rss] for name, (values, rss) in path]
    header = [
        Message("shapes.step"),
        *(label for name in readings for label in labels(fitted, name)),
        Math("S"),
    ]
    cost = Math(r"S = \sum w d^2" if fitted.source.weighting.kind else r"S = \sum d^2")
    return [
        *(_linear_form(linear) if linear else []),
        Heading(Message("shapes.refinement"), 2),
        Paragraph(Message("shapes.after_linear" if linear else _STARTS[fitted.request.shape.name])),
        Paragraph(Message("shapes.iteration_rule", cost=cost, system=Math(r"J^\top J \delta = -J^\top d"))),
        Grid(header, rows),
        Equation(equations(fitted)),
    ]


_STARTS = {
    "circle": "shapes.circle_start",
    "sphere": "shapes.circle_start",
    "ellipse": "shapes.ellipse_start",
    "cylinder": "shapes.cylinder_start",
}


def _distances(fitted: Fitted) -> Document:
    shape, quality, scale = fitted.request.shape, fitted.quality(), fitted.fits.units.scale[0]
    rms, weight = quality["rms"][0].item(), fitted.fits.spread.weight[0].item()
    weighted, squares = bool(fitted.source.weighting.kind), rms * rms * weight
    header: list[Inline] = [Message("shapes.row"), *fitted.source.labels, *[Math("w")] * weighted, Math("d")]
    footer: list[Any] = [Message("working.total"), *[""] * shape.dimension, *[weight] * weighted, "", squares]
    lowest, highest = (limit[0].item() * scale * bool(rms) for limit in (fitted.form.lowest, fitted.form.highest))
    tube = shape.flat and len(shape.surfaces) > 1
    mean = r"\frac{\sum w d^2}{\sum w}" if weighted else r"\frac{\sum d^2}{n}"
    formula, numbers = (r"2 \max d", r"2 \times #high") if tube else (r"\max d - \min d", "#high - #low")
    if len(shape.surfaces) > 1 and not tube:
        formula = r"\max d_r - \min d_r"
    return [
        Heading(Message("shapes.distances"), 2),
        Paragraph(Message(_SIGNS[shape.flat, len(shape.surfaces)])),
        Grid([*header, Math("w d^2" if weighted else "d^2")], _distance_rows(fitted, bool(rms)), [footer]),
        step(
            rf"\mathrm{{RMS}} = \sqrt{{{mean}}}",
            r"\sqrt{\frac{#squares}{#n}}",
            rms,
            squares=squares,
            n=weight,
        ),
        step(
            f"#label = {formula}",
            numbers,
            quality["form_error"][0].item(),
            label=form_label(fitted),
            high=highest,
            low=lowest,
        ),
    ]


_SIGNS = {
    (True, 1): "shapes.sign_flat",
    (True, 2): "shapes.sign_none",
    (False, 1): "shapes.sign_round",
    (False, 2): "shapes.sign_radial",
}


def _distance_rows(fitted: Fitted, inexact: bool) -> list[Any]:
    def columns(part: Part) -> list[Any]:
        points = part.take(~fitted.is_outlier(part))
        distances = fitted.distances(points) * inexact if len(points.rows) else np.empty(0)
        weights = [] if points.weights is None else [points.weights]
        squares = distances**2 * (weights[0] if weights else 1)
        return [
            points.positions() + 1,
            *(each.floats() for each in points.columns),
            *weights,
            distances,
            squares,
        ]

    end, digits = 1 + fitted.request.shape.dimension, digits_for(fitted)
    return [
        row and [row[0], *(Number(value, digits) for value in row[1:end]), *row[end:]]
        for row in ends(map(columns, fitted.replay()))
    ]
