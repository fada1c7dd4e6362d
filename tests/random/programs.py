"""Writes files of nests, builds them and runs them."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from generator import NestId, generate

CLANG = "clang-22"
THREADS = (1, 3)
ENVIRONMENT = {"KMP_DETERMINISTIC_REDUCTION": "1", "OMP_WAIT_POLICY": "passive"}
RUN_SECONDS = 900  # The harness also limits each nest.
DEVICE_FAULT = "exited with status 99"  # From support/offloaded.py.
SECOND_FILE = ".second.c"  # The suffix of the file that defines some of the callees.
HASH = re.compile(r"[0-9a-f]{16}")

# What a nest gave at each of THREADS: a hash, or how the program ended.
Outcome = tuple[str, ...]


@dataclass(frozen=True)
class Finished:
    output: str
    errors: str
    problem: str  # Empty after exit status 0.


@dataclass(frozen=True)
class Source:
    path: Path
    lines: dict[NestId, range]

    def nest_at(self, line: int) -> NestId | None:
        return next((nest for nest, lines in self.lines.items() if line in lines), None)


class DeviceFault(Exception):
    """The device or its checker complained, about no nest in particular."""


def describe_status(status: int) -> str:
    if -status in (signal.SIGALRM, signal.SIGPROF):
        return "timed out"
    if status < 0:
        return f"died of {signal.Signals(-status).name}"
    return f"exited with status {status}" if status else ""


def execute(command: Sequence[str], seconds: float, **variables: str) -> Finished:
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        env={**os.environ, **variables},
        process_group=0,  # So that a driver's children end with it.
    ) as process:
        try:
            return Finished(*process.communicate(timeout=seconds), describe_status(process.wait()))
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return Finished(*process.communicate(), "timed out")
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise


def prepare_harness(directory: Path) -> Finished:
    here = Path(__file__).parent
    shutil.copy(here / "harness.h", directory)
    source, target = str(here / "harness.c"), str(directory / "harness.o")
    return execute([CLANG, "-O2", "-fPIC", "-c", source, "-o", target], 120)


def write_source(path: Path, nests: Sequence[NestId]) -> Source:
    text, lines = ['#include "harness.h"', ""], {}
    for nest in nests:
        first = len(text) + 1
        text += generate(nest)
        lines[nest] = range(first, len(text) + 1)
    entries = "".join(f"&{nest.function}_entry, " for nest in nests)
    table = f"const struct nest *const nests[] = {{{entries}NULL}};"
    path.write_text("\n".join([*text, "#ifndef SECOND_FILE", table, "#endif", ""]))
    path.with_suffix(SECOND_FILE).write_text(f'#define SECOND_FILE\n#include "{path.name}"\n')
    return Source(path, lines)


def build_command(compiler: Sequence[str], source: Path, program: Path) -> list[str]:
    inputs = [str(source), str(source.with_suffix(SECOND_FILE)), str(source.with_name("harness.o"))]
    return [*compiler, "-w", "-fopenmp", *inputs, "-lm", "-o", str(program)]


def build(compiler: Sequence[str], source: Source, program: Path) -> Finished:
    command = [*build_command(compiler, source.path, program), "-fno-caret-diagnostics"]
    return execute(command, 30 + 2 * len(source.lines))


def run_on(program: Sequence[str], nests: Sequence[NestId], threads: int) -> list[str]:
    """One result a nest. After a crash or a hang, the program restarts at the next nest."""
    results: list[str] = []
    while len(results) < len(nests):
        command = [*program, str(len(results))]
        finished = execute(command, RUN_SECONDS, OMP_NUM_THREADS=str(threads), **ENVIRONMENT)
        if finished.problem == DEVICE_FAULT:
            raise DeviceFault(finished.errors)
        for line, nest in zip(finished.output.splitlines(), nests[len(results) :], strict=False):
            name, _, value = line.partition(" ")
            results.append(value if name == str(nest) else f"printed {line!r}")
        problem = ": ".join([finished.problem or "stopped", *finished.errors.splitlines()[:1]])
        if len(results) < len(nests):
            results.append(problem)
        elif finished.problem:
            results[-1] = problem
    return results


def run(program: Path, source: Source, wrapper: Sequence[str] = ()) -> dict[NestId, Outcome]:
    nests = list(source.lines)
    columns = [run_on([*wrapper, str(program)], nests, threads) for threads in THREADS]
    return dict(zip(nests, zip(*columns, strict=True), strict=True))


def completed(outcome: Outcome) -> bool:
    return all(HASH.fullmatch(result) for result in outcome)


def describe(outcome: Outcome) -> str:
    pairs = zip(THREADS, outcome, strict=True)
    return ", ".join(f"{result} (threads: {threads})" for threads, result in pairs)
