"""Prints a line for each trace: its name, and the devices that ran its kernels."""

import json
import sys
from pathlib import Path

for name in sys.argv[1:]:
    events = json.loads(Path(name).read_text())["traceEvents"]
    devices = {event["args"]["device"] for event in events if event.get("cat") == "kernel"}
    print(f"{name}:", *sorted(devices))
