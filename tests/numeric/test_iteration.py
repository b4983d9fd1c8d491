import mpmath
import numpy as np
import pytest
from scipy.optimize import least_squares

from kaiki.numeric import iteration
from kaiki.numeric.iteration import CONVERGED, EPSILON, EXHAUSTED, STALLED, UNDEFINED, minimise, normal_matrix

X = np.linspace(0, 4, 12)
Y = 3 * np.exp(-0.7 * X) + 0.2 * np.random.default_rng(1).normal(size=(50, 12))


@pytest.fixture(autouse=True, params=["interpreted", "compiled"])
def form(request, monkeypatch):
    kernel = iteration._advance
    monkeypatch.setattr(kernel, "pick", lambda seconds: getattr(kernel, request.param))


def decay(points, problems):
    a, b = points.T[:, :, None]
    shape = np.exp(-b * X)
    return normal_matrix(np.stack([shape, -a * X * shape, a * shape - Y[problems]], axis=1))


def test_converges_to_the_last_digits():
    outcome = minimise(decay, np.ones((50, 2)))
    assert (outcome.status == CONVERGED).all()

    def slopes(a, b):
        terms = [(mpmath.exp(-b * x), x, y) for x, y in zip(X.tolist(), Y[7].tolist())]
        return sum((a * e - y) * e for e, _, y in terms), sum((a * e - y) * e * x for e, x, y in terms)

    with mpmath.workdps(40):
        exact = [float(value) for value in mpmath.findroot(slopes, tuple(outcome.parameters[7]))]
    np.testing.assert_allclose(outcome.parameters[7], exact, rtol=1e-13)


def test_a_problem_does_not_depend_on_its_neighbours():
    together = minimise(decay, np.ones((50, 2)))
    alone = minimise(lambda points, _: decay(points, [31]), np.ones((1, 2)))
    np.testing.assert_allclose(alone.parameters[0], together.parameters[31], rtol=1e-13)


def test_bounds_agree_with_scipy():
    bounds = np.array([[0, 0.9], [2.9, 5]])
    outcome = minimise(decay, np.ones((5, 2)), bounds=bounds)
    assert (outcome.status == CONVERGED).all()
    for y, found in zip(Y, outcome.parameters):
        peer = least_squares(lambda p, y=y: p[0] * np.exp(-p[1] * X) - y, [1, 1], bounds=bounds, gtol=1e-14)
        np.testing.assert_allclose(found, peer.x, rtol=1e-5)


def test_a_custom_move_keeps_a_direction_on_the_circle():
    cloud = np.random.default_rng(2).normal(size=(2, 40)) * [[3], [1]]

    def across(points):
        return points[:, ::-1] * [-1, 1]

    def move(points, steps):
        return points * np.cos(steps) + across(points) * np.sin(steps)

    def linearise(points, _):
        return normal_matrix(np.stack([across(points) @ cloud, points @ cloud], axis=1))

    outcome = minimise(linearise, np.array([[0.6, 0.8]]), move=move, noise=EPSILON * np.linalg.norm(cloud))
    np.testing.assert_allclose(abs(outcome.parameters[0]), abs(np.linalg.svd(cloud)[0][:, 1]), rtol=1e-12)


def test_says_why_it_stopped():
    assert minimise(decay, np.array([[1, -1e9], [1, 1]])).status.tolist() == [UNDEFINED, CONVERGED]
    assert minimise(decay, np.ones((1, 2)), limit=2).status[0] == EXHAUSTED

    def kink(points, _):
        return normal_matrix(np.stack([np.sign(points - 1), abs(points - 1) + 1], axis=1))

    assert minimise(kink, np.array([[np.pi]]), limit=500).status[0] in (STALLED, CONVERGED)
