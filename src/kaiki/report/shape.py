"""The summary of a fitted shape."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kaiki.messages import Message
from kaiki.models.geometry.fitted import Fitted
from kaiki.models.geometry.shapes import noun
from kaiki.numeric.distributions import chi_square_p_value
from kaiki.report.document import (
    Document,
    Equation,
    Facts,
    Grid,
    Heading,
    Inline,
    Math,
    Notice,
    Number,
    Paragraph,
    matrix,
    series,
)
from kaiki.report.estimates import p_value

_FORM_ERRORS = {
    "line": "shapes.straightness",
    "plane": "shapes.flatness",
    "circle": "shapes.roundness",
    "sphere": "shapes.sphericity",
    "ellipse": "shapes.profile",
    "cylinder": "shapes.cylindricity",
}
_WEIGHTED = {"weights": "linear.by_weights", "sigma": "linear.by_sigma", "counts": "linear.by_counts"}
_LABELS = {
    "center": "shapes.center",
    "radius": "shapes.radius",
    "point": "shapes.point",
    "normal": "shapes.normal",
    "direction": "shapes.direction",
    "angle": "shapes.angle",
}


def shape_summary(fitted: Fitted) -> Document:
    weighting = fitted.source.weighting
    return [
        Heading(title(fitted)),
        Equation(equations(fitted)),
        estimates_grid(fitted),
        Facts(_facts(fitted)),
        *([Paragraph(Message(_WEIGHTED[weighting.kind], name=weighting.label))] if weighting.kind else []),
        *_outliers(fitted),
        *map(Notice, [*fitted.reading_notices(), *fitted.doubts()]),
    ]


def title(fitted: Fitted) -> Message:
    key = "shapes.title_algebraic" if fitted.request.algebraic else "shapes.title_geometric"
    return Message(key, shape=noun(fitted.request.shape.name), names=list(fitted.source.names))


def form_label(fitted: Fitted) -> Message:
    return Message(_FORM_ERRORS[fitted.request.shape.name])


def labels(fitted: Fitted, attribute: str) -> list[Inline]:
    """One for each of an attribute's components."""
    shape = fitted.request.shape
    if attribute == "coefficients":
        return list("abc"[: shape.dimension] if shape.flat else "ABCD"[: shape.dimension + 1])
    if attribute == "semi_axes":
        return [Message("shapes.semi_major"), Message("shapes.semi_minor")]
    label = Message(_LABELS[attribute])
    if attribute in ("radius", "angle"):
        return [label]
    return [Message("shapes.component", label=label, name=name) for name in fitted.source.labels]


def components(fitted: Fitted) -> Iterator[tuple[Inline, float, float]]:
    """The label, value and standard error of each number that describes the first shape."""
    for attribute, (values, errors) in fitted.fits.readings.items():
        yield from zip(labels(fitted, attribute), np.ravel(values[0]).tolist(), np.ravel(errors[0]).tolist())
        if attribute == "angle":
            yield Message("shapes.angle_degrees"), math.degrees(values[0]), math.degrees(errors[0])


def estimates_grid(fitted: Fitted) -> Grid:
    level, critical = Number(fitted.request.level, style="percent"), fitted.critical().item()
    ends = [Message(key, level=level) for key in ("linear.lower", "linear.upper")]
    rows = []
    for label, value, error in components(fitted):
        digits = _digits(abs(value) / (1e4 * error)) if 0 < error < math.inf else digits_for(fitted)
        low, high = value - critical * error, value + critical * error
        rows.append([label, Number(value, digits), Number(error, 4), Number(low, digits), Number(high, digits)])
    return Grid(["", Message("shapes.estimate"), Message("linear.std_error"), *ends], rows)


def digits_for(fitted: Fitted) -> int:
    """Enough to place the shape among its points, however far off they are, or its centre is."""
    (base, scale), center = fitted.fits.units, fitted.fits.readings.get("center")
    places = np.fmax(abs(base), abs(center.value.T)) if center else abs(base)
    return _digits(float(np.nanmax(places / scale, initial=1.0)))


def _digits(ratio: float) -> int:
    """Enough to show a number to a millionth of something that is `ratio` times smaller."""
    return 7 + int(math.log10(min(max(ratio, 1), 1e8)))


def equations(fitted: Fitted) -> list[Math]:
    """The textbook's form, if that is what was fitted, and then the standard one."""
    shape, names, digits = fitted.request.shape, fitted.source.labels, digits_for(fitted)
    found = {name: reading.value[0] for name, reading in fitted.fits.readings.items()}
    write = _Writer(names, digits)
    lines = [write.textbook(shape.flat, found["coefficients"])] if "coefficients" in found else []
    if shape.name == "ellipse":
        return [write.ellipse(found["center"], found["semi_axes"], found["angle"])]
    if shape.name == "cylinder":
        slots = write.axis(found["point"], found["direction"])
        return [Math(r"\left\|(#at - #point) \times #way\right\| = #r", r=Number(found["radius"], digits), **slots)]
    if "radius" in found:
        lines.append(write.sphere(found["center"], found["radius"]))
    if "normal" not in found and shape.flat:
        lines.append(Math("#at = #point + t #way", **write.axis(found["point"], found["direction"])))
    elif "normal" in found and "coefficients" not in found:
        lines.append(write.plane(found["normal"], found["point" if shape.flat else "center"]))
    return lines


class _Writer:
    def __init__(self, names: Sequence[str], digits: int) -> None:
        self.names, self.digits = names, digits

    def textbook(self, flat: bool, coefficients: Sequence[float]) -> Math:
        if flat:
            return Math("#last = #rest", last=self.names[-1], rest=self._sum(coefficients, [*self.names[:-1], None]))
        squares = [Math("#name^2", name=name) for name in self.names]
        terms = self._sum([1] * len(squares) + list(coefficients), [*squares, *self.names, None])
        return Math("#terms = 0", terms=terms)

    def plane(self, normal: Sequence[float], point: Sequence[float]) -> Math:
        products = np.multiply(normal, point)
        offset = products.sum() if abs(products.sum()) > 1e-15 * abs(products).sum() else 0.0
        return Math("#terms = #offset", terms=self._sum(normal, self.names), offset=Number(offset, self.digits))

    def sphere(self, center: Sequence[float], radius: float) -> Math:
        squares = series([Math("#arm^2", arm=arm) for arm in self._arms(center)])
        return Math("#squares = #r^2", squares=squares, r=Number(radius, self.digits))

    def ellipse(self, center: Sequence[float], semi_axes: Sequence[float], angle: float) -> Math:
        cosine, sine = round(math.cos(angle), 15), math.sin(angle)
        p, q = (self._sum(way, self._arms(center)) for way in ((cosine, sine), (-sine, cosine)))
        a, b = (Number(length, self.digits) for length in semi_axes)
        return Math(r"\frac{(#p)^2}{#a^2} + \frac{(#q)^2}{#b^2} = 1", p=p, q=q, a=a, b=b)

    def axis(self, point: Sequence[float], direction: Sequence[float]) -> dict[str, Math]:
        return {
            "at": matrix([[name] for name in self.names]),
            "point": matrix([[Number(value, self.digits)] for value in point]),
            "way": matrix([[value] for value in direction]),
        }

    def _arms(self, center: Sequence[float]) -> list[Inline]:
        return [
            Math("(#name - #value)", name=name, value=Number(value, self.digits)) if value else name
            for name, value in zip(self.names, center)
        ]

    def _sum(self, factors: Sequence[float], terms: Sequence[Inline]) -> Math:
        """A term that is None is the constant."""
        return series(
            [
                term
                if factor == 1 and term
                else Math("#k #term" if term else "#k", k=Number(factor, self.digits), term=term)
                for factor, term in zip(factors, terms)
                if factor
            ]
        )


def _facts(fitted: Fitted) -> list[tuple[Inline, Inline]]:
    quality = {name: values[0].item() for name, values in fitted.quality().items()}
    facts: list[tuple[Inline, Inline]] = [
        (Message("shapes.n"), int(fitted.fits.n[0])),
        (Message("shapes.rms"), quality["rms"]),
        (Message("shapes.peak_to_valley", label=form_label(fitted)), quality["form_error"]),
    ]
    if fitted.request.known_sigma:
        df = quality["df_residual"]
        facts.append((Message("linear.chi_square", df=df), quality["rss"]))
        facts.append((Message("linear.chi_square_p"), p_value(chi_square_p_value(quality["rss"], df))))
    return facts


def _outliers(fitted: Fitted) -> Document:
    if fitted.outliers is None:
        return []
    rows, request = fitted.outliers.rows, fitted.request
    if not len(rows):
        return [Paragraph(Message("shapes.no_outliers"))]
    limit: Inline = Number(fitted.outliers.cutoffs[0], 3)
    if request.threshold is None and fitted.source.weighting.kind in ("weights", "sigma"):
        limit = Message("shapes.limit_in_sigmas" if request.known_sigma else "shapes.limit_by_weight", limit=limit)
    return [Paragraph(Message("shapes.outliers", count=len(rows), limit=limit, rows=(rows + 1).tolist()))]
