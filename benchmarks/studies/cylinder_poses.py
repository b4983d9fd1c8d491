"""Whether cylinders are found with no start given: `python benchmarks/studies/cylinder_poses.py`.

Each kind is tried in 1,000 seeded poses, sizes and places, with 12 to 200 points and noise of 0.01% to 1% of the
radius. A cylinder is found if its sum of squares is no greater than the true cylinder's.
"""

import numpy as np

from kaiki import geometry

POSES = 1000
KINDS = {  # the range of length ÷ radius, and the arc in degrees
    "ordinary": (1, 5, 360),
    "long": (20, 500, 360),
    "flat": (0.05, 0.3, 360),
    "half-covered": (1, 5, 180),
    "long and half-covered": (20, 500, 180),
    "flat and half-covered": (0.05, 0.3, 180),
    "quarter-covered": (1, 5, 90),
}
random = np.random.default_rng(0)


def found(shortest, longest, degrees):
    count, radius = random.choice([12, 30, 200]), 10 ** random.uniform(-3, 3)
    turn = random.uniform(0, np.radians(degrees), count)
    points = np.column_stack([np.cos(turn), np.sin(turn), random.uniform(0, random.uniform(shortest, longest), count)])
    points += random.normal(0, 10 ** random.uniform(-4, -2), points.shape)
    true_rss = ((np.hypot(*points.T[:2]) - 1) ** 2).sum() * radius**2
    rotation = np.linalg.qr(random.normal(size=(3, 3)))[0]
    return geometry.fit_cylinder((points @ rotation + random.uniform(-1000, 1000, 3)) * radius).rss <= true_rss


if __name__ == "__main__":
    print("| cylinders | found |\n|---|---|")
    for name, kind in KINDS.items():
        print(f"| {name} | {sum(found(*kind) for _ in range(POSES))} of {POSES} |", flush=True)
