"""Configures lit for Weft's tests.

    lit tests [-Dbuild=DIR] [-Dlong]

DIR is a finished build, by default $WEFT_BUILD_DIR or ./build. RUN lines are run by bash.
"""

import os
import platform
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from lit.formats import ShTest

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
BUILD = Path(
    lit_config.params.get("build") or os.environ.get("WEFT_BUILD_DIR") or ROOT / "build"
).resolve()


def configured_clang() -> Path:
    """The Clang that the driver was built to run. LLVM's tools are in the same folder."""
    if not (BUILD / "bin/weftcc").exists():
        lit_config.fatal(f"{BUILD} holds no build of Weft: run scripts/test, or pass -Dbuild=DIR")
    cache = (BUILD / "CMakeCache.txt").read_text()
    return Path(re.findall(r"^WEFT_CLANG:\w+=(.*)$", cache, re.MULTILINE)[0])


def command(*words: object) -> str:
    return shlex.join(str(word) for word in words)


CLANG = configured_clang()
SAME_AS_CLANG = [sys.executable, TESTS / "support/same_as_clang.py"]
SAME_AS_CLANG += [f"--weft={BUILD / 'bin'}", f"--clang={CLANG}"]
if "long" in lit_config.params:
    SAME_AS_CLANG.append("--full")
ON_DEVICE = [sys.executable, TESTS / "support/on_device.py", f"--build={BUILD}"]
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")

config.name = "Weft"
config.test_format = ShTest(execute_external=True)
config.test_source_root = str(TESTS)
config.test_exec_root = str(BUILD / "tests")
config.suffixes = [".c", ".cpp", ".cu", ".ll", ".test"]
config.excludes = ["Inputs", "random", "support"]
config.environment["PATH"] = os.pathsep.join([str(CLANG.parent), os.environ["PATH"]])
config.environment["KMP_DETERMINISTIC_REDUCTION"] = "1"
config.environment["WEFT_CACHE"] = str(BUILD / "tests/cache/weft")
config.environment["POCL_CACHE_DIR"] = str(BUILD / "tests/cache/pocl")
config.available_features.add(os.uname().machine)
if {"avx2", "fma"} <= set(Path("/proc/cpuinfo").read_text().split()):
    config.available_features.add("fma")
    # Vector math applies here, and does not leave everything to libm.
    if re.fullmatch(r"2\.(3[4-9]|4[01])", platform.libc_ver()[1]):
        config.available_features.add("known-libm")
if PTXAS:
    config.available_features.add("ptxas")
    config.substitutions.append(("%ptxas", command(PTXAS)))
    config.substitutions.append(("%cuda-include", command(Path(PTXAS).parents[1] / "include")))

# Oclgrind takes minutes for some whole programs, so it waits for the long mode.
PLACES = ["pocl", "pocl-copy", "pocl-proxy", "pocl-resident", "pocl-corun", "cuda", "cuda-corun"]
if "long" in lit_config.params:
    PLACES += ["oclgrind", "cuda-proxy", "cuda-resident"]

# A name comes before any name that is a prefix of it.
config.substitutions += [
    ("%same-as-clang", command(*SAME_AS_CLANG)),
    ("%in-each-place", command(*(f"--offload={place}" for place in PLACES))),
    ("%weftcxx", command(BUILD / "bin/weftc++")),
    ("%weftcc", command(BUILD / "bin/weftcc")),
    ("%weft", command(BUILD / "bin/weft")),
    ("%on-pocl", command(*ON_DEVICE, "pocl")),
    ("%on-oclgrind", command(*ON_DEVICE, "oclgrind")),
    ("%on-cuda", command(*ON_DEVICE, "cuda")),
    ("%on-no-device", command(*ON_DEVICE, "none")),
    ("%layer", command(f"OPENCL_LAYERS={BUILD / 'tests/support/opencl/layer.so'}")),
    ("%clangxx", command(CLANG.with_name("clang++"))),
    ("%clang", command(CLANG)),
    ("%plugin", command(BUILD / "lib/weft/weft-plugin.so")),
    ("%python", command(sys.executable)),
    ("%build", command(BUILD)),
    ("%root", command(ROOT)),
]

# A suite of workloads names itself, their folder and the commands for each, and loads this file.
if hasattr(config, "workloads"):
    name, folder, commands = config.workloads
    config.name = f"Weft-{name}"
    config.test_source_root = str(ROOT / "benchmarks/workloads" / folder)
    config.test_exec_root += f"/{name.lower()}"
    config.test_format = ShTest(execute_external=True, preamble_commands=commands)
