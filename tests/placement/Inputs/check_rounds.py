"""Checks stats.json and trace.json after ten rounds of rounds.c on two threads at one place."""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

RUNS, POINTS = 20, 8192
place = sys.argv[1]
kernels = json.loads(Path("stats.json").read_text())["kernels"]
(site,) = (kernel for kernel in kernels if kernel["location"] == "rounds.c:12")
events = json.loads(Path("trace.json").read_text())["traceEvents"]
nowhere = {"scalar": 0, "lanes": 0, "device": 0, "corun": 0}


def slices(category: str) -> list[Any]:
    return [event for event in events if event["name"] == f"{category} rounds.c:12"]


def end(event: dict[str, float]) -> float:
    return event["ts"] + event["dur"]


assert site["runs"] == nowhere | {place: RUNS}, site
assert site["iterations"] == nowhere | {place: RUNS * POINTS}, site
assert site["seconds"][place] > 0, site
assert len(slices(place)) == RUNS
assert len({event["tid"] for event in slices(place)}) == 2

if place == "device":
    assert (site["launches"], site["work_items"]) == (RUNS, RUNS * POINTS), site
    assert site["bytes_uploaded"] >= RUNS * POINTS * 4 <= site["bytes_downloaded"], site
    assert site["fallbacks"] == {}, site
    for kernel in slices("kernel"):
        assert any(
            run["tid"] == kernel["tid"] and run["ts"] <= kernel["ts"] and end(kernel) <= end(run)
            for run in slices("device")
        )
    assert any(
        a["tid"] != b["tid"] and a["ts"] < end(b) and b["ts"] < end(a)
        for a, b in itertools.combinations(slices("kernel"), 2)
    ), "no two threads' kernels overlap"
else:
    assert site["launches"] == 0, site
