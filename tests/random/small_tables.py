"""Loads from tables that fit in a few registers, or nearly do."""

from accesses import add_table, any_subscript, look_up
from c_types import FLOAT, I8, I16, I32, I64, U8, U16, U32, Scalar
from expressions import expression, masked
from model import Cell, Fill, Lines, Scope
from statements import keep
from subscripts import CALLS, within


def loaded_index(scope: Scope, low: int, high: int) -> str:
    kind = scope.pick(I8, I16, I32, I64, *([U8, U16, U32] if low >= 0 else []))
    table = add_table(scope, kind, [Fill("BETWEEN", low, high)] * CALLS)
    return scope.evaluate(look_up(scope, table, any_subscript(scope), [(low, high)] * CALLS))


def behind_a_mask(scope: Scope, kind: Scalar) -> str:
    """Only the mask tells the length, and the table may end sooner."""
    last = mask = scope.pick(3, 7, 15, 15, 31, 63, 127)
    if scope.chance(0.5):
        index = masked(scope, mask)
    else:
        last = scope.rng.randint(0, mask)
        index = f"({loaded_index(scope, 0, last)} & {mask})"
    return scope.access(Cell(scope.nest.add_array("a", kind), within(index, 0, last)))


def declared(scope: Scope, kind: Scalar) -> str:
    """A global array, or a row of one. Lanes that are off may hold an index outside it."""
    name = scope.nest.fresh(f"{scope.nest.function}_table")
    length, rows = scope.pick(2, 3, 5, 8, 9, 16, 20, 24, 33, 70), scope.pick(1, 1, 2)
    numbers = scope.rng.sample(range(1, 128), length)
    values = [str(number / 8 if kind.real else number) for number in numbers]
    contents, shape = "{" + ", ".join(values) + "}", f"[{length}]"
    if rows > 1:
        contents, shape = f"{{{contents}, {{{', '.join(reversed(values))}}}}}", f"[2]{shape}"
    scope.nest.definitions.append(f"{kind.name} {name}{shape} = {contents};")
    row = f"{name}[{scope.nest.spell('u')} & 1]" if rows > 1 else name
    match scope.rng.randrange(3):
        case 0:
            return f"{row}[{expression(scope, U32, 1).text} % {length}]"
        case 1:
            return f"{row}[{loaded_index(scope, 0, length - 1)}]"
    index = loaded_index(scope, -3, length + 3)
    return f"({index} >= 0 && {index} < {length} ? {row}[{index}] : {row}[0])"


def small_table(scope: Scope) -> Lines | None:
    if scope.in_callee:
        return None
    kind = scope.some_type() if scope.chance(0.4) else scope.pick(I8, U8, U16, I32, FLOAT)
    entry = behind_a_mask(scope, kind) if scope.chance(0.5) else declared(scope, kind)
    # The optimizer must not know a real value, even if it knows the index.
    scale = f" * {scope.nest.spell('x')}" if kind.real else ""
    line = scope.declare(kind, entry + scale)
    return [line, keep(scope, scope.variables[-1].text, kind)]
