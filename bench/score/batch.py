#!/usr/bin/env python3
"""From the figures that `versus --json` wrote: the slowest modules, peak memory, and two threads."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import realgar, timed_modules

ROUNDS = 7


def peak_megabytes(path: str) -> float:
    # A child of this process would start with Python's own peak.
    command = ["time", "--format", "%M", realgar(), "compile", path, "-o", "-"]
    done = subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(done.stderr) * 1024 / 1e6


def compile_batch(paths: list[Path], jobs: int) -> tuple[float, dict[str, bytes]]:
    """Gives the seconds that it took, and the objects."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([realgar(), "compile", "--jobs", str(jobs), "--out-dir", folder, *paths], check=True)
        seconds = time.perf_counter() - start
        return seconds, {each.name: each.read_bytes() for each in Path(folder).iterdir()}


def main() -> None:
    modules = timed_modules(json.loads(Path(sys.argv[1]).read_text()))
    for compiler in ("realgar", "aco"):
        microseconds, path = max((each[compiler]["least_us"], path) for path, each in modules.items())
        print(f"slowest for {compiler}: {microseconds / 1000:.1f} ms, {path}")
    megabytes, path = max((peak_megabytes(path), path) for path in modules)
    print(f"most memory: {megabytes:.0f} MB, {path}")

    # Objects are named after their inputs, so a batch has each name once.
    paths = list({Path(path).name: Path(path) for path in modules}.values())
    rounds = [(compile_batch(paths, 1), compile_batch(paths, 2)) for _ in range(ROUNDS)]
    if any(one[1] != two[1] for one, two in rounds):
        sys.exit("the objects depend on the number of threads")
    alone, together = (min(each[which][0] for each in rounds) for which in (0, 1))
    print(f"{len(paths)} modules: {alone:.3f} s on one thread, {together:.3f} s on two: {alone / together:.2f} times")


main()
