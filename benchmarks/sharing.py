"""Measure OpenMP loops that lanes and a device share, and what tuning gains on the device.

The adaptive split is compared with the best fixed share, in tens, and with the summed speeds of
lanes and the device alone. Runs are interleaved and the shortest counts.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from contender import BenchmarkError, Contender
from harness import Parser, count, driver_for

SHARES = tuple(str(percent) for percent in range(0, 101, 10))
# The others launch loops that are too short to share.
LONG_LOOPS = ("convolve", "escape", "md")
TUNING_RUNS = 2
# A share is skipped if the device's part alone would take this many times what lanes take for all.
HOPELESS = 1.2


def contenders_for(source: Path, options: argparse.Namespace, folder: Path) -> dict[str, Contender]:
    compiler = driver_for(source, options)
    command = [compiler, *options.flags.split(), "-fopenmp", "--weft-offload", source]
    settings = {share: {"WEFT_SHARE": share} for share in SHARES}
    settings |= {
        "lanes": {"WEFT_PLACE": "lanes"},
        "adaptive": {},
        "untuned": {"WEFT_SHARE": "0", "WEFT_TUNE": "off"},
        "tuning": {"WEFT_SHARE": "0", "WEFT_TUNE": "eager"},
    }
    common = {"WEFT_PLACE": "corun", "WEFT_DEVICE": options.device, "WEFT_CACHE": str(folder)}
    contenders = {
        name: Contender(name, command, folder, variables=common | variables)
        for name, variables in settings.items()
    }
    first, *others = contenders.values()
    first.build()
    for other in others:
        shutil.copy(first.program, other.program)
    return contenders


def measure(source: Path, options: argparse.Namespace) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        contenders = contenders_for(source, options, Path(folder))
        tuning = contenders.pop("tuning")
        for _ in range(TUNING_RUNS):
            tuning.run(options.size, options.threads)
        lanes = contenders["lanes"]
        lanes.run(options.size, options.threads)
        for share in SHARES[1:]:
            if (1 - int(share) / 100) * tuning.seconds > HOPELESS * lanes.seconds:
                del contenders[share]
        for _ in range(options.runs):
            for name, contender in contenders.items():
                contender.run(options.size, options.threads)
                if contender.output != tuning.output:
                    raise BenchmarkError(f"{name} printed {contender.output!r}")
    return {name: contender.seconds for name, contender in contenders.items()}


def row(name: str, seconds: dict[str, float]) -> str:
    best = min(seconds.keys() & SHARES, key=lambda share: seconds[share])
    lanes, device, adaptive = seconds["lanes"], seconds["0"], seconds["adaptive"]
    ratios = (
        lanes / device,
        seconds[best] / adaptive,
        1 / adaptive / (1 / lanes + 1 / device),
        min(lanes, device) / adaptive,
        seconds["untuned"] / device,
    )
    return f"| {name} | {best}% | " + " | ".join(f"{ratio:.2f}" for ratio in ratios) + " |"


def main() -> int:
    parser = Parser(__doc__, runs=3)
    parser.add_sources(LONG_LOOPS)
    parser.add_flags()
    parser.add_size()
    parser.add_argument("--device", metavar="ID", default="opencl:0", help="as in WEFT_DEVICE")
    parser.add_argument("--threads", type=count, default=1)
    options = parser.parse_args()
    print(
        "| Workload | Best share of lanes | Device over lanes | Adaptive over the best share"
        " | Over the sum of both | Over the faster alone | Tuned device over untuned |"
    )
    print("|---" * 7 + "|")
    try:
        for source in options.sources:
            print(row(source.stem, measure(source, options)), flush=True)
    except BenchmarkError as error:
        print(f"sharing: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
