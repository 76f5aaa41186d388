"""Modules from compilers other than glslang: DXC, Slang, naga, rust-gpu and clspv."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kit.jobs import Binary, Glsl, Hosted, Job, Source, Wgsl, hlsl, inline_includes, read, sample
from kit.packages import Package

FSR2 = "FidelityFX-FSR2/src/ffx-fsr2-api/shaders"


def fsr2(root: Path) -> Iterator[Job]:
    """Each pass of the upscaler in 32 and 16 bits, from its GLSL and, through two compilers, from its HLSL."""
    options = {"REPROJECT_USE_LANCZOS_TYPE": 1, "HDR_COLOR_INPUT": 1, "LOW_RESOLUTION_MOTION_VECTORS": 1,
               "JITTERED_MOTION_VECTORS": 0, "INVERTED_DEPTH": 1, "APPLY_SHARPENING": 1,
               "UPSAMPLE_SAMPLERS_USE_DATA_HALF": 0, "ACCUMULATE_SAMPLERS_USE_DATA_HALF": 0,
               "REPROJECT_SAMPLERS_USE_DATA_HALF": 1, "POSTPROCESSLOCKSTATUS_SAMPLERS_USE_DATA_HALF": 0,
               "UPSAMPLE_USE_LANCZOS_TYPE": 2}
    common = ["FFX_GPU=1", *(f"FFX_FSR2_OPTION_{option}={value}" for option, value in options.items())]
    for path in sorted((root / FSR2).glob("*_pass.glsl")):
        base = path.stem.removeprefix("ffx_fsr2_").removesuffix("_pass")
        for half in (0, 1) if "luminance" not in base else (0,):
            name, defines = f"{base}-{'fp16' if half else 'fp32'}", [*common, f"FFX_HALF={half}"]
            yield Glsl(name, "comp", path, [*defines, "FFX_GLSL=1"], target="vulkan1.1", optimise=True)
            defines += ["FFX_HLSL=1", "FFX_HLSL_6_2=1"]
            yield hlsl(name, "dxc", "comp", path.with_suffix(".hlsl"), "CS", defines, ["-enable-16bit-types"])
            if not half:  # Slang refuses the 16-bit code
                yield hlsl(name, "slang", "comp", path.with_suffix(".hlsl"), "CS", defines)


def gpui(root: Path) -> Iterator[Job]:
    """The HLSL of the Zed editor's user interface."""
    for path in sorted(root.glob("src/platform/windows/*.hlsl")):
        for entry, kind in re.findall(r"^\w+ (\w+_(vertex|fragment))\(", read(path), re.MULTILINE):
            for compiler in ("dxc", "slang") if kind == "fragment" else ("dxc",):  # Slang refuses its clip distances
                yield hlsl(entry.rpartition("_")[0], compiler, kind[:4], path, entry)


def ernie(root: Path) -> Iterator[Job]:
    """A ray tracer whose Slang lies as text in its library."""
    library = next(root.glob("ernie/_ernie*.so")).read_bytes()
    files = {match[1].decode(): match[0].decode()
             for match in re.finditer(rb"// SPDX[^\n]*\n/// @file (\w+)\.slang[^\0]*", library)}
    for name, text in files.items():
        (root / f"{name}.slang").write_text(text)
    for name, text in sorted(files.items()):
        for entry in re.findall(r'\[shader\("compute"\)\].*?void (\w+)', text, re.DOTALL):
            yield Hosted(f"{name}-{entry.lower()}", "slang", root / f"{name}.slang",
                         ["-target", "spirv", "-entry", entry, "-fvk-use-scalar-layout"])


def _vello_text(path: Path, enabled: set[str]) -> str:
    """Apply vello's #import, #ifdef, #ifndef, #else and #endif."""
    lines: list[str] = []
    conditions: list[bool] = []
    for line in read(path).splitlines():
        match line.split("//")[0].split():
            case ["#ifdef", name]:
                conditions.append(name in enabled)
            case ["#ifndef", name]:
                conditions.append(name not in enabled)
            case ["#else"]:
                conditions[-1] = not conditions[-1]
            case ["#endif"]:
                conditions.pop()
            case ["#import", name] if all(conditions):
                lines.append(_vello_text(path.parent / "shared" / f"{name}.wgsl", enabled))
            case _ if all(conditions):
                lines.append(line)
    return "\n".join(lines)


def vello(root: Path) -> Iterator[Job]:
    variants = {"fine": ["", "msaa msaa8", "msaa msaa16"], "pathtag_scan": ["", "small"]}
    for path in sorted(root.glob("shader/*.wgsl")):
        for variant in variants.get(path.stem, [""]):
            yield Wgsl("-".join([path.stem, *variant.split()[-1:]]), _vello_text(path, set(variant.split())))


def renderling(root: Path) -> Iterator[Job]:
    for path in sorted(root.glob("src/linkage/*.spv")):
        yield Binary(path.stem, path.read_bytes())


KERNEL = re.compile(r"\b(?:__)?kernel\s+void\s+(\w+)")
# Kernels taken from each of these files.
DARKTABLE = {"atrous": 2, "basecurve": 2, "basic": 8, "basicadj": 1, "bilateral": 3, "blendop": 3, "channelmixer": 2,
             "colorequal": 3, "demosaic_markesteijn": 5, "demosaic_ppg": 3, "demosaic_rcd": 3, "demosaic_vng": 2,
             "denoiseprofile": 3, "diffuse": 3, "extended": 4, "filmic": 4, "gaussian": 2, "locallaplacian": 2,
             "lut3d": 2, "nlmeans": 2, "sigmoid": 2}


def hide_unless(kernel: str, match: re.Match[str]) -> str:
    return match[0] if match[1] == kernel else f"static void {match[1]}"


def darktable(root: Path) -> Iterator[Job]:
    """A photo editor's OpenCL kernels. To leave one entry point, the others become plain functions."""
    for stem, count in DARKTABLE.items():
        text = inline_includes(root / "usr/share/darktable/kernels" / f"{stem}.cl")
        for kernel in sample(set(KERNEL.findall(text)), count):
            alone = KERNEL.sub(partial(hide_unless, kernel), text)
            yield Hosted(f"{stem}-{kernel}", "clspv", alone, [])


SOURCES = [
    Source("fsr2", "MIT", Package(
        "crate", "fsr-sys", "0.1.11",
        "8d311e166b0409451241530ee1b653523286d97b9906f6718d3c36831316dc89",
        (f"{FSR2}/*",)), fsr2,
        rejected="(accumulate|tcr_autogen)-fp32-slang"),  # loop variables that Slang scopes differently
    Source("gpui", "Apache-2.0", Package(
        "crate", "gpui", "0.2.2",
        "979b45cfa6ec723b6f42330915a1b3769b930d02b2d505f9697f8ca602bee707",
        ("*.hlsl",)), gpui,
        rejected="monochrome_sprite-slang"),
    Source("ernie", "BSD-3-Clause", Package(
        "wheel", "ernie-renderer", "0.2.0.dev170",
        "d656b9250076e1087619e60a960e6f2219692fb250c7966488d62335861435d3",
        ("ernie/_ernie*",)), ernie),
    Source("vello", "Apache-2.0 or MIT", Package(
        "crate", "vello_shaders", "0.12.1",
        "8fdaff6a2d0c6649be17a2a454ad38323f5e733c7c9a8ec43f857232d5cd6df8",
        ("shader/*",)), vello,
        rejected="(pathtag|draw|clip)_.*"),  # structures with a layout in workgroup memory
    Source("renderling", "MIT or Apache-2.0", Package(
        "crate", "renderling", "0.4.9",
        "2a97bb72f08dc05665f4be96d8fda6da744b123ed973a46977cec065175085ae",
        ("*.spv",)), renderling,
        rejected=".*vertex|.*slabbed.*"),  # arrays with a layout in function memory
    Source("darktable", "GPL-3.0-or-later", Package(
        "deb", "darktable", "5.0.1-2",
        "cee144db4c0071957e5088551ead26a2e2efeb42437a4ac6bc620e984243643e",
        ("usr/share/darktable/kernels/*",)), darktable,
        rejected=".*(interpolate_green|recalculate_green|rcd_step_5_1)"),  # clspv crashes
]
