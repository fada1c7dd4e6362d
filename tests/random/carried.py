"""Statements that carry something from one iteration to the next."""

from collections.abc import Sequence
from dataclasses import replace

from accesses import any_subscript, counted_loops, gathered, scalar_of
from c_types import I8, I32, I64, INTEGERS, REALS, U32, U64, Scalar
from expressions import condition, expression, leaf, literal, masked, parameter, update
from model import Cell, Lines, Loop, Scope, Variable
from statements import assignment, keep
from subscripts import constant, within


def carriers(scope: Scope, reducible: bool = False) -> Sequence[Loop]:
    """Some loop and those inside it, such that no directive forbids carrying a value round them."""
    options = []
    for level in reversed(range(0 if scope.in_callee else len(scope.loops))):
        loop = scope.loops[level]
        if loop.pledged and not (reducible and (loop.directive is None or loop.directive.reduces)):
            break
        if not loop.collapsed:
            options.append(scope.loops[level:])
    return scope.rng.choice(options) if options else ()


def carry(loop: Loop, kind: Scalar, initial: str = "") -> str:
    """Declares a variable before `loop`, and keeps the value that it has afterwards."""
    name = loop.outer.nest.fresh("s")
    loop.before.append(f"{kind.name} {name} = {initial or leaf(loop.outer, kind).text};")
    loop.after.append(keep(loop.outer, name, kind))
    return name


def sometimes_conditional(scope: Scope, probability: float) -> tuple[str, Scope]:
    if not scope.chance(probability):
        return "", scope
    test, then, _ = condition(scope)
    return f"if ({test}) ", then


def expose(scope: Scope, loops: Sequence[Loop], name: str, kind: Scalar) -> None:
    """Now and then lets later statements read a running value."""
    if any(loop.pledged for loop in loops):
        return
    if (scope.nest.hazardous or not any(loop.parallel for loop in loops)) and scope.chance(0.5):
        scope.variables.append(Variable(name, kind, assignable=False))


def integer_reduction(scope: Scope) -> Lines | None:
    loops = carriers(scope, reducible=True)
    if not loops:
        return None
    symbol = scope.pick("+", "+", "+", "*", "&", "|", "^", "min", "max")
    kind = scope.rng.choice(INTEGERS)
    if symbol in ("+", "*"):
        kind = scope.pick(U32, U64, I32, I64) if symbol == "+" else scope.pick(U32, U64)
    small = symbol == "+" and kind.signed
    name = carry(loops[0], kind, {"&": "-1", "*": "1"}.get(symbol, "3" if small else ""))
    for loop in loops:
        if loop.directive:
            loop.directive.clauses.append(f"reduction({symbol}:{name})")
    prefix, then = sometimes_conditional(scope, 0.35)
    value = expression(then, I8 if small else kind).text
    if symbol in ("min", "max"):
        better = f"{value} {'<' if symbol == 'min' else '>'} {name}"
        line = scope.pick(
            f"if ({better}) {name} = {value};", f"{name} = {better} ? {value} : {name};"
        )
    else:
        line = f"{name} {symbol}= {value}{' | 1' if symbol == '*' else ''};"
    expose(scope, loops, name, kind)
    return [prefix + line]


def real_sum(scope: Scope) -> Lines | None:
    if not (loops := carriers(scope)):
        return None
    kind, symbol = scope.rng.choice(REALS), scope.rng.choice("++++-*")
    name = carry(loops[0], kind, "" if symbol == "*" else scope.pick("0.0", "-0.0", ""))
    prefix, then = sometimes_conditional(scope, 0.35)
    line = prefix + update(then, name, kind, symbol)
    expose(scope, loops, name, kind)
    return [line]


def best_so_far(scope: Scope) -> Lines | None:
    """A minimum or maximum, usually with where it was found. Data supplies ties and NaNs."""
    if not (loops := carriers(scope)) or not scope.subscripts:
        return None
    kind = scope.some_type()
    lines = [scope.declare(kind, expression(scope, kind, scope.pick(0, 0, 1)).text)]
    value = scope.variables[-1].text
    best = carry(loops[0], kind, literal(scope, kind).text if scope.chance(0.4) else "")
    test = f"{value} {scope.pick('<', '>', '<=', '>=')} {best}"
    if scope.chance(0.15):
        test = f"!({test})"
    lines += [f"if ({test}) {{", f"{best} = {value};"]
    for index in scope.subscripts[-2:]:
        if scope.chance(0.75):
            lines.append(f"{carry(loops[0], scope.pick(I32, I64), '-1')} = {index.text};")
    return [*lines, "}"]


def last_value(scope: Scope) -> Lines | None:
    if not (loops := carriers(scope)):
        return None
    kind = scope.some_type()
    prefix, then = sometimes_conditional(scope, 0.6)
    return [f"{prefix}{carry(loops[0], kind)} = {expression(then, kind).text};"]


def previous_value(scope: Scope) -> Lines | None:
    """A first-order recurrence: a value of the previous iteration that depends on no earlier."""
    if not (loops := carriers(scope)):
        return None
    kind = scope.some_type()
    name, value = carry(loops[0], kind), expression(scope, kind, 1).text
    return [scope.declare(kind, name), f"{name} = {value};"]


def recurrence(scope: Scope) -> Lines | None:
    if not (loops := carriers(scope)):
        return None
    if any(loop.parallel for loop in loops) and not scope.nest.hazardous:
        return None
    kind = scope.pick(U32, U64, *REALS)
    name, value = carry(loops[0], kind), expression(scope, kind, 1).text
    scope.variables.append(Variable(name, kind, assignable=False))
    decayed = f"{name} * 0.75{kind.suffix}" if kind.real else f"({name} ^ {name} >> 7) * 31"
    return [f"{name} = {decayed} + {value};"]


def shared_update(scope: Scope, kind: Scalar, symbol: str) -> tuple[Lines, str]:
    """An update of a histogram bin or of one total in memory, after the lines that prepare it."""
    array = scope.nest.add_array("h", kind, written=True)
    lines = []
    match scope.rng.randrange(3):
        case 0:
            index = constant(0)
        case 1:
            index = gathered(scope, any_subscript(scope), scope.pick("n", "d"))
        case _:
            index = within(scope.nest.fresh("bin"), 0, 15)
            lines.append(f"int {index.text} = {masked(scope, 15)};")
    return lines, update(scope, scope.access(Cell(array, index)), kind, symbol)


def histogram(scope: Scope) -> Lines | None:
    if scope.in_callee or scope.pledged:
        return None
    lines, statement = shared_update(scope, scope.some_type(), "+")
    return [*lines, statement]


def over_dimensions(scope: Scope) -> Lines | None:
    """Loops that mostly run three times, fill a local array, and add it to the same elements."""
    if scope.in_callee or scope.pledged:
        return None
    nest, kind = scope.nest, scope.rng.choice(REALS)
    local, count, counter = nest.fresh("part"), nest.fresh("dims"), nest.fresh("e")
    uniform = parameter(scope, I32).text
    total = scope.access(Cell(nest.add_array("h", kind, written=True), within(counter, 0, 2)))
    header = f"for (int {counter} = 0; {counter} < {count}; {counter}++)"
    return [
        f"{kind.name} {local}[3];",
        f"int {count} = {uniform} > 5 ? {uniform} - 6 : 3;",
        f"{header} {local}[{counter}] = {expression(scope, kind, 1).text} + {counter};",
        f"{header} {total} += {local}[{counter}];",
    ]


def synchronized(scope: Scope) -> Lines | None:
    """An update that commutes, so that the threads' order does not show."""
    if scope.in_callee or any(loop.directive and loop.directive.lanes for loop in scope.loops):
        return None
    if not scope.pledged and scope.chance(0.8):
        return None
    lines, statement = shared_update(scope, scope.pick(U32, U64), scope.pick("+", "+", "^"))
    return [*lines, f"#pragma omp {scope.pick('atomic', 'critical')}", statement]


def ordered_call(scope: Scope) -> Lines | None:
    if scope.in_callee or scope.pledged:
        return None
    if scope.chance(0.4):
        return [scope.declare(I32, "rand()")]
    prefix, then = sometimes_conditional(scope, 0.5)
    if scope.chance(0.5):
        return [f'{prefix}keep_text("%d\\n", {expression(then, I32, 1).text});']
    return [f"{prefix}keep_real({expression(then, scope.rng.choice(REALS), 1).text});"]


def neighbour(scope: Scope) -> Lines | None:
    """Reads or writes what another iteration writes, earlier or later."""
    if scope.in_callee or scope.nest.openmp or not scope.nest.hazardous:
        return None
    written = [cell for cell in scope.cells if cell.array.written]
    if not written:
        return None
    cell = replace(scope.recent(written), spelling="")
    width = scope.rng.choice(counted_loops(scope)).width
    assert width
    far = scope.pick(scope.nest.parameter("d"), scope.nest.parameter("s"), width, width + 1)
    distance = far if scope.chance(0.4) else constant(scope.pick(1, 1, 1, 2, 3, 4, 8, 17))
    index = cell.index + distance if scope.chance(0.5) else cell.index - distance
    if scope.chance(0.1):
        index = any_subscript(scope)
    column = cell.column + scope.pick(-1, 0, 1) if cell.column else None
    text, kind = scalar_of(scope, replace(cell, index=index, column=column))
    if scope.chance(0.25):
        return assignment(scope, text, kind)
    return [scope.declare(kind, text), *assignment(scope, *scalar_of(scope, cell))]


def lagged_update(scope: Scope) -> Lines | None:
    """A dependence at a set distance: under safelen, the shortest that the clause allows."""
    loops = [] if scope.in_callee else [loop for loop in scope.loops if loop.parallel]
    if len(loops) != 1 or not loops[0].index or not loops[0].step:
        return None
    loop, here = loops[0], loops[0].index
    least = loop.directive.safelen if loop.directive else scope.pick(1, 2, 4, 5, 8, 16, 33)
    if not least or not (loop.directive or scope.nest.hazardous or scope.chance(0.15)):
        return None
    lag = constant(least * loop.step)
    if scope.chance(0.4):
        lag = scope.nest.parameter("d") + (least * loop.step - 1)
    kind = scope.pick(U32, U64, *REALS)
    array = scope.nest.add_array("o", kind, written=True)
    source = scope.access(Cell(array, here - lag if scope.chance(0.7) else here + lag))
    return [f"{scope.access(Cell(array, here))} = {source} + {expression(scope, kind, 1).text};"]
