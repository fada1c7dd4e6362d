"""Writes compiler/math/Witnesses.cpp, which has to be done anew when a formula changes.

    python3 tests/math/find_witnesses.py build/bin > compiler/math/Witnesses.cpp

It makes variants of each vector routine that differ from it in one fusion of a product with a sum,
as another compiler's build of libm might, and looks for an argument that exposes each variant.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "Inputs"
NAMES = [name + f for f in ("", "f") for name in ("exp", "log", "pow", "sin", "cos", "sincos")]
DIGEST_FACTOR = 0x9E3779B97F4A7C15
FLAGS = ["-O2", "-march=x86-64-v3", "-w"]

FMA = re.compile(r"(%\d+) = (?:tail )?call (<[^>]*>) @llvm\.fma\.\w+\((.*)\)\n")
FENCE = re.compile(r"(%\d+) = (?:tail )?call (<[^>]*>) @llvm\.arithmetic\.fence\.\w+\(.* (%\d+)\)")

FILE = """\
// Written by tests/math/find_witnesses.py.

#include "math/Witnesses.h"

namespace weft::math {{

const Witnesses &witnessesOf(LibmFunction F) {{
  // clang-format off
  static const StringMap<Witnesses> All{{
{entries}
  }};
  // clang-format on
  return All.at(F.name());
}}

}} // namespace weft::math"""


def variants(routine: str) -> Iterator[str]:
    for call in FMA.finditer(routine):
        result, kind, operands = call.groups()
        a, b, c = (each.removeprefix(kind) for each in operands.split(", "))
        apart = f"%product = fmul {kind} {a}, {b}\n{result} = fadd {kind} %product, {c}\n"
        yield routine.replace(call[0], apart)
    for fence in FENCE.finditer(routine):
        result, kind, product = fence.groups()
        factors = re.findall(rf"{product} = fmul <[^>]*> (.*)", routine)[0]
        together = routine.replace(fence[0], f"{result} = fmul contract {kind} {factors}")
        yield re.sub(rf"= (fadd|fsub)(?= .*{result}\b)", r"= \1 contract", together)


def witnesses(module: str, name: str, folder: Path) -> list[list[int]]:
    """The bits of each one's arguments, then those of its results."""
    symbol = re.findall(rf"weft\.math\d+\.{name}\.256", module)[0]
    routine = re.findall(rf"^define [^\n]*@{symbol}\(.*?^}}$", module, re.MULTILINE | re.DOTALL)[0]
    bodies = [routine, *variants(routine)]
    text = [
        body.replace(symbol, f"variant{k}").replace(" comdat", "") for k, body in enumerate(bodies)
    ]
    pointers = ", ".join(f"ptr @variant{k}" for k in range(len(bodies)))
    text.append(f"@routines = constant [{len(bodies)} x ptr] [{pointers}]")
    text.append(f"@routine_count = constant i32 {len(bodies)}")
    rest = re.sub(r"^(define .*?^}|\$[^\n]*)$", "", module, flags=re.MULTILINE | re.DOTALL)
    (folder / "variants.ll").write_text("\n".join([rest.replace(", comdat", ""), *text]))
    defines = {
        "REAL": "float" if name.endswith("f") else "double",
        "ARGUMENTS": 2 if name.startswith("pow") else 1,
        "RESULTS": 2 if name.startswith("sincos") else 1,
        "IS_POSITIVE": int(name.startswith(("log", "pow"))),
    }
    build = ["clang-22", *FLAGS, *(f"-D{key}={value}" for key, value in defines.items())]
    build += [str(INPUTS / "search.c"), "variants.ll", "-lm", "-o", "search"]
    subprocess.run(build, cwd=folder, check=True)
    lines = subprocess.check_output([folder / "search"], text=True).splitlines()
    print(f"{name}: {len(lines)} of {len(bodies) - 1} variants exposed", file=sys.stderr)
    return [[int(word, 16) for word in line.split()] for line in sorted(set(lines))]


def entry(name: str, found: list[list[int]]) -> str:
    count = 2 if name.startswith("pow") else 1
    digest = 0
    for result in (word for each in found for word in each[count:]):
        digest = (digest + result) * DIGEST_FACTOR % 2**64
    words = [f"{word:#x}," for each in found for word in each[:count]]
    rows = "".join(f"\n        {' '.join(words[at : at + 4])}" for at in range(0, len(words), 4))
    return f'      {{"{name}", {{{digest:#x}, {{{rows}}}}}}},'


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    compile_loops = [f"{sys.argv[1]}/weftcc", *FLAGS, "--weft-force", "-S", "-emit-llvm", "-o", "-"]
    module = subprocess.check_output([*compile_loops, INPUTS / "loops.c"], text=True)
    with tempfile.TemporaryDirectory() as folder:
        entries = [entry(name, witnesses(module, name, Path(folder))) for name in NAMES]
    print(FILE.format(entries="\n".join(entries)))


if __name__ == "__main__":
    main()
