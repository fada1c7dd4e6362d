"""Measure the OpenCL layer's adaptive split against fixed shares and against each device alone.

It needs two OpenCL devices. Runs are interleaved and the shortest counts. Each workload starts with
an empty cache. The adaptive runs share one of their own, so the later ones use what the earlier
ones have learnt; the first is also shown.
"""

import argparse
import os
import sys
from pathlib import Path

from contender import BenchmarkError, Contender
from harness import WORKLOADS, Parser, report_each


def contenders_for(name: str, options: argparse.Namespace, folder: Path) -> dict[str, Contender]:
    source = WORKLOADS / "opencl" / f"{name}.c"
    command = [options.weft / "weftcc", "-O2", f"-I{WORKLOADS}", source, "-l:libOpenCL.so.1"]
    layers = [os.environ.get("OPENCL_LAYERS"), options.weft.parent / "lib/weft/libweft-layer.so"]
    layered = {"OPENCL_LAYERS": os.pathsep.join(str(layer) for layer in layers if layer)}
    settings = {"plain": {}, "adaptive": layered | {"WEFT_CACHE": str(folder / "adaptive")}}
    for share in sorted({0, 100, *options.shares}):
        settings[f"{share}%"] = layered | {
            "WEFT_SHARE": str(share),
            "WEFT_CACHE": str(folder / "fixed"),
        }
    return {key: Contender(name, command, folder, variables=each) for key, each in settings.items()}


def measure(name: str, options: argparse.Namespace, folder: Path) -> dict[str, float]:
    contenders = contenders_for(name, options, folder)
    contenders["plain"].build()
    first = 0.0
    for _ in range(options.runs):
        for key, contender in contenders.items():
            contender.run(options.size, 1)
            if options.same_bits and contender.output != contenders["plain"].output:
                raise BenchmarkError(f"{key} printed {contender.output!r}")
        first = first or contenders["adaptive"].seconds
    return {key: contender.seconds for key, contender in contenders.items()} | {"first": first}


def describe(seconds: dict[str, float]) -> str:
    best = min((key for key in seconds if key.endswith("%")), key=seconds.__getitem__)
    adaptive = seconds["adaptive"]
    alone = min(seconds["plain"], seconds["0%"], seconds["100%"])
    summed = 1 / seconds["0%"] + 1 / seconds["100%"]
    times = [f"{key} {seconds[key]:.3f}" for key in ("plain", "100%", "0%", "adaptive", "first")]
    return (
        f"{'  '.join(times)}  best {best} {seconds[best]:.3f} | adaptive's speed: "
        f"{seconds[best] / adaptive:.2f} of the best share, "
        f"{1 / adaptive / summed:.2f} of the sum, {alone / adaptive:.2f} of the better device"
    )


def main() -> int:
    parser = Parser(__doc__, runs=5)
    parser.add_names(sorted(source.stem for source in (WORKLOADS / "opencl").glob("*.c")))
    parser.add_size()
    add = parser.add_argument
    add("--shares", type=int, nargs="+", default=range(0, 101, 10), metavar="PERCENT")
    add("--same-bits", action="store_true", help="for devices that round alike: compare outputs")
    options = parser.parse_args()
    failed = report_each(
        options.names, 13, lambda name, folder: describe(measure(name, options, folder))
    )
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
