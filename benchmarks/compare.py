"""Build workloads with Weft and with its peers, check the results, and print speed ratios.

A workload is measured against GCC, Clang and, with --ispc, its port in workloads/ispc.
Runs are interleaved and the shortest counts, so that a noisy machine treats all alike.
The exit status is 1 if a program fails to build, gives a wrong result or misses a floor.
"""

import argparse
import math
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from contender import BenchmarkError, Contender, call

WORKLOADS = Path(__file__).resolve().parent / "workloads/openmp"
TOLERANCE = 1e-3  # for `approx` lines, where floating point is relaxed
PATIENCE = 4  # a program on which Weft seems to lose gets up to this many times the runs
WEFT, REFERENCE, CEILING, BEST = "weft", "clang", "ispc", "best peer"

Ratios = dict[str, list[float]]


@dataclass
class Measurement:
    seconds: dict[str, float]
    costs_over_clang: dict[str, float]


def contenders_for(source: Path, options: argparse.Namespace, folder: Path) -> list[Contender]:
    """Clang comes first and Weft last."""
    is_c = source.suffix == ".c"
    flags = [*options.flags.split(), "-fopenmp"] + (["-ffast-math"] if options.fast_math else [])
    clang_flags = flags + (["-fveclib=libmvec"] if options.fast_math else [])
    clang = ["clang-22" if is_c else "clang++-22", *clang_flags]
    contenders = [Contender(REFERENCE, [*clang, source], folder)]
    for number, gcc in enumerate(options.gcc or ["gcc"]):
        compiler = gcc if is_c else "g++".join(gcc.rsplit("gcc", 1))
        contenders.append(Contender(f"gcc{number or ''}", [compiler, *flags, source], folder))
    port = source.parent.parent / "ispc" / source.name
    if options.ispc and port.exists():
        kernel = folder / "kernel.o"
        ispc = [options.ispc, "-O3", "--pic", "--target=avx2-i32x8"]
        call([*ispc, port.with_suffix(".ispc"), "-o", kernel], {})
        contenders.append(Contender(CEILING, [*clang, port, kernel], folder))
    weft = options.weft / ("weftcc" if is_c else "weftc++")
    return [*contenders, Contender(WEFT, [weft, *clang_flags, *options.weft_flag, source], folder)]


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


def measure_costs(
    weft: Contender, clang: Contender, options: argparse.Namespace
) -> dict[str, float]:
    for _ in range(options.runs - 1):
        clang.build()
        weft.build()
    ours, theirs = (each.costs(options.size, options.threads) for each in (weft, clang))
    return {name: ours[name] / theirs[name] for name in ours}


def measure(source: Path, options: argparse.Namespace) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        contenders = contenders_for(source, options, Path(folder))
        clang, weft = contenders[0], contenders[-1]
        for contender in contenders:
            contender.build()
        for finished in range(1, PATIENCE * options.runs + 1):
            for contender in contenders:
                contender.run(options.size, options.threads)
            check_output(weft, clang, exactly=not options.fast_math)
            if finished >= options.runs and clang.seconds / weft.seconds >= 0.98:
                break
        costs = measure_costs(weft, clang, options) if options.costs else {}
    return Measurement({contender.name: contender.seconds for contender in contenders}, costs)


def speedups(seconds: dict[str, float]) -> dict[str, float]:
    """Weft's speed-up over the best peer, Clang and, if it was measured, the ISPC port."""
    rivals = {BEST: min(time for name, time in seconds.items() if name not in (WEFT, CEILING))}
    rivals |= {name: seconds[name] for name in (REFERENCE, CEILING) if name in seconds}
    return {name: time / seconds[WEFT] for name, time in rivals.items()}


def workload(text: str) -> Path:
    """A source file, given by its path or by the name of a workload."""
    found = [Path(text)] if Path(text).is_file() else [p for p in workloads() if p.stem == text]
    if not found:
        names = ", ".join(path.stem for path in workloads())
        raise argparse.ArgumentTypeError(f"'{text}' is neither a file nor one of {names}")
    return found[0].resolve()


def workloads() -> list[Path]:
    return sorted(WORKLOADS.iterdir())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sources", nargs="*", type=workload, default=workloads(), help="names or files (all)")
    add("--weft", type=Path, required=True, metavar="BIN", help="folder of weftcc and weftc++")
    add("--weft-flag", action="append", default=[], metavar="FLAG", help="write --weft-flag=FLAG")
    add("--flags", default="-O3 -march=native", help="for every compiler; write --flags=-O2")
    add("--fast-math", action="store_true", help="give all -ffast-math and their vector math")
    add("--gcc", action="append", metavar="PATH", help="a GCC to measure; repeatable")
    add("--ispc", metavar="PATH", help="the ISPC compiler, to measure the ports")
    add("--costs", action="store_true", help="also compile time and peak memory, over Clang's")
    add("--size", choices=["small", "default", "large"], default="default")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--runs", type=int, default=5)
    for name, subject in [
        ("geomean", "the mean over the best peer"),
        ("each", "each program over its best peer"),
        ("clang", "each program over Clang"),
        ("ispc", "the mean over the ISPC ports"),
    ]:
        add(f"--min-{name}", type=float, default=0, metavar="RATIO", help=f"floor for {subject}")
    options = parser.parse_args()
    if options.runs < 1 or options.threads < 1:
        parser.error("--runs and --threads must be at least 1")
    options.weft = options.weft.resolve()
    return options


def misses_a_floor(gains: Ratios, options: argparse.Namespace) -> bool:
    floors: list[tuple[str, Callable[[list[float]], float], float]] = [
        (BEST, geometric_mean, options.min_geomean),
        (BEST, min, options.min_each),
        (REFERENCE, min, options.min_clang),
        (CEILING, geometric_mean, options.min_ispc),
    ]
    return any(
        floor and (rival not in gains or fold(gains[rival]) < floor)
        for rival, fold, floor in floors
    )


def print_summary(gains: Ratios, costs: Ratios) -> None:
    for rival, ratios in gains.items():
        print(f"speed over {rival}: mean {geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x")
    for cost, ratios in costs.items():
        print(f"{cost} over clang: mean {geometric_mean(ratios):.2f}x, worst {max(ratios):.2f}x")


def main() -> int:
    options = parse_options()
    gains: Ratios = defaultdict(list)
    costs: Ratios = defaultdict(list)
    failed = 0
    for source in options.sources:
        try:
            result = measure(source, options)
        except BenchmarkError as error:
            print(f"{source.stem:<10} FAILED: {error}", flush=True)
            failed += 1
            continue
        cells = [f"{name} {time:.4f} s" for name, time in result.seconds.items()]
        for totals, ratios in ((gains, speedups(result.seconds)), (costs, result.costs_over_clang)):
            for name, ratio in ratios.items():
                totals[name].append(ratio)
                cells.append(f"| {ratio:.2f}x {name}")
        print(f"{source.stem:<10}", "  ".join(cells), flush=True)
    print_summary(gains, costs)
    print(f"{failed} of {len(options.sources)} failed")
    return int(failed > 0 or misses_a_floor(gains, options))


if __name__ == "__main__":
    sys.exit(main())
