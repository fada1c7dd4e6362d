"""Blocks, and the statements that keep iterations independent."""

from accesses import input_cell, new_output, output_cell, scalar_of
from c_types import REALS, Scalar
from expressions import condition, expression, leaf, update, variable_text
from model import Lines, Scope, Variable


def statements(scope: Scope, count: int) -> Lines:
    """Up to `count` statements from the nest's grammar."""
    nest = scope.nest
    productions, weights = zip(*nest.grammar, strict=True)
    lines: Lines = []
    while count > 0 and nest.budget > 0:
        nest.budget -= 1
        statement = scope.rng.choices(productions, weights)[0](scope)
        if statement is None:
            nest.budget += 1
        else:
            lines += statement
            count -= 1
    return lines


def block(scope: Scope, count: int) -> Lines:
    """Statements that end in one with an effect."""
    return statements(scope, count) + (assign(scope) if scope.chance(0.3) else store(scope))


def assignment(scope: Scope, target: str, kind: Scalar) -> Lines:
    if scope.chance(0.4):
        return [update(scope, target, kind, scope.rng.choice("++-*" if kind.real else "++-*^|"))]
    return [f"{target} = {expression(scope, kind).text};"]


def declare(scope: Scope) -> Lines:
    kind = scope.some_type()
    return [scope.declare(kind, expression(scope, kind).text)]


def store(scope: Scope) -> Lines:
    if scope.in_callee:
        return assign(scope)
    return assignment(scope, *scalar_of(scope, output_cell(scope)))


def assign(scope: Scope) -> Lines:
    known = [v for v in scope.variables if v.assignable and scope.may_assign(v.owners)]
    if not known:
        return store(scope)
    variable = scope.recent(known)
    return assignment(scope, variable_text(scope, variable), variable.type)


def keep(scope: Scope, text: str, kind: Scalar) -> str:
    """A statement that makes a value count towards the hash."""
    if not scope.loops:
        return f"keep_{'real' if kind.real else 'integer'}({text});"
    return f"{scope.access(new_output(scope, kind))} = {text};"


def copy_struct(scope: Scope) -> Lines | None:
    if scope.in_callee or not scope.nest.records:
        return None
    record = scope.rng.choice(scope.nest.records)
    source = scope.access(input_cell(scope, record))
    if scope.chance(0.3):
        return [f"{scope.access(output_cell(scope, record))} = {source};"]
    name = scope.nest.fresh("r")
    for k, kind in enumerate(record.fields):
        scope.variables.append(Variable(f"{name}.f{k}", kind, scope.owners))
    lines = [f"{record.name} {name} = {source};", *assign(scope)]
    return [*lines, f"{scope.access(output_cell(scope, record))} = {name};"]


def libm_call(scope: Scope) -> Lines:
    """A statement of its own, since the order of calls that set errno must be specified."""
    kind = scope.rng.choice([kind for kind in scope.nest.palette if kind.real] or REALS)
    function = scope.pick("sqrt", "sqrt", "exp", "log", "sin", "cos", "pow")
    arguments = expression(scope, kind, 1).text
    if function == "exp" and scope.chance(0.4):
        arguments += " * 256"
    if function == "sin" and scope.chance(0.5):
        angle = scope.nest.fresh("angle")
        sine = scope.declare(kind, f"sin{kind.suffix}({angle})")
        cosine = scope.declare(kind, f"cos{kind.suffix}({angle})")
        return [f"{kind.name} {angle} = {arguments};", sine, cosine]
    if function == "pow":
        arguments += f", {leaf(scope, kind).text}"
    return [scope.declare(kind, f"{function}{kind.suffix}({arguments})")]


def hoist_declaration(scope: Scope, name: str, declaration: str) -> None:
    """Declares a private variable before the nest, as older C does."""
    scope.loops[0].before.append(declaration)
    for loop in scope.loops:
        if loop.directive:
            loop.directive.clauses.append(f"private({name})")


def may_carry(scope: Scope) -> bool:
    return scope.nest.hazardous and not scope.pledged and scope.chance(0.6)


def outer_scalar(scope: Scope) -> Lines | None:
    if scope.in_callee:
        return None
    name, kind = scope.nest.fresh("w"), scope.some_type()
    top = scope.loops[0].outer
    hoist_declaration(scope, name, f"{kind.name} {name} = {leaf(top, kind).text};")
    test, then, _ = condition(scope) if may_carry(scope) else ("", scope, scope)
    line = f"{name} = {expression(then, kind).text};"
    scope.variables.append(Variable(name, kind, scope.owners))
    return [f"if ({test}) {line}" if test else line]


def private_array(scope: Scope) -> Lines:
    name, kind, length = scope.nest.fresh("b"), scope.some_type(), scope.pick(2, 4, 4, 8, 16)
    declaration = f"{kind.name} {name}[{length}]"
    lines, filled = [f"{declaration};"], length
    if not scope.in_callee and scope.chance(0.45):
        loop = scope.loops[0]
        initial = ", ".join([leaf(loop.outer, kind).text] * length)
        hoist_declaration(scope, name, f"{declaration} = {{{initial}}};")
        lines = []
        if may_carry(scope):
            filled -= 1
        if not scope.pledged and scope.chance(0.3):
            loop.after.append(keep(loop.outer, f"{name}[{scope.rng.randrange(length)}]", kind))
    counter = scope.nest.fresh("e")
    seed = expression(scope, kind, 1).text
    value = f"{seed} {'+' if kind.real else '^'} {counter}"
    lines.append(
        f"for (int {counter} = 0; {counter} < {filled}; {counter}++) {name}[{counter}] = {value};"
    )
    variable = Variable(name, kind, scope.owners, length)
    target = variable_text(scope, variable)
    scope.variables.append(variable)
    return lines + assignment(scope, target, kind)
