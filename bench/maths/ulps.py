#!/usr/bin/env python3
"""Measures the error of OpenCL's mathematical functions, compiled and on the emulator, against mpmath.

At zeros, infinities and NaNs the reference is the C library, for the functions that it has.
"""

import argparse
import ctypes
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np

mp.mp.prec = 200
GROUP = 64
SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan, 1.0, -1.0, 2.0, -3.0, 0.5, -2.5]
LIBM = ctypes.CDLL("libm.so.6")
TYPES: dict[str, Any] = {"half": np.float16, "float": np.float32, "double": np.float64}


def exactly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Works with as many bits as the quotient of any two doubles has."""
    return lambda *operands: mp.workprec(2300)(function)(*operands)


def power(x: Any, y: Any) -> Any:
    if x < 0 and y != mp.floor(y):
        return mp.nan
    size = mp.exp(max(min(y * mp.log(abs(x)), 9999), -9999))
    return -size if x < 0 and y % 2 == 1 else size


def saturating(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(max(min(x, mp.mpf(9999)), mp.mpf(-9999)))


def gamma(x: Any) -> Any:
    return mp.nan if x < 0 and x == mp.floor(x) else mp.gamma(x)


# Each function, with OpenCL's limit in ulps. An `n` is a small integer. lgamma has no limit, and
# is measured in ulps of at least 1, since it crosses zero.
FUNCTIONS: dict[str, tuple[float, Callable[..., Any]]] = {
    "acos(x)": (4, mp.acos),
    "acosh(x)": (4, mp.acosh),
    "acospi(x)": (5, lambda x: mp.acos(x) / mp.pi),
    "asin(x)": (4, mp.asin),
    "asinh(x)": (4, mp.asinh),
    "asinpi(x)": (5, lambda x: mp.asin(x) / mp.pi),
    "atan(x)": (5, mp.atan),
    "atan2(x, y)": (6, mp.atan2),
    "atan2pi(x, y)": (6, lambda y, x: mp.atan2(y, x) / mp.pi),
    "atanh(x)": (5, mp.atanh),
    "atanpi(x)": (5, lambda x: mp.atan(x) / mp.pi),
    "cbrt(x)": (2, lambda x: mp.sign(x) * mp.cbrt(abs(x))),
    "cos(x)": (4, mp.cos),
    "cosh(x)": (4, saturating(mp.cosh)),
    "cospi(x)": (4, mp.cospi),
    "erf(x)": (16, saturating(mp.erf)),
    "erfc(x)": (16, saturating(mp.erfc)),
    "exp(x)": (3, saturating(mp.exp)),
    "exp10(x)": (3, saturating(lambda x: 10**x)),
    "exp2(x)": (3, saturating(lambda x: 2**x)),
    "expm1(x)": (3, saturating(mp.expm1)),
    "fdim(x, y)": (0.5, lambda x, y: max(x - y, 0)),
    "fmod(x, y)": (0, exactly(lambda x, y: mp.sign(x) * (abs(x) % abs(y)))),
    "hypot(x, y)": (4, mp.hypot),
    "lgamma(x)": (16, lambda x: mp.inf if x < 0 and x == mp.floor(x) else mp.loggamma(x).real),
    "log(x)": (3, mp.log),
    "log10(x)": (3, mp.log10),
    "log1p(x)": (2, mp.log1p),
    "log2(x)": (3, lambda x: mp.log(x, 2)),
    "logb(x)": (0, lambda x: mp.frexp(x)[1] - 1),
    "pow(x, y)": (16, power),
    "pown(x, n)": (16, power),
    "powr(x, y)": (16, lambda x, y: power(x, y) if x > 0 else mp.nan),
    "remainder(x, y)": (0, exactly(lambda x, y: x - y * mp.nint(x / y))),
    "rootn(x, n)": (16, lambda x, n: mp.sign(x) * power(abs(x), 1 / n) if x > 0 or n % 2 else mp.nan),
    "round(x)": (0, exactly(lambda x: mp.sign(x) * mp.floor(abs(x) + 0.5))),
    "rsqrt(x)": (2, lambda x: 1 / mp.sqrt(x)),
    "sin(x)": (4, mp.sin),
    "sinh(x)": (4, saturating(mp.sinh)),
    "sinpi(x)": (4, mp.sinpi),
    "sqrt(x)": (3, mp.sqrt),
    "tan(x)": (5, mp.tan),
    "tanh(x)": (5, saturating(mp.tanh)),
    "tanpi(x)": (6, lambda x: mp.sinpi(x) / mp.cospi(x) if mp.cospi(x) else mp.inf * mp.sinpi(x)),
    "tgamma(x)": (16, gamma),
}


def sample(rng: random.Random, kind: Any) -> float:
    """Of any size, of a usual one, or near where something happens."""
    info, sign = np.finfo(kind), rng.choice([1, -1])
    close = 1 + rng.uniform(-1, 1) * 2.0 ** -rng.randint(1, info.nmant)
    choices = [
        math.ldexp(rng.uniform(0.5, 0.99), rng.randint(info.minexp - info.nmant + 2, info.maxexp)),
        rng.uniform(0, 1),
        rng.uniform(0, 8),
        rng.uniform(0, 40),
        rng.uniform(0, info.maxexp),
        close,
        close * rng.randint(1, 999) * math.pi / 2,
    ]
    return float(kind(sign * rng.choice(choices)))


def from_libm(call: str, operands: tuple[float, ...]) -> float | None:
    function = getattr(LIBM, call.split("(")[0], None)
    if function is None or call.endswith("n)"):
        return None
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * len(operands)
    return float(function(*operands))


def error(call: str, operands: tuple[float, ...], found: float, kind: Any) -> float:
    if all(math.isfinite(each) and each != 0 for each in operands):
        exact = FUNCTIONS[call][1](*map(mp.mpf, operands))
        exact = mp.nan if mp.im(exact) else mp.re(exact)
    elif (exact := from_libm(call, operands)) is None:
        return 0
    elif exact == 0 and math.copysign(1, exact) != math.copysign(1, found):
        return math.inf
    if mp.isnan(exact) or math.isnan(found):
        return 0 if mp.isnan(exact) and math.isnan(found) else math.inf
    # An infinity stands for the power of two after the greatest float.
    info = np.finfo(kind)
    beyond = mp.ldexp(1, info.maxexp)
    exact, ours = (max(min(mp.mpf(each), beyond), -beyond) for each in (exact, found))
    size = max(abs(exact), 1 if call == "lgamma(x)" else float(info.tiny))
    return float(abs(ours - exact) / mp.ldexp(1, min(mp.frexp(size)[1], info.maxexp) - 1 - info.nmant))


def worst(args: argparse.Namespace, call: str, name: str, folder: Path) -> tuple[float, tuple[float, ...]]:
    kind, rng = TYPES[name], random.Random(call)
    pairs = [(x, y) for x in SPECIAL for y in SPECIAL]
    pairs += [(sample(rng, kind), sample(rng, kind)) for _ in range(args.groups * GROUP - len(pairs))]
    if call.endswith("n)"):
        pairs = [(x, float(rng.choice([1, -1]) * rng.randint(1, rng.choice([9, 999])))) for x, _ in pairs]
    source, data = folder / "kernel.cl", folder / "data"
    source.write_text(f"""
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void run(global {name} *data) {{
            data += 2 * get_global_id(0);
            {name} x = data[0], y = data[1];
            int n = y;
            data[0] = {call};
        }}""")
    np.array(pairs, kind).tofile(data)
    launch = ["--kernel", "run", "--groups", str(args.groups), "--local", str(GROUP)]
    subprocess.run([args.realgar, "run", source, "--gpu", args.gpu, *launch, "--arg", f"buf:{data}:{data}"], check=True)
    all_operands = [pair[: 1 + call.count(",")] for pair in pairs]
    results = zip(all_operands, np.fromfile(data, kind)[::2], strict=True)
    return max((error(call, operands, float(found), kind), operands) for operands, found in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("realgar", help="the program")
    parser.add_argument("--gpu", default="gfx1100")
    parser.add_argument("--groups", type=int, default=64, help=f"each has {GROUP} inputs")
    args, faults = parser.parse_args(), []
    print("| Function | Limit | Half | Single | Double |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for call, (limit, _) in FUNCTIONS.items():
            found = {name: worst(args, call, name, Path(folder)) for name in TYPES}
            print(f"| `{call}` | {limit} | {' | '.join(f'{ulps:.2f}' for ulps, _ in found.values())} |")
            faults += [f"{name} {call}: {ulps:.2f} at {at}" for name, (ulps, at) in found.items() if ulps > limit]
    print(*faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
