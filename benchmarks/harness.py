"""What the benchmark scripts share: their workloads, their options and their main loop."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from contender import BenchmarkError

WORKLOADS = Path(__file__).resolve().parent / "workloads"
CORES = len(os.sched_getaffinity(0))

Case = TypeVar("Case", str, Path)


def workloads() -> list[Path]:
    """Those that use OpenMP."""
    return sorted((WORKLOADS / "openmp").iterdir())


def workload(text: str) -> Path:
    """A source file, given by its path or by the name of a workload."""
    found = [Path(text)] if Path(text).is_file() else [p for p in workloads() if p.stem == text]
    if not found:
        names = ", ".join(path.stem for path in workloads())
        raise argparse.ArgumentTypeError(f"'{text}' is neither a file nor one of {names}")
    return found[0].resolve()


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def folder(text: str) -> Path:
    return Path(text).resolve()


class Parser(argparse.ArgumentParser):
    """Every script takes --weft and --runs."""

    def __init__(self, description: str | None, runs: int) -> None:
        super().__init__(
            description=description, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        add = self.add_argument
        add("--weft", type=folder, required=True, metavar="BIN", help="folder of Weft's programs")
        add("--runs", type=count, default=runs)

    def add_sources(self, default: Sequence[str] = ()) -> None:
        self.add_argument(
            "sources",
            nargs="*",
            type=workload,
            default=list(map(workload, default)) or workloads(),
            help=f"names or files ({', '.join(default) or 'all'})",
        )

    def add_names(self, known: list[str]) -> None:
        def name(text: str) -> str:
            if text not in known:
                raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(known)}")
            return text

        self.add_argument(
            "names", nargs="*", type=name, default=known, help=f"of {', '.join(known)} (all)"
        )

    def add_flags(self) -> None:
        self.add_argument("--flags", default="-O3 -march=native", help="write --flags=-O2")

    def add_size(self, *more: str) -> None:
        self.add_argument("--size", choices=[*more, "small", "default", "large"], default="default")


def driver_for(source: Path, options: argparse.Namespace) -> Path:
    return Path(options.weft, "weftcc" if source.suffix == ".c" else "weftc++")


def report_each(cases: Iterable[Case], width: int, report: Callable[[Case, Path], str]) -> int:
    """Prints a line for each case, which gets an empty folder. Returns how many failed."""
    failed = 0
    for case in cases:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                line = report(case, Path(scratch))
        except BenchmarkError as error:
            line = f"FAILED: {error}"
            failed += 1
        print(f"{Path(case).stem:<{width}} {line}", flush=True)
    return failed
