"""Checks that each folder of the compiler includes only those above it in the manual's table."""

import re
import sys
from pathlib import Path


def main(root: Path) -> int:
    page = (root / "docs/architecture.md").read_text()
    table = page.split("| Folder in `compiler/`")[1].split("\n\n")[0]
    cells = [row.split("|")[1] for row in table.splitlines()[2:]]
    order = re.findall(r"`(\w+)`", " ".join(cells))
    folders = {path.name for path in (root / "compiler").iterdir() if path.is_dir()}
    faults = [f"the table and the tree differ in {name}" for name in folders ^ set(order)]
    for position, folder in enumerate(order):
        for source in sorted((root / "compiler" / folder).iterdir()):
            for used in re.findall(r'#include "(\w+)/', source.read_text()):
                if used in order[position + 1 :]:
                    faults.append(f"{folder}/{source.name} includes {used}")
    print("\n".join(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
