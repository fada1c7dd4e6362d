"""Chooses OpenMP directives for loops whose iterations really are independent."""

from model import Directive, Lines, Scope

SCHEDULES = ("static", "static, 1", "static, 7", "static, 32", "dynamic", "dynamic, 9", "guided")
TEAM = ("#pragma omp parallel", "#pragma omp single")


def simd(scope: Scope) -> Directive:
    directive = Directive("simd", lanes=True)
    if scope.chance(0.35):
        directive.safelen = scope.pick(2, 3, 4, 6, 8, 16)
        directive.clauses.append(f"safelen({directive.safelen})")
    elif scope.chance(0.15):
        directive.clauses.append(f"simdlen({scope.pick(4, 8)})")
    return directive


def worksharing(scope: Scope, may_collapse: bool) -> Directive:
    lanes = scope.chance(0.12)
    directive = Directive("parallel for simd" if lanes else "parallel for", lanes=lanes)
    if scope.chance(0.6):
        directive.clauses.append(f"schedule({scope.rng.choice(SCHEDULES)})")
    if may_collapse and scope.chance(0.25):
        directive.collapse = True
        directive.clauses.append("collapse(2)")
    return directive


def choose_directive(scope: Scope, may_collapse: bool) -> Directive:
    roll = scope.rng.random()
    if roll < 0.04:
        # Outside a parallel region the team is one thread, so the pointers may still overlap.
        return Directive("for schedule(static)", reduces=False)
    scope.nest.may_overlap = False
    if roll < 0.28 or len(scope.loops) > 1:
        return simd(scope)
    if roll < 0.38:
        return Directive(scope.pick("parallel loop", "loop bind(thread)"), lanes=True)
    if roll < 0.44 and not scope.loops:
        # Clang 22 never finishes some taskloops that have no iterations.
        guard = f"if ({scope.nest.parameter('n').text} > 4)"
        return Directive(f"taskloop grainsize({scope.pick(5, 20, 40)})", (guard, *TEAM))
    if 0.44 <= roll < 0.52 and may_collapse:
        return Directive("task", TEAM, reduces=False)
    return worksharing(scope, may_collapse)


def pragma(directive: Directive) -> str:
    return " ".join(["#pragma omp", directive.text, *directive.clauses])


def apply_directive(directive: Directive | None, header: str, body: Lines) -> Lines:
    if directive is None:
        return [f"{header} {{", *body, "}"]
    lines = list(directive.enclosing)
    if directive.text == "task":
        return [*lines, f"{header} {{", pragma(directive), "{", *body, "}", "}"]
    return [*lines, pragma(directive), f"{header} {{", *body, "}"]
