"""Measure what an offload build costs, and how well `auto` chooses.

Without a device, the offload build is measured against a build for lanes alone. With --device,
`auto` is also measured against the best forced place. Runs are interleaved and the shortest counts.
Each workload starts with an empty cache, which its runs then share.
"""

import argparse
import math
import sys
from pathlib import Path

from contender import BenchmarkError, Contender
from harness import CORES, Parser, count, driver_for, report_each

PLACES = ("scalar", "lanes", "device")
PATIENCE = 4  # a place that takes this many times the best is stopped and not run again


def contenders_for(source: Path, options: argparse.Namespace, folder: Path) -> dict[str, Contender]:
    plain = [driver_for(source, options), *options.flags.split(), "-fopenmp", source]
    offload = [*plain, "--weft-offload"]
    settings: dict[str, dict[str, str]] = {"offload": {}}
    if options.device:
        named = {"WEFT_DEVICE": options.device}
        settings |= {place: named | {"WEFT_PLACE": place} for place in ("auto", *PLACES)}
    contenders = {"plain": Contender("plain", plain, folder)}
    for name, variables in settings.items():
        cache = {"WEFT_CACHE": str(folder / f"{name}.cache")}
        contenders[name] = Contender(name, offload, folder, variables=variables | cache)
    return contenders


def measure(source: Path, options: argparse.Namespace, folder: Path) -> dict[str, float]:
    contenders = contenders_for(source, options, folder)
    for contender in contenders.values():
        contender.build()
    plain = contenders["plain"]
    running = dict(contenders)
    for _ in range(options.runs):
        for name, contender in list(running.items()):
            # A first run on a device also builds its kernels.
            limit = PATIENCE * plain.seconds + options.build_seconds if name in PLACES else None
            if not contender.run(options.size, options.threads, limit):
                del running[name]
            elif contender.output != plain.output:
                raise BenchmarkError(f"{name} printed {contender.output!r}")
    return {name: contender.seconds for name, contender in contenders.items()}


def describe(seconds: dict[str, float]) -> str:
    cells = [
        f"{name} {time:.3f} s" if math.isfinite(time) else f"{name} stopped"
        for name, time in seconds.items()
    ]
    cells.append(f"| {seconds['offload'] / seconds['plain']:.2f}x the time of plain")
    if "auto" in seconds:
        best = min(seconds[place] for place in PLACES)
        cells.append(f"| auto {seconds['auto'] / best:.2f}x the best place")
    return "  ".join(cells)


def main() -> int:
    parser = Parser(__doc__, runs=5)
    parser.add_sources()
    parser.add_flags()
    parser.add_size()
    add = parser.add_argument
    add("--device", metavar="ID", help="as in WEFT_DEVICE")
    add("--threads", type=count, default=CORES)
    add("--build-seconds", type=float, default=3, help="the time allowed for building kernels")
    options = parser.parse_args()
    failed = report_each(
        options.sources, 10, lambda source, folder: describe(measure(source, options, folder))
    )
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
