"""Prints a line for each kernel in a WEFT_STATS file: how its launches ran, and why."""

import json
import sys
from pathlib import Path

for kernel in json.loads(Path(sys.argv[1]).read_text())["kernels"]:
    runs = kernel["runs"]
    print(
        f"{kernel['location']}: split {runs['corun']}, whole {runs['device']},",
        f"sent {kernel['bytes_uploaded']}, fetched {kernel['bytes_downloaded']};",
        "; ".join(kernel["fallbacks"]),
    )
