"""Checks Weft's code for processors other than this machine's.

aarch64  builds each program for AArch64, and compares it with Clang's build under QEMU.
avx512   compiles each for x86-64-v4, and runs nothing.
wide     builds each for AVX2 at AVX-512's widths, and compares it with Clang's build.

Under --weft-force, each program must have a loop on lanes.
"""

import argparse
import os
import re
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from same_as_clang import (
    CXX_SUFFIXES,
    INTERNAL_ERROR,
    THREAD_COUNTS,
    Behaviour,
    CheckError,
    blaming,
    execute,
    require_same,
)

AVX512_WIDTHS = (16, 32, 64)
TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Program:
    source: Path
    output: Path
    options: argparse.Namespace

    @property
    def is_workload(self) -> bool:
        return self.source.parent.parent.name == "workloads"

    def compile(self, compiler: list[str], flags: list[str]) -> str:
        command = [*compiler, *flags, "-fopenmp", str(self.source), "-o", str(self.output)]
        done = execute(command, os.environ, TIMEOUT_SECONDS)
        messages = done.stderr.decode(errors="backslashreplace")
        if done.returncode != 0 or INTERNAL_ERROR in messages:
            raise CheckError(f"the build failed\n{shlex.join(command)}\n{messages}")
        return messages

    def build_with_clang(self, flags: list[str]) -> None:
        mode = ["--driver-mode=g++"] if self.source.suffix in CXX_SUFFIXES else []
        self.compile([self.options.clang, *mode], flags)

    def build_with_weft(self, flags: list[str]) -> list[int]:
        """Returns the width of each loop that went on lanes."""
        driver = self.options.weft / ("weftc++" if self.source.suffix in CXX_SUFFIXES else "weftcc")
        remarks = self.compile([str(driver), "-Rpass=weft", "-Rpass-missed=weft"], flags)
        widths = [int(width) for width in re.findall(r"remark: loop runs on (\d+) lanes", remarks)]
        if not widths and "--weft-force" in flags:
            raise CheckError("no loop is on lanes")
        return widths

    def run(self, emulator: list[str], threads: int) -> Behaviour:
        command = [*emulator, str(self.output), *(["small"] if self.is_workload else [])]
        openmp = {"OMP_NUM_THREADS": str(threads), "KMP_DETERMINISTIC_REDUCTION": "1"}
        done = execute(command, os.environ | openmp, TIMEOUT_SECONDS)
        if done.returncode != 0:
            errors = done.stderr.decode(errors="backslashreplace")
            raise CheckError(f"ended with status {done.returncode}\n{errors}")
        return Behaviour(done.returncode, done.stdout)

    def compare(
        self, flags: list[str], variants: list[list[str]], emulator: list[str]
    ) -> list[list[int]]:
        """Requires Clang's output of each variant. Returns the widths of each one's loops."""
        with blaming("Clang's build"):
            self.build_with_clang(flags)
            expected = {threads: self.run(emulator, threads) for threads in THREAD_COUNTS}
        widths = []
        for variant in variants:
            with blaming(shlex.join([*flags, *variant])):
                widths.append(self.build_with_weft([*flags, *variant]))
                for threads, theirs in expected.items():
                    require_same(theirs, self.run(emulator, threads), threads)
        return widths


def check_aarch64(program: Program) -> str:
    libomp = program.options.libomp
    flags = ["--target=aarch64-linux-gnu", "-O2", f"-L{libomp}", f"-Wl,-rpath,{libomp}", "-lm"]
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
    # Sums of products stay off lanes on this target while Clang may fuse them.
    settings = [flags, [*flags, "-ffp-contract=off"]] if program.is_workload else [flags]
    results = [program.compare(setting, [[], ["--weft-force"]], emulator) for setting in settings]
    return "; unfused, ".join(
        f"{len(chosen)} loops on lanes, {len(forced)} when forced" for chosen, forced in results
    )


def check_avx512(program: Program) -> str:
    # Without the preference, Clang and Weft keep to 256 bits for this target.
    flags = ["-O3", "-march=x86-64-v4", "-mprefer-vector-width=512", "-S"]
    uses = []
    for variant in ([], ["--weft-force"]):
        with blaming(shlex.join([*flags, *variant])):
            # Clang's own vectorizers are off, so the wide registers are Weft's.
            program.build_with_weft([*flags, *variant, "-fno-vectorize", "-fno-slp-vectorize"])
            uses.append(program.output.read_text().count("%zmm"))
    if not uses[1]:
        raise CheckError("no 512-bit register is used")
    return f"{uses[0]} uses of 512-bit registers, {uses[1]} when forced"


def check_wide(program: Program) -> str:
    variants = [["--weft-force", f"--weft-width={width}"] for width in AVX512_WIDTHS]
    widths = program.compare(["-O2", "-march=x86-64-v3", "-lm"], variants, emulator=[])
    counts = {width: found.count(width) for width, found in zip(AVX512_WIDTHS, widths, strict=True)}
    summary = ", ".join(f"{count} loops on {width} lanes" for width, count in counts.items())
    if 0 in counts.values():
        raise CheckError(summary)
    return summary


CHECKS = {"aarch64": check_aarch64, "avx512": check_avx512, "wide": check_wide}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--weft", type=Path, required=True, metavar="BIN", help="weftcc's folder")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--libomp", type=Path, metavar="DIR", help="holds AArch64's libomp.so")
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("sources", type=Path, nargs="+", metavar="FILE")
    options = parser.parse_args()
    if options.check == "aarch64" and not options.libomp:
        parser.error("aarch64 needs --libomp")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for source in options.sources:
            program = Program(source.resolve(), Path(folder, "program"), options)
            try:
                print(f"{source.name}: {CHECKS[options.check](program)}", flush=True)
            except CheckError as error:
                print(f"{source.name}: FAILED: {error}", flush=True)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
