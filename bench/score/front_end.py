#!/usr/bin/env python3
"""Times realgar's GLSL front end and glslang's library on the corpus: one process and one thread each.

    front_end.py XTASK CORPUS LIBRARY_FOLDER
"""

import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

STAGES = ["vert", "tesc", "tese", "geom", "frag", "comp", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"]
STAGES += ["task", "mesh"]
# The minor numbers of Vulkan, and of its SPIR-V.
VERSIONS = {"vulkan1.0": (0, 0), "vulkan1.1": (1, 3), "vulkan1.2": (2, 5), "vulkan1.3": (3, 6)}
OPTIONS = {"--auto-map-bindings": 1, "--auto-map-locations": 2, "-R": 4}
GLSL = VULKAN = SPIRV = NO_PROFILE = 1
SPIRV_AND_VULKAN_RULES = 8 | 16
RUNS = 3


class Input(ctypes.Structure):
    _fields_ = (
        *[(name, ctypes.c_int) for name in ("language", "stage", "client", "client_version", "target", "version")],
        ("code", ctypes.c_char_p),
        *[(name, ctypes.c_int) for name in ("default_version", "profile", "force", "forward", "messages")],
        ("resource", ctypes.c_void_p),
        ("callbacks", ctypes.c_void_p * 4),
    )


def time_glslang(corpus: Path, folder: Path) -> float:
    records = [json.loads(line) for line in (corpus / "index.jsonl").read_text().splitlines()]
    library = ctypes.CDLL(str(folder / "libglslang.so"))
    limits = ctypes.CDLL(str(folder / "libglslang-default-resource-limits.so"))
    for function in (library.glslang_shader_create, library.glslang_program_create, limits.glslang_default_resource):
        function.restype = ctypes.c_void_p
    start = time.perf_counter()
    library.glslang_initialize_process()
    for record in filter(lambda record: record["glsl"], records):
        flags, stage = record["glslang_args"], STAGES.index(record["stage"])
        vulkan, spirv = VERSIONS[flags[flags.index("--target-env") + 1]]
        source = Input(GLSL, stage, VULKAN, 1 << 22 | vulkan << 12, SPIRV, 1 << 16 | spirv << 8)
        source.code = text = (corpus / record["glsl"]).read_bytes()
        source.default_version, source.profile, source.messages = 100, NO_PROFILE, SPIRV_AND_VULKAN_RULES
        source.resource = limits.glslang_default_resource()
        shader = ctypes.c_void_p(library.glslang_shader_create(ctypes.byref(source)))
        program = ctypes.c_void_p(library.glslang_program_create())
        library.glslang_shader_set_options(shader, sum(OPTIONS.get(flag, 0) for flag in flags))
        # The parser preprocesses for itself, so a pass of its own would count that twice.
        library.glslang_shader_set_preprocessed_code(shader, text)
        is_parsed = library.glslang_shader_parse(shader, ctypes.byref(source))
        library.glslang_program_add_shader(program, shader)
        if not (is_parsed and library.glslang_program_link(program, source.messages)):
            sys.exit(f"glslang refused {record['glsl']}")
        library.glslang_program_SPIRV_generate(program, stage)
        library.glslang_program_delete(program)
        library.glslang_shader_delete(shader)
    return time.perf_counter() - start


def measure(command: list[str]) -> tuple[float, float]:
    """The seconds that the command prints, and its peak memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return float(said), usage.ru_maxrss / 1024


def main() -> None:
    program, corpus, folder = sys.argv[1:]
    if program == "--glslang":
        print(time_glslang(Path(corpus), Path(folder)))
        return
    commands = ([program, "glsl-speed", corpus], [sys.executable, __file__, "--glslang", corpus, folder])
    ours, theirs = (min(measure(command) for _ in range(RUNS)) for command in commands)
    print(f"realgar {ours[0]:.2f} s in {ours[1]:.0f} MB; glslang {theirs[0]:.2f} s in {theirs[1]:.0f} MB")
    print(f"{theirs[0] / ours[0]:.1f} times as fast")


main()
