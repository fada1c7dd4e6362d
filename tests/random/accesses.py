"""Chooses array elements: any subscript for reading, a one-to-one subscript for writing."""

from c_types import I32, I64, U8, U16, U32, Element, Record, Scalar
from model import Array, Cell, Fill, Loop, Scope
from subscripts import CALLS, Extent, Index, Interval, constant, wrapped


def some_element(scope: Scope) -> Element:
    if scope.nest.records and scope.chance(0.5):
        return scope.rng.choice(scope.nest.records)
    return scope.some_type()


def add_table(scope: Scope, kind: Scalar, fills: list[Fill]) -> Array:
    table = scope.nest.add_array("t", kind)
    table.fills = fills
    return table


def look_up(scope: Scope, table: Array, at: Index, values: list[Interval]) -> Index:
    """`table[at]`, which lies within `values` in each call."""
    assert isinstance(table.element, Scalar)
    return Index(
        f"{scope.nest.spell(table.name)}[{at.text}]",
        lambda ranges: values[ranges["call"][0]],
        unsigned=table.element.wraps,
        lookups=((table.extent, at),),
    )


def gathered(scope: Scope, at: Index, limit: str) -> Index:
    """A value from 0 to the parameter `limit`, loaded from a new table."""
    values = [(0, call[limit]) for call in scope.nest.calls]
    kind = scope.pick(I32, I32, I32, U32, I64, U16, U8)
    table = add_table(scope, kind, [Fill("BETWEEN", *span) for span in values])
    return look_up(scope, table, at, values)


def permuted(scope: Scope, at: Index) -> Index:
    """A scatter. It has duplicates in some calls, unless a directive rules them out."""
    reached = Extent()
    scope.reach(reached, at)
    values = [span or (0, 0) for span in reached.spans]
    fills = [
        Fill("SHUFFLED") if scope.nest.openmp or scope.chance(0.7) else Fill("BETWEEN", *span)
        for span in values
    ]
    table = add_table(scope, scope.pick(I32, I32, U32, I64), fills)
    scope.reach(table.extent, at)
    return look_up(scope, table, at, values)


def counted_loops(scope: Scope) -> list[Loop]:
    return [loop for loop in scope.loops if loop.index]


def linearized(loops: list[Loop]) -> Index:
    """Numbers the iterations of `loops`, the last varying fastest."""
    result = None
    for loop in loops:
        assert loop.index and loop.width
        result = result * loop.width + loop.index if result else loop.index
    return result or constant(0)


def strided(scope: Scope, index: Index) -> Index:
    """Usually `index` itself; otherwise a one-to-one function of it, if the stride is not 0."""
    match scope.rng.randrange(20):
        case 0 | 1:
            return index * scope.pick(2, 2, 3, 4, 5) + scope.pick(0, 0, 1)
        case 2:
            return index * scope.pick(-1, -2)
        case 3:
            return scope.nest.parameter("n") - index
        case 4:
            return index * scope.nest.parameter("s")
        case 5 | 6:
            return index + scope.pick(-2, -1, 1, 2, 3)
        case 7:
            return index + scope.nest.parameter("d")
        case 8 if index.natural and scope.highest(index) < 256:
            if scope.chance(0.04):
                return wrapped(index + 65500, 16, signed=False)
            start = scope.nest.parameter("lim") + scope.pick(100, 230)
            return wrapped(index + start, 8, signed=scope.chance(0.3))
    return index


def any_subscript(scope: Scope) -> Index:
    if not scope.subscripts or scope.chance(0.08):
        return scope.pick(constant(0), constant(2), scope.nest.parameter("d"))
    index = scope.recent(scope.subscripts) if scope.chance(0.5) else scope.pick(*scope.subscripts)
    loops = counted_loops(scope)
    if len(loops) > 1 and scope.chance(0.45):
        index = linearized(scope.rng.sample(loops, 2))
    elif scope.chance(0.1):
        index = index + scope.rng.choice(scope.subscripts)
    if scope.chance(0.08):
        return gathered(scope, index, "n")
    if index.natural and scope.chance(0.03):
        return index // scope.pick(2, 3)
    return strided(scope, index)


def input_cell(scope: Scope, element: Element | None = None) -> Cell:
    """An element of an array that the nest does not write, except through an alias."""
    known = [
        array
        for array in scope.nest.arrays
        if not array.written and not array.fills and element in (None, array.element)
    ]
    if known and scope.chance(1 - 0.4 ** len(known)):
        array = scope.rng.choice(known)
    else:
        array = scope.nest.add_array("a", element or some_element(scope))
        array.columns = Extent() if scope.chance(0.05) else None
    if array.columns:
        row, column = (scope.pick(constant(1), *scope.subscripts * 3) for _ in range(2))
        return Cell(array, row, column)
    return Cell(array, any_subscript(scope))


def nullable_cell(scope: Scope, kind: Scalar) -> tuple[str, str]:
    """A pointer that may be null, and an element behind it."""
    array = scope.nest.add_array("a", kind)
    array.columns, array.fills = Extent(), [Fill("ROWS_NULL")] * CALLS
    row = any_subscript(scope)
    return scope.access(Cell(array, row)), scope.access(Cell(array, row, constant(0)))


def new_output(scope: Scope, element: Element) -> Cell:
    """An element of a new array, owned by at least the parallel loops."""
    loops = [loop for loop in counted_loops(scope) if loop.parallel or scope.chance(0.85)]
    owners = frozenset(loop.name for loop in loops)
    implied = {loop.implies for loop in loops}
    loops = [loop for loop in loops if loop.name not in implied]
    if scope.chance(0.35):
        scope.rng.shuffle(loops)
    array = scope.nest.add_array("o", element, written=True)
    if loops and scope.chance(0.15 if len(loops) > 1 else 0.03):
        array.columns = Extent()
        cell = Cell(array, linearized(loops[:1]), linearized(loops[1:]), owners)
    elif loops and scope.chance(0.05):
        cell = Cell(array, permuted(scope, linearized(loops)), owners=owners)
    else:
        cell = Cell(array, strided(scope, linearized(loops)), owners=owners)
    scope.cells.append(cell)
    return cell


def output_cell(scope: Scope, element: Element | None = None) -> Cell:
    known = [
        cell
        for cell in scope.cells
        if cell.array.written
        and scope.may_assign(cell.owners)
        and element in (None, cell.array.element)
    ]
    if known and scope.chance(0.55):
        return scope.recent(known)
    return new_output(scope, element or some_element(scope))


def scalar_of(scope: Scope, cell: Cell) -> tuple[str, Scalar]:
    """The cell, or one of its members if it is a struct."""
    text, element = scope.access(cell), cell.array.element
    if isinstance(element, Record):
        member = scope.rng.randrange(len(element.fields))
        return f"{text}.f{member}", element.fields[member]
    return text, element
