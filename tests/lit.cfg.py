"""Configures lit for Weft's tests.

    lit tests [-Dbuild=DIR] [-Dlong]

DIR is a finished build, by default $WEFT_BUILD_DIR or ./build. RUN lines are run by bash.
"""

import os
import re
import shlex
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

config.name = "Weft"
config.test_format = ShTest(execute_external=True)
config.test_source_root = str(TESTS)
config.test_exec_root = str(BUILD / "tests")
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "random", "support"]
config.environment["PATH"] = os.pathsep.join([str(CLANG.parent), os.environ["PATH"]])
config.environment["KMP_DETERMINISTIC_REDUCTION"] = "1"
config.available_features.add(os.uname().machine)

# A name comes before any name that is a prefix of it.
config.substitutions += [
    ("%same-as-clang", command(*SAME_AS_CLANG)),
    ("%weftcxx", command(BUILD / "bin/weftc++")),
    ("%weftcc", command(BUILD / "bin/weftcc")),
    ("%clangxx", command(CLANG.with_name("clang++"))),
    ("%clang", command(CLANG)),
    ("%plugin", command(BUILD / "lib/weft/weft-plugin.so")),
    ("%python", command(sys.executable)),
    ("%build", command(BUILD)),
    ("%root", command(ROOT)),
]
