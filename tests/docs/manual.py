"""Reads the README and the pages under docs/."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str

    def commands(self) -> list[str]:
        """The block's lines, with continued ones joined."""
        lines = (line.strip() for line in self.text.replace("\\\n", " ").splitlines())
        return [line for line in lines if line and not line.startswith("#")]


@dataclass(frozen=True)
class Page:
    path: Path
    text: str

    def blocks(self) -> Iterator[Block]:
        for fence in FENCE.finditer(self.text):
            line = self.text.count("\n", 0, fence.start()) + 1
            yield Block(f"{self.path.name}:{line}", fence[1], fence[2])

    def prose(self) -> str:
        return FENCE.sub("", self.text)

    def code_spans(self) -> list[str]:
        return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose())]

    def links(self) -> list[str]:
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose()))

    def anchors(self) -> set[str]:
        """As GitHub makes them from headings."""
        headings = re.findall(r"^#+ (.*)$", self.prose(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def read_pages(root: Path) -> list[Page]:
    paths = [root / "README.md", *sorted(root.glob("docs/*.md"))]
    return [Page(path, path.read_text()) for path in paths]


def report(problems: Iterator[str]) -> int:
    """Prints the problems as they are found, and returns an exit status."""
    status = 0
    for problem in problems:
        print(f"FAILED: {problem}", flush=True)
        status = 1
    return status
