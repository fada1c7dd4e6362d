"""Makes a nest from its id: draws its character and its arguments, then its code."""

import re
from dataclasses import dataclass
from random import Random

import branches
import callees
import carried
import channels
import locality
import loops
import partners
import scans
import small_tables
import statements
import while_loops
from c_types import INTEGERS, REALS, Record, Scalar
from layout import lay_out
from model import Nest, Production, Scope
from rendering import render
from subscripts import CALLS, Ranges

MAX_ARRAYS = 24  # MAX_POINTERS in harness.h.
MAX_BYTES = 600_000  # In one call; below SLOT_BYTES in harness.c.
MAX_BODY_CHARACTERS = 3000
SHAPED = 0.18  # The share of nests that come whole from SHAPES.
SHAPES = (*locality.SHAPES, *[(partners.particles, 1), (channels.pixels, 3)] * 2)

# A production, its weight, and the share of nests that use it. Giving each nest only a few makes
# them meet each other more often, and keeps one obstacle from hiding all the rest.
GRAMMAR: tuple[tuple[Production, float, float], ...] = (
    (statements.declare, 3, 1),
    (statements.store, 1.5, 1),
    (statements.assign, 1, 1),
    (statements.copy_struct, 4, 0.8),
    (statements.libm_call, 4, 0.3),
    (statements.outer_scalar, 2, 0.25),
    (statements.private_array, 2, 0.25),
    (small_tables.small_table, 8, 0.25),
    (branches.if_else, 4, 0.7),
    (branches.rare_branch, 3, 0.2),
    (branches.switch, 2, 0.2),
    (branches.one_of_many, 2, 0.08),
    (branches.skip_ahead, 2, 0.15),
    (branches.checked_index, 2, 0.15),
    (branches.jump, 4, 0.5),
    (loops.short_loop, 2, 0.3),
    (loops.inner_sum, 4, 0.2),
    (partners.partner_loop, 4, 0.08),
    (while_loops.guarded_while, 2, 0.2),
    (while_loops.escape_loop, 2, 0.15),
    (while_loops.list_walk, 2, 0.15),
    (callees.call, 3, 0.3),
    (carried.integer_reduction, 3, 0.4),
    (carried.real_sum, 3, 0.25),
    (carried.best_so_far, 3, 0.2),
    (carried.last_value, 2, 0.2),
    (carried.previous_value, 2, 0.12),
    (carried.recurrence, 2, 0.3),
    (scans.running_value, 5, 0.15),
    (scans.decaying_extreme, 6, 0.15),
    (scans.recurrence_in_memory, 4, 0.08),
    (scans.straying, 5, 0.15),
    (carried.histogram, 2, 0.15),
    (carried.over_dimensions, 4, 0.2),
    (carried.synchronized, 3, 0.25),
    (carried.ordered_call, 4, 0.15),
    (carried.neighbour, 12, 0.8),
    (carried.lagged_update, 5, 0.6),
)


@dataclass(frozen=True)
class NestId:
    seed: int
    number: int

    def __str__(self) -> str:
        return f"{self.seed}-{self.number}"

    @property
    def function(self) -> str:
        return f"nest_{self.seed}_{self.number}"

    @staticmethod
    def parse(text: str) -> "NestId":
        match = re.fullmatch(r"(\d+)-(\d+)", text)
        if not match:
            raise ValueError(f"{text!r} is not of the form SEED-NUMBER")
        return NestId(int(match[1]), int(match[2]))


def draw_call(rng: Random, call: int, depth: int, long_level: int, longest: int) -> dict[str, int]:
    """Arguments for which one loop is long, or in the last call empty or nearly."""
    sizes = [rng.choice([1, 2, 3, 4, 5, 7, 9] if depth > 2 else [1, 2, 3, 5, 9, 17]) for _ in "nml"]
    level = long_level if call in (0, 2) or rng.random() < 0.5 else rng.randrange(depth)
    if call == 0:
        sizes[level] = rng.randint(66, longest)
    elif call == CALLS - 1:
        sizes[level] = rng.choice([0, 0, 1])
    else:
        sizes[level] = rng.choice([rng.randint(1, 16), rng.randint(17, 70), rng.randint(17, 70)])
        if rng.random() < 0.3:
            sizes[level] = rng.choice([8, 16, 32, 64]) + rng.choice([-1, 0, 1])
    return {
        **dict(zip(loops.SIZES, sizes, strict=True)),
        "s": rng.choice([1, 1, 1, 2, 3, -1, -2, 0]),
        "lim": rng.randint(0, sizes[level] + 2),
        "d": rng.choice([1, 1, 2, 3, 4, 9]),
    }


def draw_record(rng: Random, name: str, palette: list[Scalar]) -> Record:
    count = rng.choice([2, 2, 3, 3, 4, 5])
    if rng.random() < 0.5:
        return Record(f"struct {name}", (rng.choice(palette),) * count)
    return Record(f"struct {name}", tuple(rng.choices([*palette, *INTEGERS[:5], *REALS], k=count)))


def draw_nest(rng: Random, function: str, depth: int, parallel_level: int) -> Nest:
    triangular, openmp = depth > 1 and rng.random() < 0.18, rng.random() < 0.35
    longest = 70 if triangular or depth > 2 else 150
    long_level = 0 if triangular and parallel_level == 1 else parallel_level
    calls = [draw_call(rng, call, depth, long_level, longest) for call in range(CALLS)]
    for call in calls:
        if openmp and call["s"] == 0:
            call["s"] = 4
    palette = rng.choices([*INTEGERS, *REALS * 4], k=rng.choice([1, 2, 2, 3]))
    records = [draw_record(rng, f"{function}_record", palette)] if rng.random() < 0.22 else []
    return Nest(
        function=function,
        rng=rng,
        calls=calls,
        depth=depth,
        triangular=triangular,
        hazardous=not openmp and rng.random() < 0.38,
        openmp=openmp,
        indirection=rng.choice([0, 0, 0, 0.3, 0.9]),
        restrict=rng.choice([0, 0, 0, 0.5, 1]),
        grammar=[(rule, weight) for rule, weight, share in GRAMMAR if rng.random() < share],
        palette=palette,
        records=records,
        budget=rng.randint(2, 6),
    )


def generate(nest_id: NestId) -> list[str]:
    """The nest's source lines. They depend on the id alone."""
    rng = Random(str(nest_id))
    while True:
        depth = rng.choice([1, 1, 1, 1, 2, 2, 2, 2, 3])
        shape, depth = rng.choice(SHAPES) if rng.random() < SHAPED else (None, depth)
        parallel_level = rng.randrange(depth) if rng.random() < 0.4 else 0
        nest = draw_nest(rng, nest_id.function, depth, parallel_level)
        ranges: list[Ranges | None] = [
            {name: (value, value) for name, value in {**call, "call": number}.items()}
            for number, call in enumerate(nest.calls)
        ]
        scope = Scope(nest, ranges)
        body = shape(scope) if shape else loops.spine(scope, 0, parallel_level)
        if len(nest.arrays) > MAX_ARRAYS or sum(map(len, body)) > MAX_BODY_CHARACTERS:
            continue
        layouts = [lay_out(nest, call) for call in range(CALLS)]
        if all(layout.size <= MAX_BYTES for layout in layouts):
            return render(nest, str(nest_id), body, layouts)
