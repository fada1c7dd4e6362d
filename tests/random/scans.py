"""Recurrences whose steps compose, and iterations that stray from the usual way through a loop."""

from accesses import counted_loops, input_cell, scalar_of
from c_types import I8, I16, I32, I64, INTEGERS, U32, U64, Scalar
from carried import carriers, carry, sometimes_conditional
from expressions import condition, expression, literal, masked
from model import Cell, Lines, Loop, Scope, Variable


def innermost(scope: Scope) -> Loop | None:
    loops = carriers(scope)
    return loops[scope.pick(0, -1, -1)] if loops else None


def publish(scope: Scope, name: str, kind: Scalar) -> Lines:
    """Stores a running value, so that each iteration's shows."""
    scope.variables.append(Variable(name, kind, assignable=False))
    loop = counted_loops(scope)[-1]
    if scope.pledged or not loop.index or scope.chance(0.2):
        return []
    array = scope.nest.add_array("o", kind, written=True)
    return [f"{scope.access(Cell(array, loop.index))} = {name};"]


def extreme(scope: Scope, symbol: str, first: str, second: str) -> str:
    first, second = scope.pick((first, second), (second, first))
    return f"({first} {symbol} {second} ? {first} : {second})"


def shifted(scope: Scope, kind: Scalar, value: str, offset: str) -> str:
    """A sum that wraps, so that data near the ends of the type's range is allowed."""
    unsigned = U64 if kind.size == 8 else U32
    return f"({kind.name})(({unsigned.name}){value} {scope.pick('+', '-', '-')} {offset})"


def offset(scope: Scope) -> str:
    varying = expression(scope, scope.pick(I8, I8, I16, I32), 0).text
    return scope.pick("1", "3", *[scope.nest.parameter(name).text for name in "dds"], varying)


def fresh_value(scope: Scope, kind: Scalar) -> str:
    return f"({kind.name}){scalar_of(scope, input_cell(scope, scope.pick(I8, I16, I16, kind)))[0]}"


def running_value(scope: Scope) -> Lines | None:
    """A prefix sum, extreme or mask, perhaps conditional or started afresh now and then."""
    if not (loop := innermost(scope)):
        return None
    symbol = scope.pick("+", "+", "-", "^", "|", "&", "<", ">", "=")
    kind = scope.pick(U32, U64) if symbol in "+-" else scope.rng.choice(INTEGERS)
    kind = scope.some_type() if symbol == "=" else kind
    name = carry(loop, kind)
    lines = [scope.declare(kind, expression(scope, kind, 1).text)]
    value = scope.variables[-1].text
    early = publish(scope, name, kind) if scope.chance(0.3) else []
    prefix, _ = sometimes_conditional(scope, 1 if symbol == "=" else 0.3)
    step = extreme(scope, symbol, name, value) if symbol in "<>" else f"{name} {symbol} {value}"
    lines += [*early, f"{prefix}{name} = {value if symbol == '=' else step};"]
    if scope.chance(0.25):
        lines.append(f"if ({masked(scope, 7)} == 0) {name} = {literal(scope, kind).text};")
    return lines + publish(scope, name, kind)


def decaying_extreme(scope: Scope) -> Lines | None:
    """The row of a dynamic program, with linear or affine gaps."""
    if not (loop := innermost(scope)):
        return None
    kind, symbol = scope.pick(I32, I32, I32, I64, U32), scope.pick(">", ">", "<")
    cell, gap = (carry(loop, kind, scope.pick("0", "7", "")) for _ in range(2))
    lines = [scope.declare(kind, fresh_value(scope, kind))]
    value = scope.variables[-1].text
    extended, opened = (shifted(scope, kind, name, offset(scope)) for name in (gap, cell))
    match scope.rng.randrange(4):
        case 0:
            lines.append(f"{cell} = {extreme(scope, symbol, opened, value)};")
        case 1:
            best = extreme(scope, symbol, opened, value)
            other = scope.pick(value, cell, fresh_value(scope, kind))
            lines.append(f"{cell} = {condition(scope)[0]} ? {other} : {best};")
        case order:
            steps = [
                f"{gap} = {extreme(scope, symbol, extended, opened)};",
                f"{cell} = {extreme(scope, symbol, gap, value)};",
            ]
            lines += steps if order == 2 else reversed(steps)
    return lines + publish(scope, cell, kind)


def recurrence_in_memory(scope: Scope) -> Lines | None:
    loop = counted_loops(scope)[-1] if carriers(scope) else None
    if not loop or not loop.index or scope.pledged:
        return None
    kind = scope.pick(I32, U32, I64)
    array = scope.nest.add_array("o", kind, written=True)
    before = scope.access(Cell(array, loop.index + scope.pick(-1, -1, -1, 1, -2)))
    step = shifted(scope, kind, before, offset(scope))
    if scope.chance(0.6):
        step = extreme(scope, scope.pick("<", ">"), step, fresh_value(scope, kind))
    return [f"{scope.access(Cell(array, loop.index))} = {step};"]


def straying(scope: Scope) -> Lines | None:
    """Rarely leaves the loop, or makes a call that lanes cannot."""
    if scope.in_callee or scope.pledged or scope.in_switch or not scope.loops[-1].index:
        return None
    rare = f"{condition(scope)[0]} && {masked(scope, scope.pick(3, 15, 63))} == 1"
    if scope.chance(0.25):
        rare = f"{scope.loops[-1].index.text} + 1 == {scope.nest.parameter('m').text}"
    report = f'keep_text("%d\\n", {expression(scope, I32, 1).text});'
    return [f"if ({rare}) {{ {scope.pick('break;', report, f'{report} break;')} }}"]
