"""Checks the docs' links, anchors and paths, and that they name every flag and variable.

references.py ROOT
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from manual import Page, read_pages, report

SOURCE_FOLDERS = ("compiler", "include", "layer", "runtime", "tools")
PATH = re.compile(rf"({'|'.join(SOURCE_FOLDERS)}|benchmarks|examples|scripts|tests)/[\w./*-]+")
# Paths that stand for a file yet to be written, or for one that is built.
NOT_IN_REPOSITORY = re.compile(r"NAME|\.so$")
# A string that is only such a name is a variable, unless the layer defines it for kernels.
VARIABLE = re.compile(r'"(WEFT_[A-Z_]+)"')
KERNEL_MACROS = re.compile(r"WEFT_(CUT|DIMENSIONS|OFFSET_|SIZE_)")


def broken_links(pages: list[Page]) -> Iterator[str]:
    anchors = {page.path: page.anchors() for page in pages}
    for page in pages:
        for link in page.links():
            if "://" in link:
                continue
            file, _, anchor = link.partition("#")
            target = (page.path.parent / file).resolve() if file else page.path
            if not target.exists() or (anchor and anchor not in anchors.get(target, ())):
                yield f"{page.path.name}: the link to {link} leads nowhere"
    readme, *others = pages
    for page in others:
        if f"docs/{page.path.name}" not in readme.links():
            yield f"the README has no link to {page.path.name}"


def missing_paths(pages: list[Page], root: Path) -> Iterator[str]:
    for page in pages:
        for path in filter(PATH.fullmatch, page.code_spans()):
            if not NOT_IN_REPOSITORY.search(path) and not any(root.glob(path)):
                yield f"{page.path.name}: there is no {path}"


def sources(root: Path, *folders: str) -> str:
    files = (file for folder in folders for file in (root / folder).rglob("*"))
    return "".join(file.read_text() for file in files if file.suffix in (".cpp", ".h", ".hpp"))


def undocumented(pages: list[Page], root: Path) -> Iterator[str]:
    texts = {page.path.name: page.text for page in pages}
    for name in sorted(set(VARIABLE.findall(sources(root, *SOURCE_FOLDERS)))):
        if not KERNEL_MACROS.match(name) and f"`{name}`" not in texts["variables.md"]:
            yield f"variables.md lacks {name}"
    for flag in sorted(set(re.findall(r"--weft-[a-z]+", sources(root, "tools/driver")))):
        if f"`{flag}" not in texts["driver.md"]:
            yield f"driver.md lacks {flag}"


def problems(root: Path) -> Iterator[str]:
    pages = read_pages(root)
    yield from broken_links(pages)
    yield from missing_paths(pages, root)
    yield from undocumented(pages, root)


if __name__ == "__main__":
    sys.exit(report(problems(Path(sys.argv[1]).resolve())))
