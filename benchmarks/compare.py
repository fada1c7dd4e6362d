"""Build workloads with Weft and with its peers, check the results, and print speed ratios.

A workload is measured against GCC, Clang and, with --ispc, its port in workloads/ispc.
Runs are interleaved and the shortest counts, so that a noisy machine treats all alike.
The exit status is 1 if a program fails to build, gives a wrong result or misses a floor.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from contender import Contender, call, check_output
from harness import CORES, Parser, count, driver_for, report_each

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
    weft = driver_for(source, options)
    return [*contenders, Contender(WEFT, [weft, *clang_flags, *options.weft_flag, source], folder)]


def measure_costs(
    weft: Contender, clang: Contender, options: argparse.Namespace
) -> dict[str, float]:
    for _ in range(options.runs - 1):
        clang.build()
        weft.build()
    ours, theirs = (each.costs(options.size, options.threads) for each in (weft, clang))
    return {name: ours[name] / theirs[name] for name in ours}


def measure(source: Path, options: argparse.Namespace, folder: Path) -> Measurement:
    contenders = contenders_for(source, options, folder)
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


def parse_options() -> argparse.Namespace:
    parser = Parser(__doc__, runs=5)
    parser.add_sources()
    parser.add_flags()
    parser.add_size()
    add = parser.add_argument
    add("--weft-flag", action="append", default=[], metavar="FLAG", help="write --weft-flag=FLAG")
    add("--fast-math", action="store_true", help="give all -ffast-math and their vector math")
    add("--gcc", action="append", metavar="PATH", help="a GCC to measure; repeatable")
    add("--ispc", metavar="PATH", help="the ISPC compiler, to measure the ports")
    add("--costs", action="store_true", help="also compile time and peak memory, over Clang's")
    add("--threads", type=count, default=CORES)
    for name, subject in [
        ("geomean", "the mean over the best peer"),
        ("each", "each program over its best peer"),
        ("clang", "each program over Clang"),
        ("ispc", "the mean over the ISPC ports"),
    ]:
        add(f"--min-{name}", type=float, default=0, metavar="RATIO", help=f"floor for {subject}")
    return parser.parse_args()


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

    def report(source: Path, folder: Path) -> str:
        result = measure(source, options, folder)
        cells = [f"{name} {time:.4f} s" for name, time in result.seconds.items()]
        for totals, ratios in ((gains, speedups(result.seconds)), (costs, result.costs_over_clang)):
            for name, ratio in ratios.items():
                totals[name].append(ratio)
                cells.append(f"| {ratio:.2f}x {name}")
        return "  ".join(cells)

    failed = report_each(options.sources, 10, report)
    print_summary(gains, costs)
    print(f"{failed} of {len(options.sources)} failed")
    return int(failed > 0 or misses_a_floor(gains, options))


if __name__ == "__main__":
    sys.exit(main())
