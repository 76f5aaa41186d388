#!/usr/bin/env python3
"""Changes one word of each SPIR-V module in a folder, again and again, and looks for a crash."""

import argparse
import random
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path

HEADER_WORDS = 5
GPUS = ["gfx900", "gfx1100", "gfx1201"]


def damaged(module: bytes) -> bytes:
    words = array("I", module)
    at = random.randrange(HEADER_WORDS, len(words))
    old = words[at]
    choices = [0, 1, -1, old + 1, old - 1, old ^ 1 << random.randrange(32), random.randrange(400)]
    words[at] = random.choice(choices) % 2**32
    return words.tobytes()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=40)
    arguments = parser.parse_args()
    modules = [path.read_bytes() for path in sorted(arguments.folder.rglob("*.spv"))]
    for seed in range(arguments.rounds):
        random.seed(seed)
        with tempfile.TemporaryDirectory() as folder:
            for number, module in enumerate(modules):
                Path(folder, f"{number}.spv").write_bytes(damaged(module))
            command = [arguments.program, "stats", folder, "--gpu", random.choice(GPUS)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600, check=False)
        if done.returncode not in (0, 1) or "panicked" in done.stderr:
            print(f"round {seed} crashed:\n{done.stderr[-2000:]}")
            return 1
    print(f"{arguments.rounds * len(modules):,} damaged modules, and no crash")
    return 0 if modules else 1


if __name__ == "__main__":
    sys.exit(main())
