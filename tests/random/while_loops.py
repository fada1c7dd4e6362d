"""Loops that end at a different time in each lane. Most would spin or fault in an inactive one."""

from accesses import add_table, any_subscript
from c_types import I32, REALS, U32, U64
from expressions import expression, masked
from loops import enter, finish
from model import Cell, Fill, Lines, Loop, Scope, Variable
from statements import block
from subscripts import CALLS, constant, named

# A guard, the loop's test, and its step. Starting from 0 to 15, each ends only if the guard held.
RECURRENCES = (
    ("{v} != 0", "{v} != 1", "{v} = {v} & 1 ? 3 * {v} + 1 : {v} / 2;"),
    ("{v} != 0", "!({v} & 1)", "{v} >>= 1;"),
    ("{v} != 0", "{v} < 200", "{v} *= 3;"),
    ("{v} % 2 == 0", "{v} != 0", "{v} -= 2;"),
    ("{v} != 0", "{v} != 0", "{v} &= {v} - 1;"),
)


def body_of(inner: Scope) -> Lines:
    return block(inner, inner.pick(0, 0, 1, 2))


def guarded_while(scope: Scope) -> Lines | None:
    if len(scope.loops) > 3 or scope.branches > 1:
        return None
    name, kind = scope.nest.fresh("g"), scope.pick(U32, U64)
    guard, test, step = (part.format(v=name) for part in scope.rng.choice(RECURRENCES))
    declaration = f"{kind.name} {name} = {masked(scope, 15)};"
    scope.variables.append(Variable(name, kind, assignable=False))
    guarded = scope.branch()
    loop = Loop(name, guarded)
    lines = finish(loop, f"while ({test})", [step, *body_of(enter(guarded, loop))])
    return [declaration, f"if ({guard}) {{", *lines, "}"]


def escape_loop(scope: Scope) -> Lines | None:
    if len(scope.loops) > 3 or scope.branches > 1:
        return None
    kind, point, count = scope.rng.choice(REALS), scope.nest.fresh("z"), scope.nest.fresh("count")
    lines = [f"{kind.name} {point} = {expression(scope, kind, 1).text};", f"int {count} = 0;"]
    scope.variables.append(Variable(point, kind, scope.owners))
    scope.variables.append(Variable(count, I32, assignable=False))
    loop = Loop(point, scope)
    inner = enter(scope.branch(), loop)
    step = f"{point} = {point} * {point} + {expression(inner, kind, 0).text};"
    body = [f"{count}++;", step, *(body_of(inner) if scope.chance(0.5) else [])]
    test = f"while ({point} < 4 && {count} < {scope.pick(5, 12)})"
    if scope.chance(0.6):
        return lines + finish(loop, test, body)
    return lines + finish(loop, "do", body, trailer=f" {test};")


def list_walk(scope: Scope) -> Lines | None:
    """Follows links until a negative one, which as a subscript would land on a guard page."""
    if scope.in_callee or len(scope.loops) > 2 or scope.branches > 1:
        return None
    nest = scope.nest
    name = nest.fresh("node")
    heads = add_table(scope, I32, [Fill("BETWEEN", -1, call["n"]) for call in nest.calls])
    links = add_table(scope, I32, [Fill("CHAIN")] * CALLS)
    loop = Loop(name, scope)
    inner = enter(scope.limited(name, constant(0), nest.parameter("n")).branch(), loop)
    inner.subscripts += [named(name)] * 2
    first = scope.access(Cell(heads, any_subscript(scope)))
    following = inner.access(Cell(links, named(name)))
    header = f"for (int {name} = {first}; {name} >= 0; {name} = {following})"
    return finish(loop, header, body_of(inner))
