"""Conditional statements and jumps."""

from dataclasses import replace

from accesses import add_table, any_subscript
from c_types import I32, I64, Element, Record
from expressions import condition, expression, masked, parameter
from model import Cell, Fill, Lines, Scope
from statements import block, libm_call
from subscripts import constant, named

MAX_NESTING = 3


def if_else(scope: Scope) -> Lines | None:
    if scope.branches >= MAX_NESTING:
        return None
    test, then, otherwise = condition(scope)
    lines = [f"if ({test}) {{", *block(then.branch(), scope.pick(0, 0, 1, 2))]
    if scope.chance(0.45):
        lines += ["} else {", *block(otherwise.branch(), scope.pick(0, 0, 1))]
    return [*lines, "}"]


def rare_branch(scope: Scope) -> Lines | None:
    """Costly work that few lanes take."""
    if scope.branches >= MAX_NESTING:
        return None
    test, inside = f"{masked(scope, scope.pick(3, 7, 15))} == 1", scope.branch()
    return [f"if ({test}) {{", *libm_call(inside), *block(inside, scope.pick(0, 1, 2)), "}"]


def switch(scope: Scope) -> Lines | None:
    if scope.branches >= MAX_NESTING - 1:
        return None
    selector = parameter(scope, I32).text if scope.chance(0.2) else masked(scope, scope.pick(3, 7))
    labels = [f"case {value}" for value in scope.rng.sample(range(5), scope.pick(2, 2, 3))]
    if scope.chance(0.6):
        labels.insert(scope.rng.randint(0, len(labels)), "default")
    lines = [f"switch ({selector}) {{"]
    for label in labels:
        body = block(replace(scope.branch(), in_switch=True), scope.pick(0, 0, 0, 1))
        lines += [f"{label}: {{", *body, *(["break;"] if scope.chance(0.75) else []), "}"]
    return [*lines, "}"]


def one_of_many(scope: Scope) -> Lines | None:
    """Like loads from several arrays, which Clang merges into one through a chosen pointer."""
    if scope.in_callee:
        return None
    kind, name, index = scope.some_type(), scope.nest.fresh("v"), any_subscript(scope)
    lines = [f"{kind.name} {name};", f"switch ({masked(scope, 7)}) {{"]
    for label in [*(f"case {value}" for value in range(scope.pick(2, 3, 5))), "default"]:
        cell = Cell(scope.nest.add_array("a", kind), index)
        lines.append(f"{label}: {name} = {scope.access(cell)}; break;")
    return [*lines, "}", scope.declare(kind, name)]


def skip_ahead(scope: Scope) -> Lines | None:
    """Two overlapping jumps, which no nesting of if statements expresses."""
    if scope.branches >= MAX_NESTING - 1:
        return None
    near, far = scope.nest.fresh("skip"), scope.nest.fresh("skip")
    first, _, passed = condition(scope)
    lines = [f"if ({first}) goto {near};", "{", *block(passed.branch(), scope.pick(0, 1)), "}"]
    lines += [f"if ({condition(passed)[0]}) goto {far};", f"{near}: {{"]
    return [*lines, *block(scope.branch(), 0), "}", f"{far}:;"]


def checked_index(scope: Scope) -> Lines | None:
    """A loaded subscript that lands on a guard page unless it passes the test."""
    if scope.in_callee or scope.branches >= MAX_NESTING:
        return None
    nest, kind = scope.nest, scope.pick(I32, I32, I64)
    name, limit = nest.fresh("k"), nest.parameter("lim")
    table = add_table(scope, kind, [Fill("WILD", -1, call["lim"]) for call in nest.calls])
    inside = scope.limited(name, constant(0), limit - 1).branch()
    inside.subscripts += [named(name)] * 2
    test = scope.pick(f"{name} >= 0 && {name} < {limit.text}", f"(size_t){name} < {limit.text}")
    load = f"{kind.name} {name} = {scope.access(Cell(table, any_subscript(scope)))};"
    return [load, f"if ({test}) {{", *block(inside, scope.pick(0, 1)), "}"]


def return_statement(scope: Scope, kind: Element) -> str:
    if isinstance(kind, Record):
        members = ", ".join(expression(scope, field, 1).text for field in kind.fields)
        return f"return ({kind.name}){{{members}}};"
    return f"return {expression(scope, kind).text};"


def jump(scope: Scope) -> Lines | None:
    """A conditional continue, break, return, or jump out of several loops."""
    if scope.returns and (not scope.loops or scope.chance(0.5)):
        test, then, _ = condition(scope)
        return [f"if ({test}) {return_statement(then, scope.returns)}"]
    level = scope.rng.randrange(len(scope.loops))
    loop, leaves = scope.loops[level], scope.chance(0.6)
    abandoned = scope.loops[level if leaves else level + 1 :]
    if any(one.pledged or (one.parallel and not scope.nest.hazardous) for one in abandoned):
        return None
    innermost = loop is scope.loops[-1]
    in_task = loop.directive is not None and loop.directive.text == "task"
    if innermost and leaves and not scope.in_switch:
        statement = "break;"
    elif innermost and not leaves and not in_task:
        statement = "continue;"
    else:
        label = "done" if leaves else "next"
        loop.labels.add(label)
        statement = f"goto {label}_{loop.name};"
    test, then, _ = condition(scope)
    if leaves and loop.parallel:
        test = f"{test} && {masked(then, 15)} == 1"  # Lets a few vectors go by first.
    if scope.chance(0.3):
        return [f"if ({test}) {{", *block(then.branch(), 0), statement, "}"]
    return [f"if ({test}) {statement}"]
