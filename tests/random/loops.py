"""The counted loops that form the spine of a nest, and short loops beside them."""

from dataclasses import replace

from accesses import add_table, counted_loops, gathered, look_up, new_output, some_element
from c_types import I32, I64, U8, U32
from directives import apply_directive, choose_directive, simd
from expressions import condition, expression, masked, update
from model import Cell, Fill, Lines, Loop, Scope
from statements import block, statements, store
from subscripts import CALLS, Index, constant, named, within

SIZES = ("n", "m", "l")
BOUND_SLOTS = 160
LONGEST_SPARSE_ROW = 5
ZERO = constant(0)


def enter(scope: Scope, loop: Loop) -> Scope:
    inner = replace(scope.child(), loops=(*scope.loops, loop), in_switch=False)
    if loop.index:
        inner.subscripts.append(loop.index)
    return inner


def finish(loop: Loop, header: str, body: Lines, trailer: str = "") -> Lines:
    if "next" in loop.labels:
        body = [*body, f"next_{loop.name}:;"]
    lines = apply_directive(loop.directive, header, body)
    lines[-1] += trailer
    done = [f"done_{loop.name}:;"] if "done" in loop.labels else []
    return loop.before + lines + done + loop.after


def sparse_row(loop: Loop, parent: Loop) -> tuple[Index, Index]:
    scope = loop.outer
    assert parent.index and parent.width
    width = loop.width = (parent.width + 1) * LONGEST_SPARSE_ROW + 1
    loop.implies = parent.name
    values = [(0, width.bounds(r)[1] - 1) if r else (0, 0) for r in scope.ranges]
    fills = [Fill("RISING", 0, LONGEST_SPARSE_ROW)] * CALLS
    table = add_table(scope, scope.pick(I32, I32, U32, I64), fills)
    low, high = (look_up(scope, table, parent.index + k, values) for k in (0, 1))
    return low, high


def choose_bounds(loop: Loop, level: int) -> tuple[Index, Index]:
    """The first index and the one after the last. Also sets the loop's width."""
    scope = loop.outer
    size = loop.width = scope.nest.parameter(SIZES[level])
    if level and not loop.collapsed:
        parent = counted_loops(scope)[-1]
        assert parent.index and parent.width
        if level == 1 and scope.nest.triangular:
            loop.width = parent.width
            row = parent.index
            return scope.pick(
                (ZERO, row), (ZERO, row + 1), (row, loop.width), (row + 1, loop.width)
            )
        roll = scope.rng.random()
        if roll < 0.13 and level == 1:
            return sparse_row(loop, parent)
        if roll < 0.22:
            return ZERO, gathered(scope, parent.index, SIZES[level])
    if scope.chance(0.15 if level else 0.05):
        loop.width = constant(scope.pick(1, 2, 3, 4, 5, 8) if level else scope.pick(8, 19, 32, 67))
        return ZERO, loop.width
    return constant(scope.pick(0, 0, 0, 0, 1, 3)), size - 1 if scope.chance(0.1) else size


def counted_header(loop: Loop, low: Index, high: Index) -> tuple[str, Scope]:
    scope, name = loop.outer, loop.name
    assert loop.width
    kinds = ["int"] * 6 + ["long", "long"]
    if high.natural:
        kinds += ["unsigned", "unsigned", "size_t", "size_t"]
        kinds += [scope.pick("uint8_t", "short")] if scope.highest(loop.width) < 200 else []
    kind = scope.rng.choice(kinds)
    signed = kind in ("int", "long", "short")
    if signed:
        low, high = low.signed(), high.signed()
    loop.index = named(name, unsigned=kind in ("unsigned", "size_t"))
    loop.step = scope.pick(*[1] * 12, 2, 2, 3, 0)
    if loop.pledged and not signed:
        # Clang 22 miscounts the iterations when an index without a sign has a run-time step, and
        # when an `unsigned` one has a step above 1 and a 64-bit bound, as tables and rows may give.
        loop.step = 1 if kind == "unsigned" else loop.step or 1
    step = str(loop.step) if loop.step else scope.nest.parameter("d").text
    up, down = (f"{name} {sign}= {step}" if loop.step != 1 else name + 2 * sign for sign in "+-")
    first, end = scope.evaluate(low), scope.evaluate(high)
    roll = scope.rng.random()
    if roll < 0.15 and signed:
        parts = f"{end} - 1; {name} >= {first}; {down}"
    elif roll < 0.15 and loop.step == 1 and not loop.pledged:
        parts = f"{end}; {name}-- > {first};"
    elif roll < 0.25 and signed:
        parts = f"{first}; {name} <= {end} - 1; {up}"
    elif roll < 0.32 and loop.step == 1 and first == "0" and high.natural:
        parts = f"0; {name} != {end}; {up}"
    else:
        parts = f"{first}; {name} < {end}; {up}"
    return f"for ({kind} {name} = {parts})", enter(scope.limited(name, low, high - 1), loop)


def upward(loop: Loop, end: Index) -> tuple[str, Scope]:
    name = loop.name
    loop.index, loop.step = named(name), 1
    inner = enter(loop.outer.limited(name, ZERO, end - 1), loop)
    return f"for (int {name} = 0; {name} < {end.text}; {name}++)", inner


def pointer_loop(loop: Loop, size: Index) -> tuple[str, Scope, Lines]:
    scope = loop.outer
    _, inner = upward(loop, size)
    written = not any(outer.parallel for outer in scope.loops) and scope.chance(0.7)
    array = scope.nest.add_array("o" if written else "a", some_element(scope), written)
    base, pointer = scope.nest.spell(array.name), scope.nest.fresh("p")
    cell = Cell(array, named(loop.name), owners=frozenset([loop.name]), spelling=f"(*{pointer})")
    inner.access(cell)
    inner.cells.append(cell)
    kind = ("" if written else "const ") + array.element.name
    test = f"{pointer} {scope.pick('<', '!=')} {base} + {size.text}"
    header = f"for ({kind} *{pointer} = {base}; {test}; {pointer}++)"
    return header, inner, [f"long {loop.name} = {pointer} - {base};"]


def sentinel_loop(loop: Loop, size: Index) -> tuple[str, Scope, Lines]:
    """A loop that only an early exit keeps inside its arrays."""
    header, inner = upward(loop, size)
    nest, limit = inner.nest, inner.nest.parameter("lim")
    fills = [Fill("BELOW", call["lim"]) for call in nest.calls]
    table = add_table(inner, inner.pick(U8, I32), fills)
    flag = inner.limited(loop.name, None, limit).access(Cell(table, named(loop.name)))
    return header, inner.limited(loop.name, None, limit - 1), [f"if (!{flag}) break;"]


def overwritten_bound_loop(loop: Loop, size: Index) -> tuple[str, Scope, Lines]:
    """A loop whose stores, in some calls, lower its own bound."""
    scope, nest = loop.outer, loop.outer.nest
    slots = nest.spellings["slots"] = scope.pick("q->slots", f"{nest.function}_slots")
    bound = f"{slots}[{scope.pick(0, 1, 5, 18)}]"
    header, inner = upward(loop, replace(size, text=bound))
    array = nest.add_array("o", I32, written=True)
    array.restrict, array.redirect = False, bound
    cut = f"{expression(inner, U32, 1).text} % ({size.text} / 2 + 1)"
    return header, inner, [f"{inner.access(Cell(array, named(loop.name)))} = {size.text} - {cut};"]


def ring_loop(loop: Loop, size: Index) -> tuple[str, Scope, Lines]:
    """A loop with a second, narrow induction variable that wraps."""
    header, inner = upward(loop, size)
    head = inner.nest.fresh("head")
    loop.before.append(f"uint8_t {head} = {inner.nest.parameter('lim').text} + 200;")
    inner.subscripts.append(within(head, 0, 255))
    array = inner.nest.add_array("o", some_element(inner), written=True)
    if not any(outer.parallel for outer in loop.outer.loops):
        inner.cells.append(Cell(array, inner.subscripts[-1], owners=frozenset([loop.name])))
    return f"{header[:-1]}, {head}++)", inner, []


def open_loop(loop: Loop, level: int) -> tuple[str, Scope, Lines]:
    """The loop's header, the scope of its body, and the statements that the body starts with."""
    scope, nest = loop.outer, loop.outer.nest
    forms = []
    if not loop.collapsed and not (loop.directive and loop.directive.collapse):
        forms += [pointer_loop] * 2
    if not loop.pledged:
        forms.append(ring_loop)
        forms.append(sentinel_loop)
        if level == 0 and not nest.openmp:
            forms.append(overwritten_bound_loop)
    if scope.chance(0.04 * len(forms)):
        loop.width = nest.parameter(SIZES[level])
        return scope.rng.choice(forms)(loop, loop.width)
    return *counted_header(loop, *choose_bounds(loop, level)), []


def spine(scope: Scope, level: int, parallel_level: int) -> Lines:
    """The nest from `level` inwards. The loop at `parallel_level` is meant for lanes."""
    nest, innermost = scope.nest, level + 1 == scope.nest.depth
    around = [outer.directive for outer in scope.loops if outer.directive]
    loop = Loop(nest.fresh("ijk"[level]), scope, parallel=level == parallel_level)
    if level == parallel_level + 1 and around and around[0].collapse:
        loop.collapsed = loop.parallel = True
    elif nest.openmp and loop.parallel:
        loop.directive = choose_directive(scope, may_collapse=not innermost)
    elif innermost and around and not around[0].lanes and scope.chance(0.25):
        loop.directive, loop.parallel = simd(scope), True
        nest.may_overlap = False
    header, inner, body = open_loop(loop, level)
    if innermost:
        body += statements(inner, scope.pick(1, 2, 3, 4)) + store(inner)
    elif loop.directive and loop.directive.collapse:
        body += spine(inner, level + 1, parallel_level)
    else:
        body += statements(inner, scope.pick(0, 0, 1, 2))
        if scope.chance(0.15):
            test, then, _ = condition(inner)
            body += [f"if ({test}) {{", *spine(then.branch(), level + 1, parallel_level), "}"]
        else:
            body += spine(inner, level + 1, parallel_level)
        body += block(inner, scope.pick(0, 1)) if scope.chance(0.6) else []
    return finish(loop, header, body)


def short_loop(scope: Scope) -> Lines | None:
    """A few iterations, whose number is constant or computed."""
    if len(scope.loops) >= 3:
        return None
    loop, lines = Loop(scope.nest.fresh("c"), scope), []
    if scope.chance(0.4):
        end = loop.width = constant(scope.pick(2, 3, 4, 6))
    else:
        end, loop.width = within(scope.nest.fresh("count"), 0, 7), constant(7)
        lines.append(f"int {end.text} = {masked(scope, 7)};")
    header, inner = upward(loop, end)
    return lines + finish(loop, header, block(inner, scope.pick(0, 1, 2)))


def inner_sum(scope: Scope) -> Lines | None:
    """An element that is set, and then updated in some rounds of an inner loop."""
    if scope.in_callee or len(scope.loops) >= 3:
        return None
    kind = scope.some_type()
    element = scope.access(new_output(scope, kind))
    loop, end = Loop(scope.nest.fresh("c"), scope), within(scope.nest.fresh("count"), 0, 15)
    loop.width = constant(15)
    lines = [
        f"{element} = {expression(scope, kind).text};",
        f"int {end.text} = {masked(scope, 15)};",
    ]
    header, inner = upward(loop, end)
    test, then, _ = condition(inner)
    return lines + finish(loop, header, [f"if ({test}) {update(then, element, kind, '+')}"])
