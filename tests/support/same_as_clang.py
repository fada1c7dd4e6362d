"""Checks that a program built with Weft behaves as it does when built with Clang.

Builds FILE with Clang, with Weft, and with Weft under --weft-force, at several optimization
settings. Every build must print the same bytes and end with the same status, on 1 and 3 threads.
FLAGS go to every compile, except that Clang gets no --weft-* flag. What follows a `--` goes to
the program.
"""

import argparse
import difflib
import itertools
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

THREAD_COUNTS = (1, 3)
CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
DIFF_LINES = 40


class CheckError(Exception):
    """A build failed, ran too long or disagreed with Clang's; the message says which."""


@dataclass(frozen=True)
class Behaviour:
    status: int
    stdout: bytes

    def lines(self) -> list[str]:
        return [f"status {self.status}", *self.stdout.decode(errors="backslashreplace").split("\n")]


def runs_x86_64_v3() -> bool:
    return {"avx2", "fma", "bmi2"} <= set(Path("/proc/cpuinfo").read_text().split())


def settings(full: bool) -> list[list[str]]:
    if not full:
        return [["-O2"], ["-O3", "-march=native"]]
    targets = [[], ["-march=native"]] + ([["-march=x86-64-v3"]] if runs_x86_64_v3() else [])
    return [[level, *target] for level, target in itertools.product(["-O2", "-O3"], targets)]


def execute(command: list[str], threads: int, timeout: float) -> subprocess.CompletedProcess[bytes]:
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "KMP_DETERMINISTIC_REDUCTION": "1"}
    return subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=timeout,
        check=False,
    )


def observe(compile_command: list[str], arguments: list[str], timeout: float) -> list[Behaviour]:
    """Builds the program, and returns what it does at each of THREAD_COUNTS."""
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder) / "program")
        try:
            built = execute([*compile_command, "-o", program], 1, timeout)
            if built.returncode != 0:
                errors = built.stderr.decode(errors="backslashreplace")
                raise CheckError(f"the build failed: {shlex.join(compile_command)}\n{errors}")
            runs = [execute([program, *arguments], count, timeout) for count in THREAD_COUNTS]
        except subprocess.TimeoutExpired as expired:
            raise CheckError(
                f"{Path(expired.cmd[0]).name} ran over {timeout:g} s: {shlex.join(compile_command)}"
            ) from expired
    return [Behaviour(run.returncode, run.stdout) for run in runs]


def require_same(expected: list[Behaviour], actual: list[Behaviour], command: list[str]) -> None:
    for threads, theirs, ours in zip(THREAD_COUNTS, expected, actual, strict=True):
        if ours != theirs:
            diff = difflib.unified_diff(theirs.lines(), ours.lines(), "clang", "weft", lineterm="")
            heading = f"differs from Clang with OMP_NUM_THREADS={threads}: {shlex.join(command)}"
            raise CheckError("\n".join([heading, *itertools.islice(diff, DIFF_LINES)]))


def check(options: argparse.Namespace, arguments: list[str]) -> None:
    is_cxx = options.file.endswith(CXX_SUFFIXES)
    clang = [options.clang] + (["--driver-mode=g++"] if is_cxx else [])
    weft = str(options.weft / ("weftc++" if is_cxx else "weftcc"))
    for setting in settings(options.full):
        flags = [*setting, "-fopenmp", options.file, *options.flags, "-lm"]
        clang_flags = [flag for flag in flags if not flag.startswith("--weft-")]
        expected = observe([*clang, *clang_flags], arguments, options.timeout)
        for command in ([weft, *flags], [weft, "--weft-force", *flags]):
            require_same(expected, observe(command, arguments, options.timeout), command)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, required=True, metavar="BIN", help="weftcc's folder")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--full", action="store_true", help="cross -O2 and -O3 with each -march")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for a compile or a run")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("flags", nargs=argparse.REMAINDER, metavar="FLAGS")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    try:
        check(parser.parse_args(words[:split]), words[split + 1 :])
    except CheckError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
