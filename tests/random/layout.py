"""Places a nest's arrays in memory, differently for each call."""

from dataclasses import dataclass, field
from random import Random

from c_types import Element
from model import Array, Fill, Nest


@dataclass
class Layout:
    """The initializers of one call's `struct pool`s and `struct pointer`s; see harness.h."""

    rng: Random
    pools: list[str] = field(default_factory=list)
    pointers: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def add_pool(self, element: Element | None, fill: Fill, first: int, count: int) -> int:
        """Adds a pool, of pointers if there is no element type, and returns its number."""
        guard_after = int(self.rng.random() < 0.65)
        code = element.code if element else "p"
        numbers = f"{first}, {count}, {guard_after}, {fill.a}, {fill.b}"
        self.pools.append(f'{{"{code}", {fill.kind}, {numbers}}}')
        self.size += count * (element.size if element else 8)
        return len(self.pools) - 1

    def point(self, array: Array, pool: int, offset: int) -> None:
        self.pointers[array.name] = f"{{{pool}, {offset}}}"

    def data(self) -> Fill:
        return Fill(self.rng.choice(["SPREAD", "SPREAD", "SPREAD", "TIES", "EXTREMES"]))


def place_rows(layout: Layout, array: Array, call: int, collide: bool) -> None:
    assert array.columns
    first, count = array.extent.first_and_count(call)
    first_column, width = array.columns.first_and_count(call)
    kind = layout.rng.choice(["ROWS", "ROWS", "ROWS_REVERSED"])
    pitch = width + layout.rng.choice([0, 0, 3])
    if collide and layout.rng.random() < 0.5:
        kind = "ROWS_SHARED"
    elif collide:
        pitch = layout.rng.choice([0, 1, width // 2, max(width - 1, 0)])
    if array.fills:
        kind = array.fills[call].kind
    layout.add_pool(array.element, layout.data(), 0, (count - 1) * pitch + width if count else 0)
    table = layout.add_pool(None, Fill(kind, first_column, pitch), first, count)
    layout.point(array, table, -first)


def place_together(layout: Layout, arrays: list[Array], call: int) -> None:
    """Puts arrays in one pool: equal, a few elements apart, touching, or sharing one element."""
    spans = [array.extent.first_and_count(call) for array in arrays]
    end = sum(spans[0])
    origins = [0]
    for first, _ in spans[1:]:
        near = layout.rng.choice([1, 1, 2, 3, 4, 7, 8, 15, 16, 31]) * layout.rng.choice([-1, 1])
        origins.append(layout.rng.choice([0, 0, near, near, near, end - first, end - first - 1]))
    low = min(origin + first for origin, (first, _) in zip(origins, spans, strict=True))
    high = max(origin + sum(span) for origin, span in zip(origins, spans, strict=True))
    fills = arrays[0].fills
    pool = layout.add_pool(
        arrays[0].element, fills[call] if fills else layout.data(), low, high - low
    )
    for array, origin in zip(arrays, origins, strict=True):
        layout.point(array, pool, origin - low)


def lay_out(nest: Nest, call: int) -> Layout:
    rng, layout = nest.rng, Layout(nest.rng)
    # The first two calls, which include the longest, are those on which a guard should pass.
    collide = call >= 2 and rng.random() < 0.55
    groups: dict[Element | str, list[Array]] = {}
    for array in nest.arrays:
        if array.columns:
            place_rows(layout, array, call, collide and (nest.may_overlap or not array.written))
            continue
        alone = array.restrict or array.fills or array.redirect
        joins = collide and nest.may_overlap and not alone and rng.random() < 0.8
        groups.setdefault(array.element if joins else array.name, []).append(array)
    for group in groups.values():
        rng.shuffle(group)
        place_together(layout, group, call)
    return layout
