"""How often the diagnostics speak up about data that meets every assumption."""

from collections import Counter

import numpy as np

import kaiki

TRIALS = 1000
DRAWS = {
    "even x": lambda random, n: np.arange(n),
    "normal x": lambda random, n: random.normal(size=n),
    "3 normal x": lambda random, n: random.normal(size=(n, 3)),
}

if __name__ == "__main__":
    for name, draw in DRAWS.items():
        for n in (6, 10, 20, 50, 200, 2000):
            random, found = np.random.default_rng(n), Counter()
            for _ in range(TRIALS):
                x = draw(random, n)
                notices = kaiki.fit(x, x.reshape(n, -1).sum(axis=1) + random.normal(size=n)).notices
                found.update(["+".join(notice.code for notice in notices)] if notices else [])
            print(f"{name:<11}{n:>5} rows {found.total() / TRIALS:6.1%}  {dict(found)}")
