"""Writes a finished nest as C: its function, a caller, and the tables that the harness reads."""

from dataclasses import dataclass

from layout import Layout
from loops import BOUND_SLOTS
from model import Lines, Nest

COUNTS = ("n", "m", "l", "s", "lim", "d")
VALUES = {"u": "int32_t ", "x": "float ", "y": "double "}


@dataclass(frozen=True)
class Parameter:
    spelling: str
    declaration: str
    value: str  # As the caller computes it.


def parameters_of(nest: Nest) -> list[Parameter]:
    found = [(name, "int ", f"c->call->{name}") for name in COUNTS]
    found += [(name, kind, f"c->{name}") for name, kind in VALUES.items()]
    for position, array in enumerate(nest.arrays):
        kind = f"{'' if array.written else 'const '}{array.element.name} *"
        kind += "*" if array.columns else "restrict " if array.restrict else ""
        value = f"c->pointer[{position}]"
        if array.redirect:
            value = f"c->call->redirect ? {nest.spellings['slots']} : {value}"
        found.append((array.name, kind, value))
    return [
        Parameter(spelling, kind + spelling.removeprefix("q->"), value)
        for name, kind, value in found
        if (spelling := nest.spellings.get(name))
    ]


def functions(nest: Nest, body: Lines) -> Lines:
    name, parameters = nest.function, parameters_of(nest)
    epilogue = []
    if slots := nest.spellings.get("slots"):
        bound = next(array.redirect for array in nest.arrays if array.redirect)
        declaration = f"int32_t {slots.removeprefix('q->')}[{BOUND_SLOTS}]"
        parameters.append(Parameter(bound, declaration, "c->call->n"))
        epilogue.append(f"keep_bytes({slots}, sizeof {slots});")
    members = [p for p in parameters if p.spelling.startswith("q->")]
    statics = [p for p in parameters if p.spelling.startswith(name)]
    passed = [p for p in parameters if p not in members + statics]
    lines, prologue = [f"{p.declaration};" for p in statics], []
    if members:
        holder = f"struct {name}_parameters"
        lines.append(f"{holder} {{ {' '.join(f'{p.declaration};' for p in members)} }};")
        prologue.append(f"{holder} held = {{0}}, *q = &held;")
        passed.append(Parameter("q", f"{holder} *q", "q"))
    signature = ", ".join(p.declaration for p in passed) or "void"
    return [
        *lines,
        f"__attribute__((noinline)) void {name}({signature}) {{",
        *body,
        "}",
        f"static void {name}_run(const struct arguments *c) {{",
        *prologue,
        *(f"{p.spelling} = {p.value};" for p in members + statics),
        f"{name}({', '.join(p.value for p in passed)});",
        *epilogue,
        "}",
    ]


def tables(nest: Nest, identifier: str, body: Lines, layouts: list[Layout]) -> Lines:
    name = nest.function
    lines = [f"static const struct call {name}_calls[] = {{"]
    for number, (call, layout) in enumerate(zip(nest.calls, layouts, strict=True)):
        redirect = int(number in (2, 3))
        numbers = [*(call[key] for key in COUNTS), redirect, len(layout.pools), len(nest.arrays)]
        pointers = ", ".join(layout.pointers[array.name] for array in nest.arrays)
        lines += [
            f"{{{', '.join(map(str, numbers))},",
            f" (const struct pool[]){{{', '.join(layout.pools)}}},",
            f" (const struct pointer[]){{{pointers}}}}},",
        ]
    # Under OpenMP, errno is spread over threads, set in any order, and changed by the runtime.
    errno_matters = "0" if any(line.startswith("#pragma") for line in body) else "LIBM_SETS_ERRNO"
    fields = f'"{identifier}", {name}_run, {errno_matters}, {len(layouts)}, {name}_calls'
    return [*lines, "};", f"static const struct nest {name}_entry = {{{fields}}};"]


def indented(lines: Lines) -> Lines:
    result, depth = [], 0
    for line in lines:
        depth -= line.startswith("}")
        result.append(line if line.startswith("#") else "  " * depth + line)
        depth += line.endswith("{")
    return result


def render(nest: Nest, identifier: str, body: Lines, layouts: list[Layout]) -> Lines:
    types = [record.definition() for record in nest.records]
    own = nest.definitions + functions(nest, body) + tables(nest, identifier, body, layouts)
    code = [*types, "#ifdef SECOND_FILE", *nest.elsewhere, "#else", *own, "#endif"]
    return [f"// Nest {identifier}", *indented(code), ""]
