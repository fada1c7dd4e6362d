"""Fails unless a device ran most iterations, by the statistics in the given file."""

import json
import sys
from pathlib import Path

counts = [kernel["iterations"] for kernel in json.loads(Path(sys.argv[1]).read_text())["kernels"]]
if not counts or any(2 * each["device"] <= sum(each.values()) for each in counts):
    sys.exit(f"too little ran on the device: {counts}")
