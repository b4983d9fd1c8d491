"""Peak memory, each job in a process of its own. Linux only. The largest file takes 4 GB of disk for a moment."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

PEAK = "peak = lambda: int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024\n"
IN_MEMORY = {
    "1e7×1": ("x = random((10**7, 1)); y = x[:, 0] + 1", "kaiki.fit(x[:n], y[:n])"),
    "2e6×10": ("x = random((2 * 10**6, 10)); y = x[:, 0] + 1", "kaiki.fit(x[:n], y[:n])"),
    "2e5×100": ("x = random((2 * 10**5, 100)); y = x[:, 0] + 1", "kaiki.fit(x[:n], y[:n])"),
    "2e6×10, float32": ("x = random((2 * 10**6, 10), 'f'); y = x[:, 0] + 1", "kaiki.fit(x[:n], y[:n])"),
    "degree 5, 2e6 points": ("x, y = random((2, 2 * 10**6))", "kaiki.fit(x[:n], y[:n], degree=5)"),
    "1e6 rows, 1,000 levels": (
        "x, y = random((2, 10**6)); g = np.arange(10**6) % 1000",
        "kaiki.fit_formula('y ~ x + C(g)', {'x': x[:n], 'y': y[:n], 'g': g[:n] % (n // 1000)})",
    ),
}


def run(code):
    done = subprocess.run([sys.executable, "-c", PEAK + code], check=True, capture_output=True, text=True)
    return float(done.stdout.split()[-1])


def in_memory():
    print("| fit | MB above the input and the loaded libraries |\n|---|---|")
    for name, (data, fit) in IN_MEMORY.items():
        start = "import numpy as np, kaiki; random = np.random.default_rng(0).random"
        load = f"for n in [20_000] * 200: {fit}\nopen('/proc/self/clear_refs', 'w').write('5'); before = peak()"
        print(f"| {name} | {run(f'{start}; {data}{chr(10)}{load}; n = len(y); {fit}; print(peak() - before)'):.0f} |")


def from_files(folder):
    print("\n| file of 5 columns | seconds | peak MB of the whole process |\n|---|---|---|")
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(10**7, 5)), [*"abcdy"])
    jobs = {
        "CSV, 1e7 rows": lambda path: frame.write_csv(path, float_precision=6),
        "Parquet, 1e7 rows": frame.write_parquet,
        "Parquet, 1e8 rows": pl.concat([frame.lazy()] * 10).sink_parquet,
    }
    for name, write in jobs.items():
        write(path := Path(folder, "table"))
        code = f"import kaiki; kaiki.fit_formula('y ~ .', {str(path)!r}); print(peak())"
        run(code)
        start = time.perf_counter()
        peak = run(code)
        print(f"| {name} | {time.perf_counter() - start:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    in_memory()
    with tempfile.TemporaryDirectory() as folder:
        from_files(folder)
