"""Runs the docs' commands, and compiles their code samples.

Each `sh` block runs in a fresh copy of Inputs/project, which is also its home folder, with the
build's programs on PATH. pages.toml has what a page needs beforehand, and the commands that cannot
run in a test. Of those, and of commands within sentences, only the options are checked.
"""

import argparse
import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from manual import Block, Page, read_pages, report

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TIMEOUT_SECONDS = 600
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")
LOOKS_LIKE_COMMAND = re.compile(r"(\$|weft|weftcc|weftc\+\+|make|cmake|scripts/\S+) ")
SAMPLE_COMPILERS = {
    "c": ["weftcc", "sample.c"],
    "cpp": ["weftc++", "sample.cpp", "-std=c++20"],
    "cuda": ["weftc++", "sample.cu"],
}
NOT_CODE = ("", "json", "mermaid")


class Checker:
    def __init__(self, build: Path, settings: Path) -> None:
        self.build = build
        self.settings = tomllib.loads(settings.read_text())
        self.used_excuses: set[str] = set()
        self.environment = os.environ | {
            "PATH": f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "ROOT": str(ROOT),
            "BUILD": str(build),
        }
        self.help_from = functools.cache(lambda command: self.shell(command, ROOT).stdout)

    def shell(self, script: str, folder: Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), "bash", "-eo", "pipefail", "-c", script],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="backslashreplace",
            check=False,
        )

    @contextmanager
    def project(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="weft-docs-") as scratch:
            folder = Path(shutil.copytree(HERE / "Inputs/project", Path(scratch, "project")))
            for name in ("build", "PREFIX"):
                (folder / name).symlink_to(self.build)
            (folder / "examples").symlink_to(ROOT / "examples")
            yield folder

    def run(self, block: Block, lines: list[str], folder: Path) -> Iterator[str]:
        # `set -e` alone would pass over a failure on the left of `&&`.
        steps = "".join(f"{line}\n(( $? == 0 )) || exit 1\n" for line in lines)
        start = time.monotonic()
        done = self.shell(f'export HOME="$PWD" WEFT_CACHE="$PWD/cache"; set -x\n{steps}', folder)
        if done.returncode != 0:
            yield f"{block.place} ended with status {done.returncode}\n{done.stdout[-4000:]}"
        else:
            print(f"{block.place}: ran in {time.monotonic() - start:.1f} s", flush=True)

    def help_command(self, command: str) -> str | None:
        """The command that lists this one's options, if there is one."""
        for pattern, template in self.settings["help"].items():
            if found := re.match(pattern, command):
                return found.expand(template)
        return None

    def unknown_options(self, place: str, command: str) -> Iterator[str]:
        # What follows ` -- `, or is in quotes, is for another program.
        options = OPTION.findall(re.split(r" -- | #|--flags=['\"]", command)[0])
        if not options or (asking := self.help_command(command)) is None:
            return
        known = {*OPTION.findall(self.help_from(asking)), "--help"}
        # A mode of scripts/bench is known if its script answers.
        if "usage:" in self.help_from(asking):
            known.update(f"--{mode}" for mode in re.findall(r"benchmarks/(\w+)\.py", asking))
        for option in options:
            if option not in known:
                yield f"{place}: `{asking}` does not list {option}"

    def is_excused(self, command: str) -> bool:
        for excuse in self.settings["cannot-run"]:
            if re.match(excuse["pattern"], command):
                self.used_excuses.add(excuse["pattern"])
                if "unless" in excuse and self.shell(excuse["unless"], ROOT).returncode == 0:
                    return False
                print(f"not run: {command.split(' #')[0].strip()}: {excuse['reason']}")
                return True
        return False

    def check_commands(self, page: Page, block: Block) -> Iterator[str]:
        runnable = []
        for command in block.commands():
            if self.is_excused(command):
                yield from self.unknown_options(block.place, command)
            else:
                runnable.append(command)
        if runnable:
            setup = self.settings["setup"].get(page.path.name, [])
            with self.project() as folder:
                yield from self.run(block, [*setup, *runnable], folder)

    def check_sample(self, page: Page, block: Block) -> Iterator[str]:
        compiler, file, *flags = SAMPLE_COMPILERS[block.language]
        lines = [shlex.join([compiler, "-O2", "-fopenmp", "-Werror", *flags, file])]
        if "int main(" in block.text:
            text = block.text
            lines.append("./a.out")
        else:
            text = self.settings["context"].get(page.path.name, "@").replace("@", block.text)
            lines[0] += " -c"
        with self.project() as folder:
            (folder / file).write_text(text)
            yield from self.run(block, lines, folder)

    def check(self, page: Page) -> Iterator[str]:
        for block in page.blocks():
            if block.language == "sh":
                yield from self.check_commands(page, block)
            elif block.language in SAMPLE_COMPILERS:
                yield from self.check_sample(page, block)
            elif block.language not in NOT_CODE:
                yield f"{block.place}: no test knows the language {block.language}"
            elif any(map(LOOKS_LIKE_COMMAND.match, block.commands())):
                yield f"{block.place}: commands belong in an `sh` block"
        for span in page.code_spans():
            yield from self.unknown_options(page.path.name, span)

    def check_all(self, pages: list[Page], names: list[str]) -> Iterator[str]:
        for page in pages:
            if not names or page.path.name in names:
                yield from self.check(page)
        for excuse in [] if names else self.settings["cannot-run"]:
            if excuse["pattern"] not in self.used_excuses:
                yield f"no command matches {excuse['pattern']}: take it out of pages.toml"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--docs", type=Path, default=ROOT, help="holds README.md and docs/")
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="such as mpi.md; by default all")
    options = parser.parse_args()
    pages = read_pages(options.docs)
    if unknown := set(options.pages) - {page.path.name for page in pages}:
        parser.error(f"there is no page {min(unknown)}")
    checker = Checker(options.build.resolve(), HERE / "pages.toml")
    return report(checker.check_all(pages, options.pages))


if __name__ == "__main__":
    sys.exit(main())
