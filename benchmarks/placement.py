"""Measure what an offload build costs, and how well `auto` chooses.

Without a device, the offload build is measured against a build for lanes alone. With --device,
`auto` is also measured against the best forced place. Runs are interleaved and the shortest counts.
Each workload starts with an empty cache, which its runs then share.
"""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

from compare import workload, workloads
from contender import BenchmarkError, Contender

PLACES = ("scalar", "lanes", "device")
PATIENCE = 4  # a place that takes this many times the best is stopped and not run again


def contenders_for(source: Path, options: argparse.Namespace, folder: Path) -> dict[str, Contender]:
    compiler = options.weft / ("weftcc" if source.suffix == ".c" else "weftc++")
    plain = [compiler, *options.flags.split(), "-fopenmp", source]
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


def measure(source: Path, options: argparse.Namespace) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        contenders = contenders_for(source, options, Path(folder))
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
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sources", nargs="*", type=workload, default=workloads(), help="names or files (all)")
    add("--weft", type=Path, required=True, metavar="BIN", help="folder of weftcc and weftc++")
    add("--device", metavar="ID", help="as in WEFT_DEVICE")
    add("--flags", default="-O3 -march=native", help="write --flags=-O2")
    add("--size", choices=["small", "default", "large"], default="default")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--runs", type=int, default=5)
    add("--build-seconds", type=float, default=3, help="the time allowed for building kernels")
    options = parser.parse_args()
    if options.runs < 1 or options.threads < 1:
        parser.error("--runs and --threads must be at least 1")
    options.weft = options.weft.resolve()
    failed = 0
    for source in options.sources:
        try:
            print(f"{source.stem:<10}", describe(measure(source, options)), flush=True)
        except BenchmarkError as error:
            print(f"{source.stem:<10} FAILED: {error}", flush=True)
            failed += 1
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
