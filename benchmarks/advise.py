"""Measure what `weft advise` costs on the workloads, and how well it predicts the gain from lanes.

The gain is Clang's time over Weft's, for the whole process. Runs are interleaved; the shortest time
and the median prediction count. Memory is that of the program and of `weft advise` together.
"""

import argparse
import json
import math
import sys
import time
from pathlib import Path
from statistics import median

from contender import BenchmarkError, Command, Contender, call, openmp_environment, peak_kibibytes
from harness import CORES, Parser, driver_for, report_each

TOLERANCE = 0.3


def measure(source: Path, options: argparse.Namespace, folder: Path) -> tuple[str, bool]:
    """Returns the figures, and whether the prediction was within the tolerance."""
    kinds = {"clang": ["--weft-off"], "weft": [], "profile": ["--weft-profile"]}
    builds = {
        name: Contender(
            name,
            [driver_for(source, options), *options.flags.split(), "-fopenmp", *flags, source],
            folder,
        )
        for name, flags in kinds.items()
    }
    for build in builds.values():
        build.build()
    report, peak = folder / "report.json", folder / "peak"
    advise: Command = [options.weft / "weft", "advise", "--json", report, "--"]
    commands: dict[str, Command] = {
        name: [*(advise if name == "profile" else []), build.program, options.size]
        for name, build in builds.items()
    }
    environment = openmp_environment(CORES)
    seconds = dict.fromkeys(builds, math.inf)
    predictions = []
    for _ in range(options.runs):
        outputs = {}
        for name, command in commands.items():
            start = time.perf_counter()
            outputs[name] = call(command, environment).stdout
            seconds[name] = min(seconds[name], time.perf_counter() - start)
        if not outputs["profile"].startswith(outputs["clang"]):
            raise BenchmarkError("the profiled run printed something else than Clang's")
        predictions.append(json.loads(report.read_text())["program"]["lanes_gain"])

    # The larger of the two processes, and then the program alone. The tool is at most the former.
    watched: Command = [*advise, "time", "--format=%M", "--output", peak]
    either = peak_kibibytes([*watched, builds["profile"].program, options.size], environment)
    program = int(peak.read_text())
    tool = peak_kibibytes([*advise, builds["profile"].program, "small"], environment)
    more = program + min(either, tool) - peak_kibibytes(commands["weft"], environment)
    gain, predicted = seconds["clang"] / seconds["weft"], median(predictions)
    errors = [each / gain - 1 for each in predictions]
    figures = (
        f"run {seconds['profile'] / seconds['weft']:.2f}x  "
        f"memory {more / 1024:+.0f} MB  "
        f"compile {builds['profile'].compile_seconds / builds['weft'].compile_seconds:.1f}x  |  "
        f"gain {gain:.2f}x  predicted {predicted:.2f}x  ({min(errors):+.0%} to {max(errors):+.0%})"
    )
    return figures, bool(abs(predicted / gain - 1) <= TOLERANCE)


def main() -> int:
    parser = Parser(__doc__, runs=5)
    parser.add_sources()
    parser.add_flags()
    parser.add_size()
    options = parser.parse_args()
    near = 0

    def report(source: Path, folder: Path) -> str:
        nonlocal near
        figures, is_near = measure(source, options, folder)
        near += is_near
        return figures

    failed = report_each(options.sources, 10, report)
    print(f"{near} of {len(options.sources)} predictions are within {TOLERANCE:.0%}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
