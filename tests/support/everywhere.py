"""Checks a program's output, and where its loops ran, on each test device and way of sharing.

A loop whose line ends in `// device` must run all its iterations on the device, and one whose line
ends in `// host` none. `// both` asks for some of each. Co-run, only the output counts.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from on_device import DeviceError, device_environment

SETUPS: tuple[tuple[str, dict[str, str]], ...] = (
    ("pocl", {}),
    ("pocl", {"WEFT_MEMORY": "copy"}),
    ("oclgrind", {}),
    ("cuda", {}),
    ("cuda", {"WEFT_TEST_MEMORY": "mapped"}),
    ("cuda", {"WEFT_TEST_MEMORY": "system"}),
    ("pocl", {"WEFT_PLACE": "corun"}),
    ("cuda", {"WEFT_PLACE": "corun", "WEFT_SHARE": "40"}),
    ("cuda", {"WEFT_PLACE": "corun", "WEFT_TEST_MEMORY": "mapped"}),
    ("cuda", {"WEFT_PLACE": "corun", "WEFT_TEST_MEMORY": "system"}),
)
PLACES = {"device": (True, False), "host": (False, True), "both": (True, True)}
THREADS = {"OMP_NUM_THREADS": "3", "KMP_DETERMINISTIC_REDUCTION": "1"}


def misplaced_loops(source: Path, stats: dict[str, Any]) -> list[str]:
    kernels = {kernel["location"]: kernel for kernel in stats["kernels"]}
    faults = []
    for number, line in enumerate(source.read_text().splitlines(), start=1):
        if not (mark := re.search(r"// (device|host|both)$", line)):
            continue
        kernel = kernels.get(f"{source.name}:{number}")
        counts = kernel["iterations"] if kernel else {"device": 0, "scalar": 1, "lanes": 0}
        on_device, on_host = counts["device"] > 0, counts["scalar"] + counts["lanes"] > 0
        if (on_device, on_host or not on_device) != PLACES[mark[1]]:
            faults.append(f"line {number} is marked `{mark[1]}`, but ran as {kernel}")
    return faults


def check(options: argparse.Namespace) -> list[str]:
    common = ["-O2", "-fopenmp", str(options.source), *options.flags, "-lm", "-o"]
    reference, program = f"{options.stem}.clang", f"{options.stem}.weft"
    subprocess.run([options.clang, *common, reference], check=True)
    weftcc = options.build / "bin/weftcc"
    subprocess.run([weftcc, "--weft-offload", "--weft-force", *common, program], check=True)
    expected = subprocess.run([reference], env=THREADS, stdout=subprocess.PIPE, check=True).stdout

    stats = Path(f"{options.stem}.json")
    faults = []
    for device, variables in SETUPS:
        with device_environment(device, options.build) as environment:
            environment |= THREADS | {"WEFT_PLACE": "device", "WEFT_STATS": str(stats)} | variables
            run = subprocess.run([program], env=environment, stdout=subprocess.PIPE, check=True)
        figures = json.loads(stats.read_text())
        found = [] if "WEFT_PLACE" in variables else misplaced_loops(options.source, figures)
        if run.stdout != expected:
            found.append(f"printed\n{run.stdout.decode()}instead of\n{expected.decode()}")
        faults += [f"{device} {variables}: {fault}" for fault in found]
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--clang", required=True)
    parser.add_argument("source", type=Path)
    parser.add_argument("stem", help="the start of the names of the files that it makes")
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    try:
        faults = check(parser.parse_args())
    except (subprocess.CalledProcessError, DeviceError) as error:
        faults = [str(error)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
