"""The shapes: which surfaces each lies on, and how it is free to change."""

from typing import NamedTuple

from kaiki.messages import Message
from kaiki.models.geometry.surfaces import (
    ACROSS,
    BALL,
    BEND_A,
    BEND_B,
    BEND_C,
    LEVEL,
    OVAL,
    SHIFT_V,
    SHIFT_W,
    TUBE,
    TURN_U,
    TURN_V,
    TURN_W,
)


class Shape(NamedTuple):
    name: str
    dimension: int
    surfaces: tuple[int, ...]
    """A curve in space is where two surfaces meet at a right angle."""
    free: tuple[int, ...]
    """With two surfaces, the first half of these place the first."""
    span: int
    """The points must spread in this many directions."""
    fewest: int

    @property
    def flat(self) -> bool:
        return BEND_A not in self.free

    @property
    def has_linear_form(self) -> bool:
        return len(self.surfaces) == 1 and self.name != "cylinder"

    @property
    def freedoms(self) -> int:
        """Of each surface."""
        return len(self.free) // len(self.surfaces)


SHAPES = {
    (shape.name, shape.dimension): shape
    for shape in (
        Shape("line", 2, (ACROSS,), (SHIFT_V, TURN_W), 1, 2),
        Shape("line", 3, (ACROSS, LEVEL), (SHIFT_V, TURN_W, SHIFT_W, TURN_V), 1, 2),
        Shape("plane", 3, (LEVEL,), (SHIFT_W, TURN_U, TURN_V), 2, 3),
        Shape("circle", 2, (TUBE,), (SHIFT_V, TURN_W, BEND_A), 2, 3),
        Shape("circle", 3, (TUBE, LEVEL), (SHIFT_V, TURN_W, BEND_A, SHIFT_W, TURN_U, TURN_V), 2, 3),
        Shape("sphere", 3, (BALL,), (SHIFT_V, TURN_U, TURN_W, BEND_A), 3, 4),
        Shape("ellipse", 2, (OVAL,), (SHIFT_V, TURN_W, BEND_A, BEND_B, BEND_C), 2, 5),
        # Up to six cylinders pass through five points.
        Shape("cylinder", 3, (TUBE,), (SHIFT_V, TURN_U, TURN_V, TURN_W, BEND_A), 3, 6),
    )
}
NAMES = tuple(dict.fromkeys(name for name, _ in SHAPES))
_NOUNS = {
    "line": "shapes.line",
    "plane": "shapes.plane",
    "circle": "shapes.circle",
    "sphere": "shapes.sphere",
    "ellipse": "shapes.ellipse",
    "cylinder": "shapes.cylinder",
}


def noun(name: str) -> Message:
    return Message(_NOUNS[name])
