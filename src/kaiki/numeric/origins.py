"""Where to put each variable's origin, and how much rounding that origin exposes."""

import math

import numpy as np

from kaiki.numeric.basis import Basis, Column, packed
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments
from kaiki.numeric.rows import Rows, usable_rows

SAMPLE = 256


def better_origins(moments: Moments) -> Floats:
    """The same origins, unless one is so far from its variable's mean that ten bits of the sums are wasted."""
    basis, sums, origins = moments.basis, moments.sums, moments.origins
    weight = sums.item(0, 0)
    for variable, shiftable in enumerate(basis.shiftable if weight else ()):
        if shiftable:
            column = basis.positions[Column((variable,))]
            mean = sums.item(packed(column, 0), 0) / weight
            spread = math.sqrt(max(sums.item(packed(column, column), 0) / weight - mean * mean, 0.0))
            if abs(mean) > spread * (32 ** (1 / basis.degrees[variable]) - 1):
                least, greatest = moments.ranges[:, variable]
                origin = min(max(origins[variable] + math.ldexp(mean, moments.exponents[variable]), least), greatest)
                if origin != origins[variable]:
                    origins = origins.copy() if origins is moments.origins else origins
                    origins[variable] = origin
    return origins


def group_origins(rows: Rows, basis: Basis, groups: int) -> Floats:
    """A row of each group's own or, since high powers need the middle, its mean."""
    origins, codes = np.zeros((groups, basis.variables)), rows.codes[0]
    shiftable = [(place, rows.variables[place].values) for place in np.flatnonzero(basis.shiftable).tolist()]
    if max(basis.degrees) > 2:
        usable = usable_rows(rows)
        sizes = np.bincount(codes[usable], minlength=groups)[codes[usable]]
        for place, values in shiftable:
            origins[:, place] = np.bincount(codes[usable], (values[usable] / sizes).astype(np.float64), groups)
        return origins
    chosen = np.full(groups, -1)
    for stride in (rows.size // (16 * groups + 1) | 1, 1):  # a sample nearly always meets every group
        members = np.flatnonzero(usable_rows(rows.take(slice(None, None, stride)))) * stride
        chosen[codes[members]] = members
        if stride == 1 or (chosen >= 0).all():
            break
    for place, values in shiftable:
        origins[chosen >= 0, place] = values[chosen[chosen >= 0]]
    return origins


def input_rounding(rows: Rows, origins: Floats) -> Floats:
    """Whole numbers have not been rounded. That matters, and is checked, where an offset or a short type is."""
    rounding = [variable.rounding() for variable in rows.variables]
    offsets = origins.tolist() if origins.ndim == 1 else [1.0] * len(rounding)
    for place, (variable, relative, offset) in enumerate(zip(rows.variables, rounding, offsets)):
        if relative > 1e-15 or (relative and offset):
            sample = variable.values[:: rows.size // SAMPLE | 1].astype(np.float64)
            if not ((sample != np.rint(sample)) & (sample == sample) | (abs(sample) * relative > 1)).any():
                rounding[place] = 0.0
    return np.array(rounding)
