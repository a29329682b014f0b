#!/usr/bin/env python3
"""Rebuilds data/ from the GLSL beside this script. Needs glslang and spirv-opt on PATH.

The committed files come from glslang 16.6.0 and SPIRV-Tools 2026.4. Other versions give other
digests, and the gate's baseline must then be refreshed.
"""

import json
import shutil
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
DATA = SOURCES.parent / "data"
VERSION_CASES = SOURCES.parent / "tests" / "cases" / "versions"

APPLICATION_TAG, MODULE_TAG = 0, 4


def compile_shader(source: Path, optimize: bool) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder) / "module.spv"
        subprocess.run(["glslang", "--quiet", "--target-env", "vulkan1.1", source, "-o", module], check=True)
        if optimize:
            subprocess.run(["spirv-opt", "-O", module, "-o", module], check=True)
        return module.read_bytes()


def shaders(game: str) -> list[Path]:
    """A game's own shaders, and one that all games share, as they do with a common engine."""
    return sorted({*(SOURCES / game).iterdir(), SOURCES / "harbor-lights" / "fullscreen.vert"})


def write_folder(game: str, optimize: bool) -> None:
    (DATA / game).mkdir()
    for source in shaders(game):
        (DATA / game / f"{source.name}.spv").write_bytes(compile_shader(source, optimize))


def varints(words: list[int]) -> bytes:
    encoded = bytearray()
    for word in words:
        while word >= 0x80:
            encoded.append(word & 0x7F | 0x80)
            word >>= 7
        encoded.append(word)
    return bytes(encoded)


def fossilize_hash(words: list[int]) -> int:
    value = 0xCBF29CE484222325
    for word in words:
        value = (value * 0x100000001B3 % 2**64) ^ word
    return value


def record(tag: int, key: int, document: dict[str, object], area: bytes = b"") -> bytes:
    payload = json.dumps({"version": 6, **document}, separators=(",", ":")).encode()
    if area:
        payload += b"\0" + area
    stored = zlib.compress(payload, 9)
    header = struct.pack("<4I", len(stored), 2, zlib.crc32(stored), len(payload))
    return f"{tag:024x}{key:016x}".encode() + header + stored


def module_record(module: bytes) -> bytes:
    words = [word for (word,) in struct.iter_unpack("<I", module)]
    key, area = fossilize_hash([*words, 0]), varints(words)
    entry = {"varintOffset": 0, "varintSize": len(area), "codeSize": len(module), "flags": 0}
    return record(MODULE_TAG, key, {"shaderModules": {f"{key:016x}": entry}}, area)


def write_capture(game: str, application: str) -> None:
    """Each shader both as compiled and optimized, under the name that Fossilize's layer gives."""
    key = fossilize_hash(list(application.encode()))
    versions = {"applicationVersion": 1, "engineVersion": 1, "apiVersion": 1 << 22 | 1 << 12}
    info = {"applicationInfo": {"applicationName": application, **versions}, "physicalDeviceFeatures": {}}
    records = [record(APPLICATION_TAG, key, info)]
    for source in shaders(game):
        records += [module_record(compile_shader(source, optimize)) for optimize in (False, True)]
    (DATA / f"{game}.{key:016x}.1.foz").write_bytes(b"\x81FOSSILIZEDB\0\0\0\x06" + b"".join(records))


def main() -> None:
    shutil.rmtree(DATA, ignore_errors=True)
    DATA.mkdir()
    write_folder("harbor-lights", optimize=False)
    write_folder("orbit-rally", optimize=True)
    write_capture("ember-depths", "Ember Depths")
    shutil.copytree(VERSION_CASES, DATA / "version-cases")


if __name__ == "__main__":
    main()
