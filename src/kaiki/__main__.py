"""The `kaiki` process: settings that only a program of its own may change, and then the command."""

import atexit
import gc
import os
import sys


def run() -> None:
    # Each of these saves about a tenth of a second. Loading libraries makes many objects and no garbage, and
    # kaiki has threads of its own.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (None if it was closed)
    try:
        from kaiki.cli import main

        main()
    except KeyboardInterrupt:  # while libraries were loading
        sys.exit(130)
    except OSError as error:  # while help was being printed
        sys.exit(str(error))
    finally:
        _drop_unwritten()


def _drop_unwritten() -> None:
    """Output that a full disk refused has been reported. Python would try it again at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    run()
