"""Measure small launches: their latency by strategy, and their throughput from many threads.

On an OpenCL device the peer is a plain OpenCL program whose threads share one in-order queue.
Runs are interleaved and the best counts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Parser, count

SOURCE = Path(__file__).resolve().parent / "launches/launches.c"
STRATEGIES = ("queue", "proxy", "resident", "auto")
PEER = "shared queue"
CANNOT_BE_USED = 2

Rates = dict[str, float]


def build(options: argparse.Namespace, folder: Path) -> dict[str, Path]:
    flags = ["-O2", "-fopenmp", str(SOURCE), "-o"]
    weft = [options.weft / "weftcc", "--weft-offload", "--weft-force", *flags, folder / "weft"]
    subprocess.run(weft, check=True)
    programs = dict.fromkeys(STRATEGIES, folder / "weft")
    if options.device.startswith("opencl:"):
        peer = ["clang-22", "-DSHARED_QUEUE", *flags, str(folder / "peer"), "-l:libOpenCL.so.1"]
        subprocess.run(peer, check=True)
        programs = {PEER: folder / "peer"} | programs
    return programs


def rate(program: Path, name: str, shape: tuple[int, int], options: argparse.Namespace) -> float:
    """Launches a second; 0 if the device cannot do the strategy."""
    variables = {"WEFT_PLACE": "device", "WEFT_DEVICE": options.device, "WEFT_LAUNCH": name}
    # Threads that spin between rounds would take the cores of a device that is a CPU.
    variables["OMP_WAIT_POLICY"] = "passive"
    command = [str(program), *map(str, shape), str(options.seconds)]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode == CANNOT_BE_USED and "cannot be used" in done.stderr:
        return 0
    if done.returncode != 0:
        raise ChildProcessError(f"{name}: {done.stderr.strip() or done.returncode}")
    return float(done.stdout)


def measure(
    programs: dict[str, Path], shape: tuple[int, int], options: argparse.Namespace
) -> Rates:
    best = dict.fromkeys(programs, 0.0)
    for _ in range(options.runs):
        for name, program in programs.items():
            best[name] = max(best[name], rate(program, name, shape, options))
    return best


def print_table(rates: dict[tuple[int, int], Rates]) -> None:
    names = list(next(iter(rates.values())))
    print(f"| Threads | Groups | {' | '.join(names)} |\n|{'---|' * (len(names) + 2)}")
    for (threads, groups), row in rates.items():
        cells = [f"{row[name] / 1000:.0f}" if row[name] else "-" for name in names]
        print(f"| {threads} | {groups} | {' | '.join(cells)} |")


def print_chart(rates: dict[int, Rates]) -> None:
    names = list(next(iter(rates.values())))
    print("```mermaid\nxychart-beta")
    print(f'  title "Thousands of launches a second: auto (bars) and {names[0]} (line)"')
    print(f'  x-axis "Threads" [{", ".join(map(str, rates))}]')
    for kind, name in (("bar", "auto"), ("line", names[0])):
        print(f"  {kind} [{', '.join(f'{row[name] / 1000:.0f}' for row in rates.values())}]")
    print("```")


def main() -> int:
    parser = Parser(__doc__, runs=3)
    add = parser.add_argument
    add("--device", metavar="ID", default="opencl:0", help="as in WEFT_DEVICE")
    add("--threads", type=count, nargs="+", default=[1, 2, 4, 8, 16, 32])
    add("--groups", type=count, nargs="+", default=[1, 2, 4], help="of 256 work-items")
    add("--seconds", type=float, default=0.6, help="for each run")
    options = parser.parse_args()
    first = options.groups[0]
    shapes = [(threads, groups) for groups in options.groups for threads in options.threads]
    try:
        with tempfile.TemporaryDirectory() as folder:
            programs = build(options, Path(folder))
            # This also fills the cache, without which `auto` would wait longer for its trials.
            alone = measure(programs, (1, first), options)
            rates = {s: alone if s == (1, first) else measure(programs, s, options) for s in shapes}
    except (subprocess.CalledProcessError, ChildProcessError) as error:
        print(f"launches: {error}", file=sys.stderr)
        return 1
    trips = (f"{name} {1e6 / each:.2f}" for name, each in alone.items() if each)
    print(f"Microseconds for a round trip: {', '.join(trips)}\n\nThousands of launches a second:\n")
    print_table(rates)
    print()
    print_chart({threads: rates[threads, first] for threads in options.threads})
    return 0


if __name__ == "__main__":
    sys.exit(main())
