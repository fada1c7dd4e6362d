"""Measure the automatic choice of <weft/tree.hpp> on the examples in examples/trees.

Its peers are plain recursive OpenMP code from GCC and from Clang, each variant of the library when
forced, and nanoflann. Runs are interleaved and the shortest counts. The library's times include
preparing the tree, sorting and trials; nobody's include building the tree.
"""

import argparse
import itertools
import math
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from contender import BenchmarkError, Command, call, openmp_environment, peak_kibibytes
from harness import CORES, Parser

ROOT = Path(__file__).resolve().parent.parent
STACKS = ["dynamicRopes", "greedyRopes"]
ANY_PATTERN = ["recursive", "lockstepStack"]
ANY_PATTERN += [f"{name}-{place}" for name in STACKS for place in ("threads", "lanes")]
FIXED_ORDER = [*ANY_PATTERN, "staticRopes-threads", "staticRopes-lanes", "lockstepRopes"]
FOLDS = ["tasks", "cutOff", "levels-threads", "levels-lanes"]
VARIANTS = {
    "radius_count": FIXED_ORDER,
    "nearest": ANY_PATTERN,
    "barnes_hut": FIXED_ORDER,
    "forest": [*ANY_PATTERN, "levels"],
    "heights": FOLDS,
    "descendants": FOLDS,
}
SEARCHES = {"radius_count", "nearest"}
ENVIRONMENT = openmp_environment(CORES)

Times = dict[str, float]


def build(name: str, options: argparse.Namespace, folder: Path) -> dict[str, Path]:
    flags = ["-std=c++20", "-fopenmp", *options.flags.split(), f"-I{ROOT / 'include'}"]
    flags += ["-DWITH_NANOFLANN"] if name in SEARCHES else []
    compilers: dict[str, Command] = {
        "weft": [options.weft / "weftc++"],
        "clang": [options.weft / "weftc++", "--weft-off"],
        "gcc": [options.gcc],
    }
    for label, compiler in compilers.items():
        call([*compiler, *flags, ROOT / f"examples/trees/{name}.cpp", "-o", folder / label], {})
    return {label: folder / label for label in compilers}


def run(program: Path, data: list[str], ways: list[str], best: Times) -> str:
    """Lowers the ways' times. Returns what the last automatic run chose."""
    report = call([program, *data, *ways], ENVIRONMENT).stderr
    for seconds, way in re.findall(r"^seconds (\S+) (\S+)", report, re.MULTILINE):
        best[way] = min(best[way], float(seconds))
    return "".join(re.findall(r"^seconds \S+ automatic (.*?):", report, re.MULTILINE)[-1:])


def measure(
    name: str, programs: dict[str, Path], data: list[str], runs: int
) -> tuple[float, float]:
    """Prints a line. Returns the speed over plain code, and the time over the best variant's."""
    best: Times = defaultdict(lambda: math.inf)
    folds = VARIANTS[name] is FOLDS
    peers = ["plain", *(["nanoflann"] if name in SEARCHES else ["serial"] if folds else [])]
    # The first run checks every variant against plain recursion, and finds those that may be best.
    checked: Times = defaultdict(lambda: math.inf)
    run(programs["weft"], data, ["plain", *VARIANTS[name]], checked)
    fastest = min(checked[way] for way in VARIANTS[name])
    rivals = [way for way in VARIANTS[name] if checked[way] < 2 * fastest]
    if not folds:
        leader = min(rivals, key=checked.__getitem__)
        rivals += [f"{leader}-sort", f"{leader}-nosort"]
    chosen = ""
    for _ in range(runs):
        run(programs["gcc"], data, peers, best)
        chosen = run(programs["weft"], data, 3 * ["automatic", *rivals], best)
        run(programs["clang"], data, peers, best)
    own, winner = best["automatic"], min(rivals, key=best.__getitem__)
    print(
        f"{name:<13}{data[1]:<9}{data[2]:<9}{own:.4f} s  "
        + "".join(f"{best[peer] / own:.2f}x {peer}  " for peer in peers)
        + f"{own / best[winner]:.2f} of the time of {winner}  ({chosen})",
        flush=True,
    )
    return best["plain"] / own, own / best[winner]


def growth(name: str, program: Path, runs: int) -> None:
    figures = []
    for size in ("default", "large"):
        best: Times = defaultdict(lambda: math.inf)
        run(program, [size], runs * ["automatic"], best)
        figures.append((best["automatic"], peak_kibibytes([program, size, "automatic"], {}) / 1024))
    (seconds, memory), (more_seconds, more_memory) = figures
    print(
        f"{name:<13}time {seconds:.3f} s x {more_seconds / seconds:.1f}  "
        f"the program's memory {memory:.0f} MB x {more_memory / memory:.1f}",
        flush=True,
    )


def main() -> int:
    parser = Parser(__doc__, runs=3)
    parser.add_names(list(VARIANTS))
    parser.add_flags()
    parser.add_size("tiny")
    add = parser.add_argument
    add("--gcc", default="g++")
    add("--growth", action="store_true", help="only time and memory at ten times the size")
    options = parser.parse_args()
    ratios = []
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            try:
                programs = build(name, options, Path(folder))
                if options.growth:
                    growth(name, programs["weft"], options.runs)
                    continue
                for data in itertools.product(("balanced", "skewed"), ("unsorted", "sorted")):
                    ratios.append(measure(name, programs, [options.size, *data], options.runs))
            except BenchmarkError as error:
                print(f"{name:<13}FAILED: {error}")
                return 1
    if ratios:
        gains, losses = zip(*ratios, strict=True)
        print(
            f"Over plain recursion: geometric mean {geometric_mean(gains):.2f}x, "
            f"worst {min(gains):.2f}x. Time over the best variant's: at most {max(losses):.2f}"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
