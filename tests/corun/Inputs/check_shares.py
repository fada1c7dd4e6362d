"""Checks that each loop marked `// shared` was co-run, and that the device got its share."""

import json
import sys
from pathlib import Path

source, stats, share = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
kernels = {kernel["location"]: kernel for kernel in json.loads(stats.read_text())["kernels"]}
lines = enumerate(source.read_text().splitlines(), start=1)
marked = [kernels[f"{source.name}:{number}"] for number, line in lines if line.endswith("shared")]
assert marked
for kernel in marked:
    points = kernel["iterations"]["corun"]
    assert points == sum(kernel["iterations"].values()) > 0, kernel
    assert not kernel["fallbacks"], kernel
    if share == "auto":
        assert kernel["work_items"] > 0, kernel
    else:
        # A kernel that looks addresses up runs again when it has found them.
        due = points * (100 - int(share)) // 100
        assert kernel["work_items"] in (due, due * kernel["launches"]), kernel
