"""The `kaiki` process: settings that only a program of its own may change, and then the command."""

import atexit
import gc
import os
import sys


def run() -> None:
    # Each of these saves about a tenth of a second. Loading libraries makes many objects and no garbage; kaiki
    # has threads of its own; and Numba would load SciPy's linear algebra, which no kernel uses.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]

    from kaiki.cli import main

    main()


if __name__ == "__main__":
    run()
