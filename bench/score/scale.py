#!/usr/bin/env python3
"""Grows shaders in one way at a time, and checks that compiling them costs in proportion.

Each is GLSL, made at about 10,000 machine instructions and at about 100,000. A fresh cost is that of a
whole run of the program, less that for an empty shader. A warm time is from text to code, in a process
that has compiled the shader before.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

MOST_GROWTH = 13
MOST_MEGABYTES = 300
SMALL = 10_000
LARGE = 100_000


def shader(body: str, declarations: str = "") -> str:
    return f"""#version 450
#extension GL_EXT_control_flow_attributes : enable
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
layout(binding = 1) readonly buffer Inputs {{ uint inputs[]; }};
{declarations}
void main() {{
uint i = gl_GlobalInvocationID.x, x = inputs[i], y = inputs[i + 1];
{body}
data[i] = x;
}}
"""


def each(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(map(line, range(count)))


def step(number: int | str) -> str:
    return f"x = (x * y + {number}u) ^ (x >> 3);"


def straight(count: int) -> str:
    return shader(each(count, step))


def branches(count: int) -> str:
    return shader(each(count, lambda k: f"if (x > {k}u) {{ {step(k)} data[x] = y; }}"))


def nesting(count: int) -> str:
    """The depth grows, to 90. Each level is as large as that takes."""
    level = each(SMALL // 9 // 4, step)
    return shader(each(count, lambda k: f"if (x > {k}u) {{ {level}") + each(count, lambda _: "data[x] = y; }"))


def cases(count: int) -> str:
    return shader("switch (y) {" + each(count, lambda k: f"case {k}u: {step(k)} data[x] = y; break;") + "}")


def live_values(count: int) -> str:
    """Each is made from the one before, and they are used in the opposite order."""
    made = each(count, lambda k: f"x = x * y ^ {k}u; uint v{k} = x;")
    return shader(made + each(count, lambda k: f"x = x * v{count - 1 - k} ^ y;"))


def variables(count: int) -> str:
    """Each is written in a branch, and read after it."""
    declared = each(count, lambda k: f"uint v{k} = y;")
    return shader(declared + each(count, lambda k: f"if (x > {k}u) v{k} = x * y; x ^= v{k};"))


def stores(count: int) -> str:
    return shader(each(count, lambda k: f"{step(k)} data[i + {2 * k + 1}u] = x;"))


def calls(count: int) -> str:
    functions = each(count, lambda k: f"uint f{k}(uint x, uint y) {{ {step(k)} return x; }}")
    return shader(each(count, lambda k: f"x = f{k}(x, y);"), functions)


def unrolled_trips(count: int) -> str:
    body = each(60, lambda _: "x = x * y ^ k;")
    return shader(f"[[unroll]] for (uint k = 1; k <= {count}u; k++) {{ {body} }}")


def loops(count: int) -> str:
    return shader(each(count, lambda k: f"while (x > {k + 1}u) {{ {step(k)} }} x += y;"))


def early_returns(count: int) -> str:
    return shader(each(count, lambda k: f"{step(k)} if (x == {k}u) {{ data[x] = y; return; }}"))


def breaks(count: int) -> str:
    body = each(count, lambda k: f"{step(k)} if (x == {k}u) break;")
    return shader(f"while (x != y) {{ {body} }}")


def loads(count: int) -> str:
    return shader(each(count, lambda k: f"x = x * y ^ inputs[i + {k}u];"))


def scattered_stores(count: int) -> str:
    return shader(each(count, lambda k: f"data[x] = y; x = data[x ^ {k}u];"))


def values_live_round_a_loop(count: int) -> str:
    declared = each(count, lambda k: f"uint v{k} = y ^ {k}u;")
    body = each(count, lambda k: f"v{k} *= x; x ^= v{k};")
    return shader(f"{declared} while (x != y) {{ {body} }}")


def uniform_live_values(count: int) -> str:
    made = each(count, lambda k: f"u = u * u ^ {k}u; uint v{k} = u;")
    return shader("uint u = inputs[0];" + made + each(count, lambda k: f"u = u * v{count - 1 - k} + 1;") + "x = u;")


def array_elements(count: int) -> str:
    return shader(f"uint a[{count}];" + each(count, lambda k: f"{step(k)} a[{k}] = x;") + "x = a[x];")


SHAPES = [
    straight,
    branches,
    loops,
    early_returns,
    breaks,
    nesting,
    cases,
    live_values,
    uniform_live_values,
    values_live_round_a_loop,
    variables,
    array_elements,
    loads,
    stores,
    scattered_stores,
    calls,
    unrolled_trips,
]


@dataclass
class Cost:
    instructions: int
    warm_milliseconds: float
    milliseconds: float
    megabytes: float


def statistics(program: str, source: str, repeat: int) -> dict[str, int]:
    with tempfile.NamedTemporaryFile("w", suffix=".comp") as file:
        print(source, file=file, flush=True)
        command = [program, "stats", "--format", "json", "--repeat", str(repeat), file.name]
        record: dict[str, int] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return record


def run(program: str, source: str) -> Cost:
    record = statistics(program, source, 2)
    with tempfile.TemporaryDirectory() as folder:
        path, peak = Path(folder, "grown.comp"), Path(folder, "peak")
        path.write_text(source)
        # A child of this process would start with its peak, so a small one stands between.
        command = ["time", "-f", "%M", "-o", str(peak), program, "compile", str(path), "--out-dir", folder]
        _, status, usage = os.wait4(os.posix_spawnp("time", command, os.environ), 0)
        if status:
            sys.exit(f"{program} failed")
        milliseconds, megabytes = 1000 * (usage.ru_utime + usage.ru_stime), int(peak.read_text()) / 1024
    return Cost(record["instructions"], record["compile_us"] / 1000, milliseconds, megabytes)


def measure(program: str, sources: list[str], rounds: int) -> list[Cost]:
    """The least of each figure. The shaders take turns, so that a slow spell slows them all."""
    turns = [[astuple(run(program, source)) for source in sources] for _ in range(rounds)]
    return [Cost(*map(min, zip(*runs))) for runs in zip(*turns)]


def grown(program: str, shape: Callable[[int], str], instructions: int) -> str:
    """Spilling makes code grow unevenly, so the size is found by the secant method."""
    last, count = (0, 0), 9
    for _ in range(8):
        made = statistics(program, shape(count), 1)["instructions"]
        if abs(made - instructions) < instructions / 80 or made == last[1]:
            break
        step = (instructions - made) * (count - last[0]) / (made - last[1])
        last, count = (count, made), min(count + round(step), 20 * count)
    return shape(count)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("shapes", nargs="*", help="by default, all")
    parser.add_argument("--repeat", type=int, default=5)
    arguments = parser.parse_args()
    program, repeat = arguments.program, arguments.repeat
    print("| What grows | Instructions | ms | MB | Time | Memory | Warm time |\n|---|--:|--:|--:|--:|--:|--:|")
    holds = True
    for shape in SHAPES:
        if arguments.shapes and shape.__name__ not in arguments.shapes:
            continue
        sources = [shader(""), grown(program, shape, SMALL), grown(program, shape, LARGE)]
        empty, small, large = measure(program, sources, repeat)
        time = (large.milliseconds - empty.milliseconds) / (small.milliseconds - empty.milliseconds)
        memory = (large.megabytes - empty.megabytes) / (small.megabytes - empty.megabytes)
        warm = large.warm_milliseconds / small.warm_milliseconds
        holds &= max(time, memory, warm) <= MOST_GROWTH and large.megabytes <= MOST_MEGABYTES
        print(
            f"| {shape.__name__.replace('_', ' ').capitalize()} | {small.instructions:,}; {large.instructions:,} "
            f"| {small.milliseconds:.0f}; {large.milliseconds:.0f} | {small.megabytes:.0f}; {large.megabytes:.0f} "
            f"| {time:.1f} | {memory:.1f} | {warm:.1f} |",
            flush=True,
        )
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
