"""How near robust planes come to the truth: `python benchmarks/studies/robust_plane.py`.

These are the points and the peers that `benchmarks/shapes.py` times. Open3D takes part if it is installed.
"""

import sys
from pathlib import Path

import numpy as np

from kaiki import geometry

sys.path.insert(0, str(Path(__file__).parents[1]))
from shapes import plane, robust_peers

TRUTH = np.array([-0.3, 0.2, 1]) / np.sqrt(1.13)

if __name__ == "__main__":
    print("| outliers | tool | error of the normal (rad) |\n|---|---|---|")
    for share in (0.3, 0.5):
        points = plane(1_000_000, share)
        normals = {name: np.array(job()[0][:3]) for name, job in robust_peers(points).items()}
        for name, normal in ({"kaiki": geometry.fit_plane(points, robust=True).normal} | normals).items():
            print(f"| {share:.0%} | {name} | {np.linalg.norm(np.cross(normal, TRUTH)):.1e} |", flush=True)
