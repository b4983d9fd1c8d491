"""How often the 95% intervals of shapes hold the truth: `python benchmarks/studies/shape_coverage.py`.

Each row is 4,000 seeded fits of a shape of size 1. It gives the least and the greatest share among its numbers.
"""

import numpy as np

from kaiki import geometry
from kaiki.numeric.distributions import t_critical

TRIALS = 4000
TILT = np.linalg.qr(np.array([[3.0, 1, 1], [1, 3, 0], [2, -1, 2]]))[0]
TILT *= np.sign(TILT[range(3), abs(TILT).argmax(axis=1)])[:, None]
random = np.random.default_rng(0)


def exact(shape, degrees, count):
    """The points without noise, and the true attributes."""
    turn, height = (
        np.linspace(0, np.radians(degrees), count, endpoint=degrees < 360),
        random.uniform(-1, 1, count),
    )
    x, y = np.cos(turn), np.sin(turn)
    down = np.sqrt(np.linspace(0, 1, count)) * np.radians(degrees) / 2
    around = np.arange(count) * 2.4
    cap = np.column_stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    oval = (x + 0.6j * y) * np.exp(0.4j)
    return {
        "line": (np.outer(height, TILT[0]), {"direction": TILT[0]}),
        "plane": (np.column_stack([x, height, 0 * x]) @ TILT, {"normal": TILT[2]}),
        "circle": (np.column_stack([x, y]), {"center": 0, "radius": 1}),
        "circle in space": (
            np.column_stack([x, y, 0 * x]) @ TILT,
            {"center": 0, "radius": 1, "normal": TILT[2]},
        ),
        "sphere": (cap, {"center": 0, "radius": 1}),
        "ellipse": (
            np.column_stack([oval.real, oval.imag]),
            {"center": 0, "semi_axes": [1, 0.6], "angle": 0.4},
        ),
        "cylinder": (np.column_stack([x, y, height]) @ TILT, {"radius": 1, "direction": TILT[2]}),
    }[shape]


def coverage(shape, degrees, count, noise):
    points, truth = exact(shape, degrees, count)
    noisy = np.tile(points, (TRIALS, 1))
    noisy += random.normal(0, noise, noisy.shape)
    fits = geometry.fit_groups(shape.split()[0], noisy, by=np.arange(TRIALS).repeat(count))
    critical = t_critical(0.95, fits.df_residual[0] / (2 if shape in ("line", "circle in space") else 1))
    return np.hstack(
        [(abs(getattr(fits, name) - true) <= critical * fits.std_errors[name]).mean(0) for name, true in truth.items()]
    )


if __name__ == "__main__":
    print("| shape | arc | points | noise | coverage |\n|---|---|---|---|---|")
    for shape in ("line", "plane", "circle", "circle in space", "sphere", "ellipse", "cylinder"):
        for degrees in (360,) if shape in ("line", "plane") else (90, 180, 360):
            for count, noise in ((10, 0.001), (50, 0.001), (50, 0.01)):
                shares = coverage(shape, degrees, count, noise)
                print(f"| {shape} | {degrees}° | {count} | {noise} | {shares.min():.1%} to {shares.max():.1%} |")
