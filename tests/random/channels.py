"""Whole nests over records of run-time size whose offsets come from tables, as in image filters."""

from accesses import add_table, look_up
from c_types import I32, I64, U8, U32
from expressions import condition, expression
from locality import counted
from model import Cell, Fill, Lines, Scope
from statements import assignment
from subscripts import Index, constant


def setting(scope: Scope, at: Index, limit: str, stray: float) -> Index:
    """An entry of a new table, below the parameter `limit` except in a share of the calls."""
    spans = [(0, max(call[limit] - (not scope.chance(stray)), 0)) for call in scope.nest.calls]
    kind = scope.pick(I32, I32, I64, U8, U32)
    return look_up(scope, add_table(scope, kind, [Fill("BETWEEN", *s) for s in spans]), at, spans)


def window_sum(scope: Scope, pixel: Index, channel: Index, target: str) -> Lines:
    """Adds up the neighbours of a pixel, which may be in the array that is written."""
    nest, kind = scope.nest, scope.variables[-1].type
    size = nest.parameter(scope.pick(*"mmmmsd"))
    written = [array for array in nest.arrays if array.written and array.element == kind]
    source = written[0] if written and scope.chance(0.08) else nest.add_array("a", kind)
    header, inner, tap = counted(scope, nest.parameter("l"))
    shift = setting(inner, tap, "lim", 0) if scope.chance(0.5) else tap
    value = inner.access(Cell(source, (pixel + shift) * size + channel))
    weight = inner.access(Cell(nest.add_array("a", kind), tap))
    term = f"{weight} * {value}" if kind.real else f"{weight} ^ {value}"
    step = f"{target} {'+' if kind.real else '^'}= {term};"
    test = scope.pick("", "", f"{weight} > 0", f"{value} > 0")
    return [header, f"if ({test}) {step}" if test else step, "}"]


def aside(scope: Scope, channel: Index, own: Cell) -> Lines:
    """A branch that all pixels take alike, or one that only seems to be."""
    nest = scope.nest
    rare = f"{scope.evaluate(setting(scope, channel, 'lim', 0))} == 1"
    if scope.chance(0.15):
        rare = condition(scope)[0]
    match scope.rng.randrange(6):
        case 0:
            return [f"if ({rare}) continue;"]
        case 1:
            return [f'if ({rare}) keep_text("%d\\n", {expression(scope, I32, 1).text});']
        case 2:
            return [f"if ({rare} && {scope.access(own)} > 0) continue;"]
        case 3:
            return [f"if ({rare}) {scope.pick('break', 'return')};"]
    tally = nest.add_array("o", scope.pick(U32, U32, U8), written=True)
    place = scope.access(Cell(tally, scope.pick(constant(0), nest.parameter("d"))))
    return [f"if ({condition(scope)[0]}) {place} += {scope.pick(1, 1, 3)};"]


def pixels(scope: Scope) -> Lines:
    nest, kind = scope.nest, scope.some_type()
    first, outer, pixel = counted(scope, nest.parameter("n"))
    second, inner, channel = counted(outer, nest.parameter("m"))
    if scope.chance(0.15):
        pixel = nest.parameter("n") - pixel
    result = nest.add_array("o", kind, written=True)
    start = pixel * nest.parameter(scope.pick(*"mmmmmmsd"))
    target = Cell(result, start + setting(inner, channel, "m", 0.2))
    own = Cell(result, start + setting(inner, constant(0), "m", 0.2))
    declaration, total = inner.declare(kind, "0"), inner.variables[-1].text
    parts = [window_sum(inner, pixel, channel, total)]
    parts += [aside(inner, channel, own) for _ in range(scope.pick(0, 1, 1, 2))]
    scope.rng.shuffle(parts)
    store = [f"{inner.access(target)} = {total};"]
    if scope.chance(0.3):
        store += assignment(inner, inner.access(scope.pick(target, own)), kind)
    if scope.chance(0.2):
        store = [f"if ({condition(inner)[0]}) {{", *store, "}"]
    body = [line for part in parts for line in part]
    return [first, second, declaration, *body, *store, "}", "}"]
