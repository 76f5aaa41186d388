"""Just enough SPIR-V parsing to find, describe and compare modules."""

import hashlib
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

MAGIC = b"\x03\x02\x23\x07"
HEADER_BYTES = 20

OP_ENTRY_POINT, OP_TYPE_POINTER, OP_FUNCTION, OP_FUNCTION_END, OP_DECORATE = 15, 32, 54, 56, 71
OP_CONSTANT, OP_SPEC_CONSTANT, OP_SPEC_CONSTANT_COMPOSITE, OP_EXECUTION_MODE_ID = 43, 50, 51, 331
WORKGROUP, ARRAY_STRIDE, SPEC_ID, BUILT_IN, WORKGROUP_SIZE, LOCAL_SIZE_ID = 4, 6, 1, 11, 25, 38
USUAL_WORKGROUP = 64
DEBUG_OPS = {2, 3, 4, 5, 6, 7, 8, 317, 330}

STAGES = {
    0: "vert", 1: "tesc", 2: "tese", 3: "geom", 4: "frag", 5: "comp",
    5313: "rgen", 5314: "rint", 5315: "rahit", 5316: "rchit", 5317: "rmiss", 5318: "rcall",
    5364: "task", 5365: "mesh",
}

GENERATORS = {8: "glslang", 13: "shaderc", 14: "dxc", 15: "rust-gpu", 21: "clspv", 28: "naga", 40: "slang"}

# Magic, version 1.x, generator, bound, schema 0, then the first OpCapability.
_START = re.compile(re.escape(MAGIC) + rb"\0[\0-\x06]\x01\0.{8}\0{4}\x11\0\x02\0", re.DOTALL)


@dataclass(frozen=True)
class Summary:
    entries: list[tuple[str | None, str]]
    """Stage (None if it is not one of STAGES) and name of each entry point."""
    version: str
    generator: str
    digest: str
    """Hash of the instructions, debug information left out."""


def instructions(data: bytes, start: int = 0) -> Iterator[tuple[int, int, int]]:
    """Opcode, start and end of each instruction, for as long as they are well formed."""
    position = start + HEADER_BYTES
    while position + 4 <= len(data):
        opcode, words = struct.unpack_from("<HH", data, position)
        end = position + 4 * words
        if words == 0 or end > len(data):
            return
        yield opcode, position, end
        position = end


def summarise(module: bytes) -> Summary:
    entries = []
    digest = hashlib.sha256()
    for opcode, start, end in instructions(module):
        if opcode == OP_ENTRY_POINT:
            (model,) = struct.unpack_from("<I", module, start + 4)
            entries.append((STAGES.get(model), module[start + 12:end].split(b"\0")[0].decode()))
        if opcode not in DEBUG_OPS:
            digest.update(module[start:end])
    low, high = struct.unpack_from("<HH", module, 8)
    generator = GENERATORS.get(high or low, "unknown")  # naga writes its number in the wrong half
    return Summary(entries, f"{module[6]}.{module[5]}", generator, digest.hexdigest())


def without_workgroup_strides(module: bytes) -> bytes:
    """Drop the ArrayStride of arrays in workgroup memory: naga writes it, and Vulkan forbids it."""
    parsed = [struct.unpack_from(f"<{(end - start) // 4}I", module, start) for _, start, end in instructions(module)]
    types = {words[3] for words in parsed if words[0] & 0xFFFF == OP_TYPE_POINTER and words[2] == WORKGROUP}
    kept = [words for words in parsed
            if not (words[0] & 0xFFFF == OP_DECORATE and words[1] in types and words[2] == ARRAY_STRIDE)]
    return module[:HEADER_BYTES] + b"".join(struct.pack(f"<{len(words)}I", *words) for words in kept)


def with_usual_workgroup(module: bytes) -> bytes:
    """Widen a workgroup whose size is left to the application, and so defaults to one invocation.

    The width is the default of another constant with the same SpecId if there is one, else 64.
    """
    parsed = {start: (opcode, *struct.unpack_from(f"<{(end - start) // 4 - 1}I", module, start + 4))
              for opcode, start, end in instructions(module)}
    decorations = [words[1:] for words in parsed.values() if words[0] == OP_DECORATE]
    spec_ids = {words[0]: words[2] for words in decorations if words[1] == SPEC_ID}
    values = {words[2]: words[3] for words in parsed.values() if words[0] in (OP_CONSTANT, OP_SPEC_CONSTANT)}
    size: tuple[int, ...] = ()
    for words in parsed.values():
        if words[0] == OP_EXECUTION_MODE_ID and words[2] == LOCAL_SIZE_ID or words[0] == OP_SPEC_CONSTANT_COMPOSITE and (words[2], BUILT_IN, WORKGROUP_SIZE) in decorations:
            size = words[3:]
    if not size or size[0] not in spec_ids or any(values.get(part) != 1 for part in size):
        return module
    twins = [name for name, spec_id in spec_ids.items() if spec_id == spec_ids[size[0]]]
    width = max(values[name] for name in twins)
    widened = bytearray(module)
    for start, words in parsed.items():
        if words[0] == OP_SPEC_CONSTANT and words[2] in twins:
            struct.pack_into("<I", widened, start + 12, width if width > 1 else USUAL_WORKGROUP)
    return bytes(widened)


def carve(data: bytes) -> Iterator[bytes]:
    """The modules embedded in a binary. Each ends at an OpFunctionEnd that no function follows."""
    for match in _START.finditer(data):
        last = None
        for opcode, start, end in instructions(data, match.start()):
            if start == last and opcode in (8, 317):  # line information between functions
                last = end
            elif start == last and (opcode != OP_FUNCTION or end - start != 20):
                break
            elif opcode == OP_FUNCTION_END:
                last = end
        if last:
            yield data[match.start():last]
