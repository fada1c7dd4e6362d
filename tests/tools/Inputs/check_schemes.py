"""Checks that a report of `weft schemes` agrees with itself: check_schemes.py FILE INNER."""

import json
import sys
from math import isclose
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text())
seconds, fraction = report["seconds"], report["f_simd"]

assert report["inner"] == sys.argv[2], report
assert report["warnings"] == [], report
assert list(seconds) == ["serial", "threads", "inner", "nested"], report
assert isclose(report["s_mimd"], seconds["serial"] / seconds["threads"]), report
assert isclose(report["actual"], seconds["serial"] / seconds["nested"]), report
assert isclose(report["bound"], report["s_mimd"] / (1 - fraction + fraction / report["s_simd"]))
assert 0 < fraction <= 1, report
assert 0 < report["cpu_utilization"] <= 1, report
if sys.argv[2] == "device":
    assert 0 < report["device_utilization"] <= 1, report
else:
    assert report["device_utilization"] is None, report
