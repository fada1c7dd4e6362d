"""Prints the sums, over all kernels, of some figures in a WEFT_STATS file."""

import json
import sys
from pathlib import Path

kernels = json.loads(Path(sys.argv[1]).read_text())["kernels"]
on_host = sum(kernel["runs"]["scalar"] + kernel["runs"]["lanes"] for kernel in kernels)
keys = ("launches", "uploads", "downloads")
print(f"on_host={on_host}", *(f"{key}={sum(kernel[key] for kernel in kernels)}" for key in keys))
