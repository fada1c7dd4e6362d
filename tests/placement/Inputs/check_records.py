"""Checks stats.json and trace.json after Recorder.cpp ran with the same argument."""

import json
import sys
from pathlib import Path

stats = json.loads(Path("stats.json").read_bytes().decode("utf-8"))
trace = json.loads(Path("trace.json").read_bytes().decode("utf-8"))
slices = [event for event in trace["traceEvents"] if event["ph"] == "X"]


def nothing() -> None:
    assert stats["version"] == 1
    assert stats["kernels"] == []
    assert stats["nested_launches"] == {"requested": 0, "issued": 0}
    assert slices == []


def figures() -> None:
    md, odd = stats["kernels"]
    assert md == {
        "location": "md.c:41",
        "runs": {"scalar": 0, "lanes": 1, "device": 2, "corun": 0},
        "iterations": {"scalar": 0, "lanes": 7, "device": 1000, "corun": 0},
        "seconds": {"scalar": 0, "lanes": 2.000000001, "device": 3e-6, "corun": 0},
        "launches": 2,
        "work_items": 1000,
        "uploads": 2,
        "downloads": 2,
        "bytes_uploaded": 8192,
        "bytes_downloaded": 128,
        "rehearsals": 0,
        "device_seconds": {
            "build": 0,
            "upload": 2e-7,
            "kernel": 2e-6,
            "download": 2e-7,
            "rehearsal": 0,
        },
        "fallbacks": {'no "memory"': 2},
    }
    assert stats["device_busy_seconds"] == 1.4e-6
    assert odd["location"] == 'q"\\\n\x01 \u00e9\U0001f600 ' + "\ufffd" * 6 + ".c:1\ufffd\ufffd"

    first, second = (event for event in slices if event["cat"] == "kernel")
    assert first["tid"] != second["tid"]
    assert round(second["ts"] - first["ts"], 3) == 0.4
    assert first["dur"] == 1
    assert first["args"] == {"location": "md.c:41", "device": "opencl:0", "work_items": 500}
    assert trace["otherData"] == {"dropped_runs": 0, "dropped_activities": 0}


def flood() -> None:
    runs = sum(event["cat"] == "lanes" for event in slices)
    assert stats["kernels"][0]["runs"]["lanes"] == 1_000_000
    assert runs == 2**17
    assert trace["otherData"]["dropped_runs"] == 1_000_000 - runs
    assert any("868928 later runs dropped" in event["name"] for event in trace["traceEvents"])
    assert slices[-1]["cat"] == "kernel"
    assert len({event["tid"] for event in slices}) == 1


def busy() -> None:
    assert stats["kernels"][0]["runs"]["lanes"] >= 100


{"nothing": nothing, "figures": figures, "flood": flood, "busy": busy}[sys.argv[1]]()
