#!/usr/bin/env python3
"""Checks the generator itself, without Weft.

Every nest must run cleanly under the sanitizers, and give one hash whatever the optimization level
and the number of threads.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from flags import files_of, flags_for
from generator import NestId, generate
from programs import CLANG, Outcome, build, completed, describe, prepare_harness, run, write_source

SANITIZED = ("-O0", "-fsanitize=undefined,address", "-fno-sanitize-recover=all")


def misleads_clang(nest: NestId) -> bool:
    """Whether Clang 22's vectorizer may let all lanes share one copy of a private array."""
    text = "\n".join(generate(nest))
    return bool(re.search(r"#pragma omp .*\b(simd|loop)\b", text) and re.search(r"\bb\d+\[", text))


def is_sound(nest: NestId, optimized: Outcome, plain: Outcome) -> bool:
    if not completed(plain) or len(set(plain)) > 1:
        return False
    return optimized == plain or misleads_clang(nest)


def count_failures(directory: Path, nests: list[NestId]) -> int:
    source, program = write_source(directory / "nests.c", nests), directory / "nests"
    flags, results = flags_for(nests[0]).common, []
    # -fwrapv would hide signed overflow from the sanitizer.
    for variant in (flags, (*flags, *SANITIZED, "-fno-wrapv")):
        built = build([CLANG, *variant], source, program)
        if built.problem:
            print(f"FAIL {nests[0]} to {nests[-1]}: {CLANG} {built.problem}\n{built.errors}")
            return len(nests)
        results.append(run(program, source))
    optimized, plain = results
    failed = [n for n in nests if not is_sound(n, optimized[n], plain[n])]
    for nest in failed:
        print(f"FAIL {nest} [{' '.join(flags)}]")
        print(f"  optimized: {describe(optimized[nest])}\n  sanitized: {describe(plain[nest])}")
    return len(failed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nests", type=int, default=500, metavar="N")
    parser.add_argument("--seed", type=int, default=1, metavar="S")
    options = parser.parse_args()
    if options.nests < 1 or options.seed < 0:
        parser.error("--nests must be positive, and --seed not negative")
    with tempfile.TemporaryDirectory(prefix="weft-random-") as name:
        harness = prepare_harness(Path(name))
        if harness.problem:
            sys.exit(harness.errors)
        files = files_of(options.seed, options.nests)
        failed = sum(count_failures(Path(name), nests) for nests in files)
    print(f"{options.nests - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
