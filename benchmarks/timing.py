"""Times contenders in turn, and prints the tables that docs/benchmarks.md quotes."""

import os
import statistics
import sys
import time

SLOWING = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
if slowing := [name for name in SLOWING if name in os.environ]:
    sys.exit(f"Unset {', '.join(slowing)}: these distort timings.")


def race(contenders, runs, patience=float("inf")):
    """Call each `function(run)` by turns. Return each one's median seconds and its results.

    A contender that has used `patience` seconds is not run again.
    """
    seconds, results = ({name: [] for name in contenders} for _ in range(2))
    for run in range(runs):
        for name, function in contenders.items():
            if sum(seconds[name]) > patience:
                continue
            start = time.perf_counter()
            results[name].append(function(run))
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}, results


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.4g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )
