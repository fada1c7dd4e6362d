"""The compiler flags of each file. They follow from a nest's id and the CPU."""

import platform
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from generator import NestId

NESTS_PER_FILE = 100
X86_64_V3 = {"avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe", "xsave"}
OPTIONAL = ("-fno-strict-aliasing", "-fwrapv", "-fno-math-errno")
LTO = {2: "-flto", 4: "-flto=thin"}
WIDTHS = (2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Flags:
    common: tuple[str, ...]
    weft: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(self.common + self.weft)


@cache
def targets() -> list[tuple[str, ...]]:
    cpu = Path("/proc/cpuinfo")
    has_v3 = cpu.exists() and X86_64_V3.issubset(cpu.read_text().split())
    return [(), ("-march=x86-64-v3",) if has_v3 else (), ("-march=native",)]


def flags_for(nest: NestId) -> Flags:
    file = nest.number // NESTS_PER_FILE
    turn, rng = nest.seed + file, Random(f"flags {nest.seed} {file}")
    common = [("-O2", "-O3")[turn % 2], *targets()[turn % 3]]
    common += [flag for flag in OPTIONAL if rng.random() < 0.2]
    # Without `-march` the lanes are AVX2's wherever the processor has it.
    if turn % 3 == 0 and turn % 4 >= 2 and platform.machine() == "x86_64":
        common.append("-mno-avx")
    if turn % 5 in LTO:
        common += [LTO[turn % 5], "-fuse-ld=lld"]
    # The first files are always forced, so that a short run transforms as much as it can.
    if file % 11 == 10:
        return Flags(tuple(common), ())
    width = [f"--weft-width={rng.choice(WIDTHS)}"] if rng.random() < 0.4 else []
    return Flags(tuple(common), ("--weft-force", *width))


def files_of(seed: int, count: int) -> list[list[NestId]]:
    nests = [NestId(seed, number) for number in range(count)]
    return [nests[first : first + NESTS_PER_FILE] for first in range(0, count, NESTS_PER_FILE)]
