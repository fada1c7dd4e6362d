"""Inner loops that all lanes run equally often, with libm calls in a branch that few take."""

from accesses import input_cell, scalar_of
from c_types import I32, Scalar
from expressions import condition, leaf, literal, masked
from locality import counted, real_type
from loops import finish, upward
from model import Cell, Lines, Loop, Scope, Variable
from statements import block, keep, libm_call, statements
from subscripts import named


def call_on(scope: Scope, kind: Scalar, distance: str) -> Lines:
    """Declares the result of a libm call, or a sine and a cosine."""
    if scope.chance(0.2):
        return libm_call(scope)
    argument = scope.pick(distance, distance, f"{distance} * 256", f"{distance} + 1")
    match scope.pick("exp", "log", "sin", "cos", "pair", "pow"):
        case "pair":
            return [scope.declare(kind, f"{f}{kind.suffix}({distance})") for f in ("sin", "cos")]
        case "pow":
            both = scope.rng.sample([argument, leaf(scope, kind).text], 2)
            return [scope.declare(kind, f"pow{kind.suffix}({', '.join(both)})")]
        case function:
            return [scope.declare(kind, f"{function}{kind.suffix}({argument})")]


def rare_calls(scope: Scope, kind: Scalar, distance: str, total: str) -> Lines:
    near = f"fabs{kind.suffix}({distance}) < {literal(scope, kind).text}"
    if scope.chance(0.3):
        near = f"{masked(scope, scope.pick(1, 3, 15))} == 1"
    test, then, _ = condition(scope) if scope.chance(0.2) else (near, scope, scope)
    inside, lines = then.branch(), [f"if ({test}) {{"]
    for _ in range(scope.pick(1, 1, 2)):
        known = len(inside.variables)
        lines += call_on(inside, kind, distance)
        lines += [f"{total} += {result.text};" for result in inside.variables[known:]]
        if scope.chance(0.9):
            del inside.variables[known:]  # A call that needs another's result cannot be batched.
    if scope.branches < 2 and scope.chance(0.15):
        lines += rare_calls(inside, kind, distance, total)
    return [*lines, *(block(inside, scope.pick(0, 1)) if scope.chance(0.25) else []), "}"]


def uniform_exit(scope: Scope, loop: Loop) -> Lines:
    """A break that all lanes take together, and that only some iterations get to."""
    first, second = (
        scope.access(Cell(scope.nest.add_array("a", I32), named(loop.name))) for _ in range(2)
    )
    return [f"if ({scope.pick('', f'({first} & 1) && ')}({second} & 15) == 1) break;"]


def partner_loop(scope: Scope) -> Lines | None:
    if scope.in_callee or len(scope.loops) >= 3:
        return None
    nest, kind = scope.nest, real_type(scope)
    own, total = nest.fresh("v"), nest.fresh("s")
    lines = [f"{kind.name} {own} = {scalar_of(scope, input_cell(scope, kind))[0]}, {total} = 0;"]
    end = nest.parameter(scope.pick("lim", "lim", "n"))
    loop = Loop(nest.fresh("c"), scope, width=end)
    header, inner = upward(loop, end)
    other = inner.access(Cell(nest.add_array("a", kind), named(loop.name)))
    difference = f"{own} - {other}"
    costly = scope.pick(f"{own} / {other}", f"sqrt{kind.suffix}({difference})")
    costly = f"sin{kind.suffix}({difference})" if scope.chance(0.2) else costly
    body = [inner.declare(kind, scope.pick(difference, costly))]
    distance = inner.variables[-1].text
    if scope.chance(0.1):
        inner.variables.append(Variable(total, kind, assignable=False))
    for part in scope.rng.sample(range(4), 4):
        if part == 0 or (part == 1 and scope.chance(0.25)):
            body += rare_calls(inner, kind, distance, total)
        elif part == 2 and scope.chance(0.25):
            body += uniform_exit(inner, loop)
        elif part == 3 and scope.chance(0.3):
            body += statements(inner, 1)
    scope.variables.append(Variable(total, kind, scope.owners))
    return [*lines, *finish(loop, header, body), keep(scope, total, kind)]


def particles(scope: Scope) -> Lines:
    """A whole nest around such a loop."""
    header, outer, _ = counted(scope, scope.nest.parameter("n"))
    loop = outer.loops[-1]
    loop.parallel = True
    return finish(loop, header.removesuffix(" {"), partner_loop(outer) or [])
