"""The rows that a curve is fitted to."""

from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.lanes import Floats


class Sample(NamedTuple):
    variables: list[Floats]
    y: Floats
    roots: Floats | None = None
    """The square roots of the weights."""

    def take(self, rows: Any) -> "Sample":
        roots = None if self.roots is None else self.roots[rows]
        return Sample([variable[rows] for variable in self.variables], self.y[rows], roots)

    def weigh(self, values: Floats) -> Floats:
        return values if self.roots is None else values * self.roots

    def normalised(self) -> "Sample":
        """The same problem with weights that bring y near 1, so that no square overflows."""
        return self._replace(roots=self.weigh(np.full(len(self.y), 1 / unit(abs(self.weigh(self.y)).max()))))

    def thinned(self, size: int, random: "np.random.Generator") -> "Sample":
        """About `size` rows whose sum of squares estimates that of all.

        Rows far from the usual y are likelier to be drawn, and weigh less for it, so a narrow peak is kept.
        """
        if len(self.y) <= size:
            return self
        chances = np.minimum(size * self.emphasis(self.y - np.median(self.y[:: len(self.y) // size])), 1)
        chances[self.ends()] = 1  # a curve that is defined at the ends is likely to be so between them
        rows = np.flatnonzero(random.random(len(chances)) < chances)
        part = self.take(rows)
        return part._replace(roots=part.weigh(chances[rows] ** -0.5))

    def binned(self, size: int) -> "Sample":
        """The means of up to `size` stretches of the one variable, in which noise cancels and a faint peak shows.

        Half the edges are evenly spaced and half follow the rows, so no stretch is long or holds very many.
        """
        [x] = self.variables
        if len(x) <= size:
            return self
        some = np.sort(x[:: len(x) // (8 * size) + 1])
        edges = np.append(some[:: 2 * len(some) // size + 1], np.linspace(some[0], some[-1], size // 2))
        bins = np.searchsorted(np.sort(edges), x, "right")
        weights = None if self.roots is None else (self.roots / self.roots.max()) ** 2
        totals = np.bincount(bins, weights)
        sums = [np.bincount(bins, v if weights is None else v * weights) for v in (x, self.y)]
        return Sample([sums[0] / totals], sums[1] / totals, np.sqrt(totals)).take(totals > 0)

    def ends(self) -> list[Any]:
        """The rows where a variable is least or greatest."""
        return [row for variable in self.variables for row in (variable.argmin(), variable.argmax())]

    def emphasis(self, residuals: Floats) -> Floats:
        """Chances for each row: half of the total is spread evenly, and half by the squared residuals."""
        sizes = abs(self.weigh(residuals))
        squares = (sizes / unit(sizes.max())) ** 2 + 1e-300
        return (1 / len(squares) + squares / squares.sum()) / 2


def unit(size: Any) -> Any:
    """A power of two near `size`, or 1 if that is 0. Dividing by it loses nothing."""
    return np.exp2(np.floor(np.log2(np.abs(size) + (size == 0))))
