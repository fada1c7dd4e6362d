"""Whole nests in the shapes that are tiled, fused or laid out anew, and near misses of them."""

from collections.abc import Callable

from accesses import any_subscript
from c_types import I32, REALS, Record, Scalar
from expressions import condition, expression, leaf, update
from loops import ZERO, enter, upward
from model import Cell, Lines, Loop, Scope, Variable
from statements import assignment, keep
from subscripts import Index, named


def counted(scope: Scope, end: Index) -> tuple[str, Scope, Index]:
    loop = Loop(scope.nest.fresh("i"), scope, width=end)
    header, inner = upward(loop, end)
    return header + " {", inner, named(loop.name)


def real_type(scope: Scope) -> Scalar:
    return scope.rng.choice([kind for kind in scope.nest.palette if kind.real] or REALS)


def product(scope: Scope) -> Lines:
    """A matrix product with its loops in any order. It may read its own result."""
    nest, kind = scope.nest, real_type(scope)
    sizes = dict(zip("ijk", map(nest.parameter, scope.rng.sample("nml", 3)), strict=True))
    lines, index, inner = [], {}, scope
    for role in (order := scope.rng.sample("ijk", 3)):
        outer = inner
        header, inner, index[role] = counted(outer, sizes[role])
        lines.append(header)
    result = nest.add_array("o", kind, written=True)

    def factor(row: str, column: str) -> str:
        array = result if scope.chance(0.1) else nest.add_array("a", kind)
        return inner.access(Cell(array, index[row] * sizes[column] + index[column]))

    term = f"{factor('i', 'k')} * {factor(*scope.pick('kj', 'kj', 'jk'))}"
    target = Cell(result, index["i"] * sizes[scope.pick(*"jjjjk")] + index["j"])
    if order[-1] == "k" and scope.chance(0.5):
        total = nest.fresh("s")
        lines.insert(2, f"{kind.name} {total} = 0;")
        return [*lines, f"{total} += {term};", "}", f"{outer.access(target)} = {total};", "}", "}"]
    if scope.chance(0.2):
        term += f" + {leaf(inner, kind).text}"
    return [*lines, f"{inner.access(target)} {scope.pick('+', '-')}= {term};", "}", "}", "}"]


def pairs(scope: Scope) -> Lines:
    """Each element meets all others. The result may be the array that is read."""
    nest, kind = scope.nest, real_type(scope)
    first, outer, i = counted(scope, nest.parameter("n"))
    second, inner, j = counted(outer, nest.parameter(scope.pick(*"nnm")))
    result, total = nest.add_array("o", kind, written=True), nest.fresh("s")
    source = result if scope.chance(0.15) else nest.add_array("a", kind)
    term = f"{inner.access(Cell(source, i))} * {inner.access(Cell(source, j))}"
    target = inner.access(Cell(result, i)) if scope.chance(0.4) else total
    lines = [first, f"{kind.name} {total} = 0;", second]
    lines += [f"if ({j.text} != {(i + scope.pick(0, 0, 1)).text}) {target} += {term};", "}"]
    return [*lines, f"{outer.access(Cell(result, i))} += {total};", "}"]


def neighbours(scope: Scope) -> Lines:
    """Sums one after another, which may need each other's results or elements."""
    nest, kind = scope.nest, real_type(scope)
    shared, source = nest.add_array("o", kind, written=True), nest.add_array("a", kind)
    shared.restrict = nest.spell(shared.name) == shared.name and scope.chance(0.8)
    stores = scope.pick(0, 0.5, 0.5)
    lines, results = [], []
    for _ in range(scope.pick(2, 2, 3, 4)):
        total = nest.fresh("s")
        test, then, _ = condition(scope) if scope.chance(0.3) else ("1", scope, scope)
        header, inner, i = counted(then, nest.parameter("n") - scope.pick(0, 0, 1, 3))
        read, written = (Cell(shared, i + scope.pick(0, 0, 0, 1, -1)) for _ in range(2))
        value = inner.access(scope.pick(read, Cell(source, i)))
        lines += [f"{kind.name} {total} = 0;", f"if ({test}) {{", header]
        lines.append(f"{total} += {value} * {leaf(inner, kind).text};")
        if scope.chance(stores):
            lines.append(f"{inner.access(written)} = {value} + {leaf(inner, kind).text};")
        lines += ["}", "}"]
        results.append(keep(scope, total, kind))
        if scope.chance(0.15):
            scope.variables.append(Variable(total, kind, assignable=False))
        if scope.chance(0.15):
            lines += assignment(scope, scope.access(Cell(shared, nest.parameter("d"))), kind)
    return lines + results


def scratch_records(scope: Scope) -> Lines:
    """An array of structs on the heap, which the function keeps to itself or nearly."""
    nest, size = scope.nest, scope.nest.parameter("n")
    kinds = [scope.some_type() for _ in range(scope.pick(2, 3, 4, 7))]
    name, members = nest.fresh("h"), " ".join(f"{t.name} f{k};" for k, t in enumerate(kinds))
    record, room = f"struct {name}_record", f"{size.text} + 1"
    cleared = scope.chance(0.3)
    call = f"calloc({room}, sizeof *{name})" if cleared else f"malloc(({room}) * sizeof *{name})"
    lines = [f"{record} {{ {members} }} *{name} = {call};"]
    if not cleared:
        header, inner, i = counted(scope, size + 1)
        values = [expression(inner, t, 1).text for t in kinds[: scope.pick(1, len(kinds))]]
        lines += [header, f"{name}[{i.text}] = ({record}){{{', '.join(values)}}};", "}"]
    for last in (False, False, True):
        header, inner, i = counted(scope, size)
        fields = [
            Variable(f"{name}[{(i + scope.pick(0, 0, 1)).text}].f{k}", t, assignable=False)
            for k, t in enumerate(kinds)
        ]
        inner.variables += fields
        if last:
            body = [keep(scope, field.text, field.type) for field in fields]
        elif scope.chance(0.1):
            body = [f"{name}[{i.text}] = {name}[{i.text} / 2];"]
        else:
            field = scope.rng.choice(fields)
            body = assignment(inner, field.text, field.type)
        lines += [header, *body, "}"]
    return [*lines, f"free({name});"]


def combs(scope: Scope) -> Lines:
    """Inner loops that start at the outer index and take long steps, as butterflies do."""
    nest, kind = scope.nest, real_type(scope)
    half, end = nest.parameter("n"), nest.parameter("n") * nest.parameter("m")
    step = half * scope.pick(1, 2, 2) + scope.pick(0, 0, 0, 1)
    end = scope.pick(end, end * 2, end + nest.parameter("d"))
    header, outer, k = counted(scope, half)
    loop = Loop(nest.fresh("i"), outer, width=end)
    i = loop.index = named(loop.name)
    inner = enter(outer.limited(loop.name, ZERO, end), loop)
    array = nest.add_array("o", kind, written=True)
    even, odd = (inner.access(Cell(array, at)) for at in (i, i + scope.pick(half, half, ZERO + 1)))
    test = f"{i.text} {scope.pick('<', '<', '<=')} {end.text}"
    return [
        header,
        outer.declare(kind, leaf(outer, kind).text),
        f"for ({I32.name} {i.text} = {k.text}; {test}; {i.text} += {step.text}) {{",
        f"{even} += {odd} * {outer.variables[-1].text};",
        *([update(inner, odd, kind, "-")] if scope.chance(0.6) else []),
        "}",
        "}",
    ]


def swaps(scope: Scope) -> Lines:
    """Structs that trade places through a temporary."""
    nest = scope.nest
    if not nest.records:
        kinds = scope.pick([scope.some_type()], nest.palette)
        fields = scope.rng.choices(kinds, k=scope.pick(2, 3, 4, 5))
        nest.records.append(Record(f"struct {nest.function}_record", tuple(fields)))
    array, kept = nest.add_array("o", nest.records[0], written=True), nest.fresh("r")
    header, inner, i = counted(scope, nest.parameter("n"))
    test, then, _ = condition(inner)
    one, other = (then.access(Cell(array, at)) for at in (i, any_subscript(then)))
    exchange = f"{array.element.name} {kept} = {one}; {one} = {other}; {other} = {kept};"
    return [header, f"if ({test}) {{ {exchange} }}", "}"]


# A shape, and how many of the sizes it takes.
SHAPES: tuple[tuple[Callable[[Scope], Lines], int], ...] = (
    (pairs, 2),
    (product, 3),
    (neighbours, 1),
    (scratch_records, 1),
    (combs, 2),
    (swaps, 1),
)
