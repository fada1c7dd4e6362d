"""Measure the CUDA workloads on the CPU, and print speed ratios.

A workload with a twin in workloads/opencl is measured against it on each OpenCL runtime given, and
one that launches from the device against its own build with --weft-consolidate=off. Runs are
interleaved and the shortest counts. The exit status is 1 if a program fails or results differ.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from contender import Contender, check_output
from harness import CORES, WORKLOADS, Parser, report_each

OPENCL, UNCONSOLIDATED = "the best OpenCL runtime", "--weft-consolidate=off"


def twin_of(source: Path) -> Path:
    return WORKLOADS / "opencl" / source.with_suffix(".c").name


def rival_of(source: Path) -> str | None:
    if twin_of(source).exists():
        return OPENCL
    return UNCONSOLIDATED if source.stem.startswith("dp_") else None


def contenders_for(source: Path, options: argparse.Namespace, folder: Path) -> list[Contender]:
    """Weft comes last."""
    weft = [options.weft / "weftc++", *options.flags.split(), source]
    twin: list[str | Path] = ["clang-22", "-O3", "-march=native", twin_of(source)]
    twin += [f"-I{WORKLOADS}", "-l:libOpenCL.so.1"]
    peers = [Contender("off", [*weft, UNCONSOLIDATED], folder)]
    if rival_of(source) == OPENCL:
        runtimes = options.icd or [("opencl", "/etc/OpenCL/vendors")]
        peers = [
            Contender(name, twin, folder, variables={"OCL_ICD_VENDORS": vendors})
            for name, vendors in runtimes
        ]
    return [*peers, Contender("weft", weft, folder)]


def measure(source: Path, options: argparse.Namespace, folder: Path) -> list[Contender]:
    contenders = contenders_for(source, options, folder)
    for contender in contenders:
        contender.build()
    for _ in range(options.runs):
        for contender in contenders:
            contender.run(options.size, CORES)
        check_output(contenders[-1], contenders[0], exactly=False)
    return contenders


def runtime(text: str) -> tuple[str, str]:
    name, _, vendors = text.partition("=")
    if not name or not vendors or not Path(vendors).is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=DIR with an existing folder")
    return name, vendors


def parse_options() -> argparse.Namespace:
    parser = Parser(__doc__, runs=5)
    parser.add_names([path.stem for path in sorted(WORKLOADS.glob("cuda/*.cu")) if rival_of(path)])
    parser.add_flags()
    parser.add_size()
    add = parser.add_argument
    add("--icd", action="append", type=runtime, metavar="NAME=DIR", help="OpenCL vendors folder")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    gains: dict[str | None, list[float]] = defaultdict(list)

    def report(name: str, folder: Path) -> str:
        source = WORKLOADS / f"cuda/{name}.cu"
        *peers, weft = contenders = measure(source, options, folder)
        gain = min(peer.seconds for peer in peers) / weft.seconds
        gains[rival_of(source)].append(gain)
        cells = [f"{each.name} {each.seconds:.4f} s" for each in contenders]
        return f"{'  '.join(cells)} | {gain:.2f}x"

    failed = report_each(options.names, 20, report)
    for rival, ratios in gains.items():
        print(f"speed over {rival}: mean {geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
