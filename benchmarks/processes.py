"""Whole processes: seconds from start to exit, and peak memory.

python benchmarks/processes.py DATA
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from timing import row

SMALL_MAP = (
    "import numpy, vicinal; vicinal.TSNE().fit(numpy.random.default_rng(0).random((%d, 50)))"
)


def measure(title, arguments, runs=1, **environment):
    seconds, peak = [], 0
    for _ in range(runs):
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen(
            [sys.executable, *arguments], env=os.environ | environment, **quiet
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{title} failed")
        seconds.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss)
    row(title, statistics.median(seconds), peak // 1024)


def write_crops(photos, folder, count):
    folder.mkdir()
    for number, path in enumerate(photos):
        photo = Image.open(path)
        for shift in range(count // len(photos)):
            photo.crop((shift, shift, shift + 160, shift + 160)).save(
                folder / f"{number}-{shift}.jpg"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    flowers, command = data / "flowers-ccby-500/images", ("-m", "vicinal")
    row("process", "seconds", "peak MB")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ |= {"VICINAL_HOME": name, "NUMBA_CACHE_DIR": name}
        measure("`vicinal --help`", [*command, "--help"], 9)
        measure("the first t-SNE ever, which compiles (10,000 x 50)", ["-c", SMALL_MAP % 10_000])
        measure("import, and t-SNE of 2,000 x 50", ["-c", SMALL_MAP % 2000], 5)
        explore = [*command, "explore", flowers, "-o", scratch / "page.html"]
        measure("`explore`, 500 photos", explore)
        measure("`explore` again", explore, 5)
        measure("`search` by words", [*command, "search", flowers, "a bee"], 5)
        photos = sorted((data / "flickr8k-test-224/images").iterdir())
        for count in (1000, 50_000):
            write_crops(photos, scratch / str(count), count)
            measure(
                f"`embed --model pixels`, {count:,} images",
                [*command, "embed", scratch / str(count), "--model", "pixels"],
            )


if __name__ == "__main__":
    main()
