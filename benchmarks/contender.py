"""One build of one workload: how to make it, and the best that it has done so far."""

import math
import os
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]

TIMEOUT_SECONDS = 600
TOLERANCE = 1e-3  # for `approx` lines, where floating point is relaxed


class BenchmarkError(Exception):
    """A build or a run went wrong; the message says how."""


def call(
    command: Command, environment: dict[str, str], timeout: float = TIMEOUT_SECONDS
) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command,
            env=os.environ | environment,
            text=True,
            errors="backslashreplace",
            capture_output=True,
            timeout=timeout,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchmarkError(str(error)) from error
    if done.returncode:
        name = Path(command[0]).name
        raise BenchmarkError(f"{name} exited {done.returncode}: {done.stderr.strip()[-300:]}")
    return done


def peak_kibibytes(command: Command, environment: dict[str, str]) -> int:
    """Asks GNU time, because a child of this script would start out with Python's own peak."""
    return int(call(["time", "--format=\n%M", *command], environment).stderr.split()[-1])


def openmp_environment(threads: int) -> dict[str, str]:
    return {"OMP_NUM_THREADS": str(threads), "KMP_DETERMINISTIC_REDUCTION": "1"}


@dataclass
class Contender:
    name: str
    compile_command: Command
    folder: Path
    compile_seconds: float = math.inf
    seconds: float = math.inf
    output: str = ""
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def program(self) -> Path:
        return self.folder / self.name

    @property
    def build_command(self) -> Command:
        return [*self.compile_command, "-lm", "-o", self.program]

    def build(self) -> None:
        start = time.perf_counter()
        call(self.build_command, {})
        self.compile_seconds = min(self.compile_seconds, time.perf_counter() - start)

    def run(self, size: str, threads: int, limit: float | None = None) -> bool:
        """Returns False if the run was stopped after `limit` seconds."""
        environment = openmp_environment(threads) | self.variables
        try:
            done = call([self.program, size], environment, limit or TIMEOUT_SECONDS)
        except BenchmarkError as error:
            if limit and isinstance(error.__cause__, subprocess.TimeoutExpired):
                return False
            raise
        times = re.findall(r"^seconds (\d+\.?\d*(?:e-?\d+)?)$", done.stderr, re.MULTILINE)
        if not times:
            raise BenchmarkError(f"{self.name} printed no 'seconds' line")
        self.seconds = min(self.seconds, sum(map(float, times)))
        self.output = done.stdout
        return True

    def costs(self, size: str, threads: int) -> dict[str, float]:
        return {
            "compile time": self.compile_seconds,
            "compile memory": peak_kibibytes(self.build_command, {}),
            "run memory": peak_kibibytes([self.program, size], openmp_environment(threads)),
        }


def lines_agree(ours: str, theirs: str) -> bool:
    left, right = ours.split(), theirs.split()
    if left[:1] == ["approx"] and left[:-1] == right[:-1]:
        return math.isclose(float(left[-1]), float(right[-1]), rel_tol=TOLERANCE)
    return ours == theirs


def check_output(ours: Contender, reference: Contender, exactly: bool) -> None:
    left, right = ours.output.splitlines(), reference.output.splitlines()
    close = len(left) == len(right) and all(map(lines_agree, left, right))
    if not (left == right if exactly else close):
        raise BenchmarkError(f"{ours.name} printed {left}, {reference.name} printed {right}")
