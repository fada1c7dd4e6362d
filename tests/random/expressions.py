"""Expressions without side effects or undefined behaviour.

Integer values carry a range: signed arithmetic is used where it cannot overflow, and unsigned
elsewhere. Every real value depends on something that the optimizer cannot know, because a folded
a*b+c or libm call may round differently from one that runs.
"""

import operator
from dataclasses import dataclass

from accesses import counted_loops, input_cell, nullable_cell, scalar_of
from c_types import DOUBLE, FLOAT, I32, I64, U32, Scalar
from model import Scope, Variable
from subscripts import Interval, constant

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = ("<", "<=", ">", ">=", "<", ">", "==", "!=")


@dataclass(frozen=True)
class Value:
    text: str
    type: Scalar
    span: Interval | None = None

    @property
    def bounds(self) -> Interval:
        return self.span or (self.type.low, self.type.high)


def fits(span: Interval, kind: Scalar) -> bool:
    return kind.low <= span[0] and span[1] <= kind.high


def cast(value: Value, kind: Scalar) -> Value:
    if value.type == kind:
        return value
    span = value.bounds if fits(value.bounds, kind) else None
    return Value(f"({kind.name}){value.text}", kind, span)


def converted(scope: Scope, value: Value, kind: Scalar) -> Value:
    if value.type.real and not kind.real:
        real = value.text
        scaled = f"({real} > -1000 && {real} < 1000 ? (int32_t)({real} * 16) : 7)"
        return cast(Value(scaled, I32, (-16000, 16000)), kind)
    if kind.real and not value.type.real:
        opaque = cast(parameter(scope, kind), kind).text
        return Value(f"(({kind.name}){value.text} {scope.pick('*', '+')} {opaque})", kind)
    return cast(value, kind)


def literal(scope: Scope, kind: Scalar) -> Value:
    if kind.real:
        return Value(f"{scope.pick(0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, -1.25)}{kind.suffix}", kind)
    number = scope.pick(1, 2, 3, 5, 7, 13, 31, 100)
    return Value(f"{number}{kind.suffix}", kind, (number, number))


def parameter(scope: Scope, kind: Scalar) -> Value:
    """A uniform value, or in a callee one of its first two arguments."""
    if scope.in_callee:
        argument = scope.variables[0 if kind.real else 1]
        return Value(argument.text, argument.type)
    if kind.real:
        return Value(scope.nest.spell("x" if kind == FLOAT else "y"), kind)
    return Value(scope.nest.spell("u"), I32, (-3, 9))


def variable_text(scope: Scope, variable: Variable) -> str:
    if not variable.length:
        return variable.text
    mask = variable.length - 1
    if scope.chance(0.35):
        return f"{variable.text}[{scope.rng.randint(0, mask)}]"
    if scope.subscripts and scope.chance(0.6):
        return f"{variable.text}[{scope.evaluate(scope.recent(scope.subscripts))} & {mask}]"
    return f"{variable.text}[{leaf(scope, U32).text} & {mask}]"


def any_leaf(scope: Scope, kind: Scalar) -> Value:
    roll = scope.rng.random()
    if roll < 0.1 and scope.subscripts and not kind.real:
        index = scope.rng.choice(scope.subscripts)
        return Value(f"(int32_t){scope.evaluate(index)}", I32, (-1000, 1000))
    if scope.in_callee or (roll < 0.5 and scope.variables):
        variable = scope.recent(scope.variables)
        return Value(variable_text(scope, variable), variable.type)
    if roll > 0.92:
        return parameter(scope, kind)
    if scope.cells and scope.chance(0.25):
        return Value(*scalar_of(scope, scope.recent(scope.cells)))
    return Value(*scalar_of(scope, input_cell(scope, kind if scope.chance(0.6) else None)))


def leaf(scope: Scope, kind: Scalar) -> Value:
    return converted(scope, any_leaf(scope, kind), kind)


def arithmetic(symbol: str, left: Value, right: Value) -> Value:
    kind = left.type
    plain = f"({left.text} {symbol} {right.text})"
    if kind.real or kind.wraps:
        return Value(plain, kind)
    promoted = I64 if kind.size == 8 else I32
    if symbol not in ARITHMETIC:
        return cast(Value(plain, promoted), kind)
    corners = [ARITHMETIC[symbol](a, b) for a in left.bounds for b in right.bounds]
    span = (min(corners), max(corners))
    if fits(span, promoted):
        return cast(Value(plain, promoted, span), kind)
    return cast(arithmetic(symbol, cast(left, kind.wrapping), cast(right, kind.wrapping)), kind)


def masked(scope: Scope, mask: int) -> str:
    """A value from 0 to `mask` that usually differs between iterations."""
    return f"({expression(scope, I32, scope.pick(0, 0, 1)).text} & {mask})"


def guarded_division(scope: Scope, kind: Scalar) -> Value:
    top, bottom = leaf(scope, kind).text, leaf(scope, kind).text
    safe = f"{bottom} != 0"
    if kind.signed and kind.size >= 4:
        safe += f" && ({bottom} != -1 || {top} != INT{8 * kind.size}_MIN)"
    return Value(f"({kind.name})({safe} ? {top} {scope.pick('/', '%')} {bottom} : {top})", kind)


def integer_operation(scope: Scope, left: Value) -> Value:
    kind, bits = left.type, 8 * left.type.size
    match scope.rng.randrange(8):
        case 0:
            mask = scope.pick(3, 15, 127)
            return Value(f"({left.text} & {mask})", kind, (0, mask))
        case 1:
            shift = scope.rng.randrange(1, bits)
            low, high = left.bounds
            return Value(f"({left.text} >> {shift})", kind, (low >> shift, high >> shift))
        case 2:
            shifted, symbol = scope.pick((left, ">>"), (cast(left, kind.wrapping), "<<"))
            text = f"({shifted.text} {symbol} {masked(scope, bits - 1)})"
            return cast(Value(text, shifted.type), kind)
        case 3:
            return Value(f"({left.text} {scope.pick('/', '%')} {literal(scope, kind).text})", kind)
        case 4:
            return Value(f"({kind.name})~{left.text}", kind)
        case 5:
            count = f"__builtin_popcountll((uint64_t){left.text})"
            return cast(Value(count, I32, (0, 64)), kind)
    return arithmetic("^", left, guarded_division(scope, kind))


def real_operation(scope: Scope, left: Value) -> Value:
    kind, suffix = left.type, left.type.suffix
    match scope.rng.randrange(6):
        case 0:
            return Value(f"sqrt{suffix}(fabs{suffix}({left.text}))", kind)
        case 1:
            return Value(f"(- {left.text})", kind)
        case 2:
            # Adding zero hides the sign of a zero result, which is left open.
            call = f"{scope.pick('fmin', 'fmax')}{suffix}({left.text}, {leaf(scope, kind).text})"
            return Value(f"({call} + 0.0{suffix})", kind)
        case 3:
            return cast(cast(left, DOUBLE if kind == FLOAT else FLOAT), kind)
    return Value(f"{scope.pick('fabs', 'fabs', 'floor', 'trunc')}{suffix}({left.text})", kind)


def selection(scope: Scope, kind: Scalar, depth: int) -> Value:
    if not scope.in_callee and scope.chance(0.06):
        test, chosen = nullable_cell(scope, kind)
        otherwise = scope
    else:
        test, then, otherwise = condition(scope, depth)
        chosen = expression(then, kind, depth).text
    return Value(f"({test} ? {chosen} : {leaf(otherwise, kind).text})", kind)


def expression(scope: Scope, kind: Scalar, depth: int = 2) -> Value:
    if depth <= 0 or scope.chance(0.15):
        return leaf(scope, kind)
    if scope.chance(0.1):
        return selection(scope, kind, depth - 1)
    left = expression(scope, kind, depth - 1)
    if scope.chance(0.22):
        return real_operation(scope, left) if kind.real else integer_operation(scope, left)
    right = literal(scope, kind) if scope.chance(0.3) else expression(scope, kind, depth - 1)
    return arithmetic(scope.rng.choice("+++--***/" if kind.real else "+++--**^^&|"), left, right)


def range_test(scope: Scope) -> tuple[str, Scope, Scope]:
    """A test of an induction variable. Arrays used under it are too short for the other values."""
    loop = scope.rng.choice(counted_loops(scope))
    assert loop.index and loop.width
    edge = scope.pick(scope.nest.parameter("lim"), constant(1), loop.width.signed() - 1)
    below, above = scope.limited(loop.name, None, edge - 1), scope.limited(loop.name, edge, None)
    if scope.chance(0.6):
        return f"{loop.index.signed().text} < {edge.text}", below, above
    return f"{loop.index.signed().text} >= {edge.text}", above, below


def condition(scope: Scope, depth: int = 1) -> tuple[str, Scope, Scope]:
    """A test, with the scopes in which it holds and in which it does not."""
    roll = scope.rng.random()
    if depth > 0 and roll < 0.25:
        first, then, otherwise = condition(scope, 0)
        if scope.chance(0.6):
            second, then, _ = condition(then, depth - 1)
            return f"({first} && {second})", then, scope
        second, _, otherwise = condition(otherwise, depth - 1)
        return f"({first} || {second})", scope, otherwise
    if not scope.in_callee and counted_loops(scope) and scope.chance(0.22):
        return range_test(scope)
    if scope.chance(0.13):
        return f"{parameter(scope, I32).text} > {scope.pick(0, 2, 4)}", scope, scope
    kind = scope.some_type()
    left = expression(scope, kind, depth).text
    if not kind.real and scope.chance(0.4):
        return f"({left} & {scope.pick(1, 2, 3)}) {scope.pick('==', '!=')} 0", scope, scope
    right = literal(scope, kind) if scope.chance(0.4) else leaf(scope, kind)
    return f"{left} {scope.rng.choice(COMPARISONS)} {right.text}", scope, scope


def update(scope: Scope, target: str, kind: Scalar, symbol: str) -> str:
    """The statement `target symbol= value`."""
    value = expression(scope, kind, scope.pick(1, 1, 2))
    if kind.real or kind.wraps or symbol not in ARITHMETIC:
        return f"{target} {symbol}= {value.text};"
    return f"{target} = {arithmetic(symbol, Value(target, kind), value).text};"
