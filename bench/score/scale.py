#!/usr/bin/env python3
"""Grows shaders in one way at a time, and checks that compiling them costs in proportion.

Each is GLSL, made once at about 10,000 machine instructions and once with ten times as much of
what grows. Time is the thread's processor time from text to code; memory is the process's peak,
less that for an empty shader.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MOST_GROWTH = 13
MOST_MEGABYTES = 300
SMALL = 10_000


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
    milliseconds: float
    megabytes: float


def measure(program: str, source: str, repeat: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path, peak = Path(folder, "grown.comp"), Path(folder, "peak")
        path.write_text(source)
        stats = [program, "stats", "--format", "json", "--repeat", str(repeat), str(path)]
        record = json.loads(subprocess.run(stats, stdout=subprocess.PIPE, check=True).stdout)
        once = [program, "compile", str(path), "--out-dir", folder]
        subprocess.run(["time", "-f", "%M", "-o", str(peak), *once], check=True)
        return Cost(record["instructions"], record["compile_us"] / 1000, int(peak.read_text()) / 1024)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("shapes", nargs="*", help="by default, all")
    parser.add_argument("--repeat", type=int, default=5)
    arguments = parser.parse_args()
    empty = measure(arguments.program, shader(""), 1).megabytes
    print("| What grows | Instructions | ms | MB | Time | Memory |\n|---|--:|--:|--:|--:|--:|")
    holds = True
    for shape in SHAPES:
        if arguments.shapes and shape.__name__ not in arguments.shapes:
            continue
        count = 9
        for _ in range(0 if shape is nesting else 3):
            count = round(count * SMALL / measure(arguments.program, shape(count), 1).instructions)
        small, large = (measure(arguments.program, shape(size), arguments.repeat) for size in (count, 10 * count))
        time, memory = large.milliseconds / small.milliseconds, (large.megabytes - empty) / (small.megabytes - empty)
        holds &= max(time, memory) <= MOST_GROWTH and large.megabytes <= MOST_MEGABYTES
        print(
            f"| {shape.__name__.replace('_', ' ').capitalize()} | {small.instructions:,}; {large.instructions:,} "
            f"| {small.milliseconds:.0f}; {large.milliseconds:.0f} | {small.megabytes:.0f}; {large.megabytes:.0f} "
            f"| {time:.1f} | {memory:.1f} |",
            flush=True,
        )
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
