"""Prints the slices of a WEFT_TRACE file that overlap a kernel on a track of its own."""

import itertools
import json
import sys
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text())["traceEvents"]
tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
slices = [event for event in events if event["ph"] == "X"]
kernels = [each for each in slices if "channel" in tracks[each["tid"]]]


def meet(a: dict[str, float], b: dict[str, float]) -> bool:
    return a["ts"] < b["ts"] + b["dur"] and b["ts"] < a["ts"] + a["dur"]


def thread(event: dict[str, int]) -> str:
    return str(tracks[event["tid"]]).split(",")[0]


for a, b in itertools.combinations(kernels, 2):
    assert a["tid"] != b["tid"] or not meet(a, b), (a, b)
pairs = {
    f"{kernel['name']} | {other['name']}"
    for kernel in kernels
    for other in slices
    if other is not kernel
    and thread(other) == thread(kernel)
    and other["cat"] in ("kernel", "scalar", "lanes", "ordered")
    and meet(kernel, other)
}
used = {kernel["tid"] for kernel in kernels}
print(*sorted(pairs), f"{len(kernels)} kernels on {len(used)} tracks", sep="\n")
