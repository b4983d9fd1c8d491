"""How often the search ends at or below the residual sum of the true parameters, on seeded random problems.

`python benchmarks/studies/random_curves.py [FIRST_SEED [COUNT]]`. A problem is one to three terms, with x and y
each scaled by 1e-6 to 1e9, and with offsets, uneven spacing and noise. An error counts as a miss.
"""

import re
import sys
import time
from typing import NamedTuple

import numpy as np

import kaiki
from kaiki.formula.expression import arithmetic, evaluate
from kaiki.formula.syntax import parse

# Each term's parameters are a, p, q and r. A term in two spellings is there twice.
TERMS = {
    "decay": "a*exp(-p*x)",
    "decay time": "a*exp(-x/p)",
    "growth": "a*exp(p*x)",
    "power": "a*x^p",
    "gaussian": "a*exp(-(x - p)^2/(2*q^2))",
    "lorentzian": "a/(1 + ((x - p)/q)^2)",
    "lorentzian area": "a*q^2/((x - p)^2 + q^2)",
    "logistic": "a/(1 + exp(-q*(x - p)))",
    "dose response": "a/(1 + (x/p)^q)",
    "michaelis-menten": "a*x/(p + x)",
    "hill": "a*x^q/(p^q + x^q)",
    "gompertz": "a*exp(-exp(-q*(x - p)))",
    "gompertz shift": "a*exp(-p*exp(-q*x))",
    "arrhenius": "a*exp(-p/(8.314*x))",
    "sine": "a*sin(2*pi*p*x + q)",
    "damped sine": "a*exp(-r*x)*sin(p*x + q)",
}
SHIFTABLE = ["gaussian", "lorentzian", "lorentzian area", "logistic", "gompertz", "sine"]


class Problem(NamedTuple):
    kinds: list[str]
    equation: str
    x: np.ndarray
    y: np.ndarray
    truth: dict[str, float]
    true_rss: float


def shape_parameters(kind, x, random):
    def between(low, high):
        return np.exp(random.uniform(np.log(low), np.log(high)))

    span = np.ptp(x)
    inside = x.min() + span * random.uniform(0.15, 0.85)
    rate, steepness, width = between(1, 15) / span, between(6, 40) / span, span * between(0.015, 0.2)
    cycles, phase = between(1.5, min(len(x) / 6, 40)) / span, random.uniform(-3, 3)
    half = x.max() * between(0.05, 0.7)
    return {
        "decay": [rate],
        "decay time": [1 / rate],
        "growth": [rate / 2],
        "power": [random.choice([-1, 1]) * between(0.3, 3)],
        "logistic": [inside, steepness],
        "dose response": [half, between(0.7, 5)],
        "michaelis-menten": [half],
        "hill": [half, between(0.7, 5)],
        "gompertz": [inside, steepness],
        "gompertz shift": [np.exp(min(steepness * inside / 2, 100)), steepness / 2],
        "arrhenius": [8.314 * x.max() * between(2, 30)],
        "sine": [cycles, phase],
        "damped sine": [2 * np.pi * cycles, phase, rate / 3],
    }.get(kind, [inside, width])


def value(equation, x, parameters):
    return evaluate(arithmetic(parse(equation)), {"x": x, **parameters})


def random_problem(seed):
    random = np.random.default_rng(seed)
    kinds = list(random.choice(list(TERMS), random.choice([1, 2, 3], p=[0.45, 0.4, 0.15])))
    if random.random() < 0.3:
        kinds = kinds[:1] * len(kinds)
    rows = int(10 ** random.uniform(1.2, 3)) * len(kinds)
    x = np.linspace(0.01, 1, rows) if random.random() < 0.6 else np.sort(random.uniform(0.01, 1, rows))
    if random.random() < 0.3 and not any("sine" in kind for kind in kinds):
        x = 1000 ** (x - 1)
    elif random.random() < 0.6:
        x = x + 10 ** random.uniform(-1, 4 if set(kinds) <= set(SHIFTABLE) else 0.3)
    x, height = x * 10 ** random.uniform(-6, 9), 10 ** random.uniform(-6, 9)
    terms, truth = [], {}
    for number, kind in enumerate(kinds, 1):
        own = dict(zip("apqr", [1.0, *shape_parameters(kind, x, random)]))
        sign = random.choice([1, -1], p=[0.8, 0.2])
        own["a"] = sign * height * random.uniform(0.3, 1) / abs(value(TERMS[kind], x, own)).max()
        terms.append(re.sub(r"\b([apqr])\b", rf"\g<1>{number}", TERMS[kind]))
        truth |= {f"{name}{number}": own[name] for name in own}
    if random.random() < 0.6:
        terms.append("c")
        truth["c"] = height * random.choice([-1, 1]) * 10 ** random.uniform(-1, 3)
    equation = " + ".join(terms)
    clean = value(equation, x, truth)
    y = clean + np.ptp(clean) * 10 ** random.uniform(-4, -1) * random.normal(size=rows)
    return Problem([str(kind) for kind in kinds], equation, x, y, truth, ((y - clean) ** 2).sum())


def main(first=0, count=300):
    misses, seconds = 0, []
    for seed in range(first, first + count):
        problem, began = random_problem(seed), time.perf_counter()
        try:
            ratio = kaiki.fit_curve(problem.equation, problem.x, problem.y).rss / problem.true_rss
            failure = f"{ratio:.4g} times the true sum" if ratio > 1 + 1e-9 else ""
        except kaiki.FitError as error:
            failure = error.message.code
        seconds.append(time.perf_counter() - began)
        if failure:
            misses += 1
            print(f"seed {seed}: {' + '.join(problem.kinds)}: {failure}", flush=True)
    print(f"{count - misses} of {count} reached; median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
