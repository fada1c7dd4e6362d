"""Functions that the nest calls. Their bodies come from the same grammar."""

from dataclasses import replace

from accesses import input_cell, output_cell, scalar_of, some_element
from branches import jump, return_statement
from c_types import INTEGERS, REALS, Record
from expressions import expression
from model import Lines, Scope, Variable
from statements import assignment, statements

LINKAGES = (
    "static inline",
    "static",
    "__attribute__((noinline)) static",
    "__attribute__((noinline)) static",
    "__attribute__((noinline))",
)
WINDOW = 4


def window_argument(scope: Scope, callee: Scope) -> tuple[str, str]:
    """A pointer through which the callee reads a few neighbouring elements."""
    kind = scope.some_type()
    cell = input_cell(scope, kind)
    if cell.column:
        scope.access(replace(cell, column=cell.column + (WINDOW - 1)))
    else:
        scope.access(replace(cell, index=cell.index + (WINDOW - 1)))
    callee.variables.append(Variable("in", kind, length=WINDOW, assignable=False))
    return f"const {kind.name} *in", f"&{scope.access(cell)}"


def result_argument(scope: Scope, callee: Scope) -> tuple[str, str]:
    """A pointer through which the callee updates one of the caller's variables or elements."""
    known = [v for v in scope.variables if v.assignable and not v.length]
    known = [v for v in known if scope.may_assign(v.owners)]
    if known and scope.chance(0.5):
        variable = scope.recent(known)
        text, kind = variable.text, variable.type
    else:
        text, kind = scalar_of(scope, output_cell(scope))
    callee.variables.append(Variable("(*out)", kind))
    return f"{kind.name} *out", f"&{text}"


def define(scope: Scope, signature: str, body: Lines) -> None:
    """In the nest's file or in a second one, which only LTO and `declare simd` reach."""
    nest = scope.nest
    directive = scope.loops[-1].directive if scope.loops else None
    in_simd = directive is not None and "simd" in directive.text
    if not scope.chance(0.8 if in_simd else 0.15):
        nest.definitions += [f"{scope.rng.choice(LINKAGES)} {signature} {{", *body, "}"]
        return
    clause = scope.pick("", "", " inbranch", " notinbranch", " simdlen(4)", " simdlen(16)")
    pragma = [f"#pragma omp declare simd{clause}"] if in_simd or scope.chance(0.3) else []
    nest.definitions += [*pragma, f"{signature};"]
    nest.elsewhere += [*pragma, f"{signature} {{", *body, "}"]


def call(scope: Scope) -> Lines | None:
    if scope.in_callee:
        return None
    nest, result = scope.nest, some_element(scope)
    name = nest.fresh(f"{nest.function}_f")
    callee = Scope(nest, scope.ranges, returns=result)
    pairs, body = [], []
    for kind in (scope.rng.choice(REALS), scope.rng.choice(INTEGERS), scope.some_type()):
        callee.variables.append(Variable(nest.fresh("v"), kind))
        pairs.append((f"{kind.name} {callee.variables[-1].text}", expression(scope, kind, 1).text))
    if scope.chance(0.3):
        pairs.append(window_argument(scope, callee))
    if scope.chance(0.3):
        pairs.append(result_argument(scope, callee))
        body += assignment(callee, "(*out)", callee.variables[-1].type)
    if scope.chance(0.35):
        body += jump(callee) or []
    nest.budget += 1
    body += [*statements(callee, scope.pick(0, 1, 2)), return_statement(callee, result)]
    parameters, arguments = (", ".join(side) for side in zip(*pairs, strict=True))
    define(scope, f"{result.name} {name}({parameters})", body)
    if not isinstance(result, Record):
        return [scope.declare(result, f"{name}({arguments})")]
    variable = nest.fresh("r")
    for k, kind in enumerate(result.fields):
        scope.variables.append(Variable(f"{variable}.f{k}", kind, scope.owners))
    return [f"{result.name} {variable} = {name}({arguments});"]
