"""Runs a command with one test device present, and named in WEFT_DEVICE.

    on_device.py [--build DIR] DEVICE [NAME=VALUE...] COMMAND...

DEVICE is `pocl`, `oclgrind`, `cuda` (the stand-in driver), or `none` for no device at all.
On Oclgrind the command fails if the simulator reports anything.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEVICES = ("pocl", "oclgrind", "cuda", "none")
ROOT = Path(__file__).resolve().parents[2]


class DeviceError(Exception):
    """The device is not installed, or Oclgrind found a fault."""


def opencl_library(device: str) -> str:
    if device == "pocl":
        for entry in Path("/etc/OpenCL/vendors").glob("pocl*.icd"):
            return entry.read_text().strip()
        raise DeviceError("PoCL is missing: install pocl-opencl-icd")
    for folder in ("/usr/lib/oclgrind", "/usr/lib64", "/usr/lib", "/usr/local/lib"):
        if (library := Path(folder, "liboclgrind-rt-icd.so")).exists():
            return str(library)
    raise DeviceError("Oclgrind is missing: install oclgrind")


@contextmanager
def device_environment(device: str, build: Path) -> Iterator[dict[str, str]]:
    """Yields a whole environment, good for one command.

    Raises DeviceError at the end if Oclgrind reported anything.
    """
    environment = dict(os.environ)
    environment.setdefault("WEFT_CACHE", str(build / "tests/cache/weft"))
    environment.setdefault("POCL_CACHE_DIR", str(build / "tests/cache/pocl"))
    environment.pop("WEFT_DEVICE", None)
    with tempfile.TemporaryDirectory(prefix="weft-device-") as folder:
        log = Path(folder, "oclgrind.log")
        environment["OCL_ICD_VENDORS"] = folder
        environment["CUDA_VISIBLE_DEVICES"] = ""
        if device == "cuda":
            paths = [str(build / "tests/support/cuda"), environment.get("LD_LIBRARY_PATH")]
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(path for path in paths if path)
            environment["WEFT_DEVICE"] = "cuda:0"
        elif device != "none":
            Path(folder, "only.icd").write_text(opencl_library(device) + "\n")
            environment["WEFT_DEVICE"] = "opencl:0"
            environment["OCLGRIND_LOG"] = str(log)
        yield environment
        if log.exists() and (report := log.read_text(errors="replace")):
            raise DeviceError(f"Oclgrind reports:\n{report[:4000]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default_build = os.environ.get("WEFT_BUILD_DIR") or ROOT / "build"
    parser.add_argument("--build", type=Path, default=default_build)
    parser.add_argument("device", choices=DEVICES)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if not options.command:
        parser.error("the command is missing")
    try:
        with device_environment(options.device, options.build.resolve()) as environment:
            status = subprocess.call(["env", *options.command], env=environment)
    except DeviceError as error:
        print(error, file=sys.stderr)
        return 1
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
