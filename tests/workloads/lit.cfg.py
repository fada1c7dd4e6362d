"""Runs each benchmark workload as a test: at its small size it must print what Clang's does."""

from pathlib import Path
from typing import Any

from lit.formats import ShTest

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

TESTS = Path(__file__).resolve().parent.parent
lit_config.load_config(config, str(TESTS / "lit.cfg.py"))

config.name = "Weft-workloads"
config.test_source_root = str(TESTS.parent / "benchmarks/workloads/openmp")
config.test_exec_root += "/workloads"
PLACES = ["pocl", "pocl-copy", "pocl-proxy", "pocl-resident", "pocl-corun", "cuda", "cuda-corun"]
if "long" in lit_config.params:
    PLACES += ["oclgrind", "cuda-proxy", "cuda-resident"]
COMPARE = ["%same-as-clang", *(f"--offload={place}" for place in PLACES), "%s -- small"]
config.test_format = ShTest(execute_external=True, preamble_commands=[" ".join(COMPARE)])
