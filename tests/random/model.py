"""The state of a nest under construction, and what is visible at a point inside it.

Independence is kept by ownership. A variable or array element is owned by the loops whose
iterations each have their own, and may be assigned only where it is owned by every enclosing
parallel loop. Productions that break this rule on purpose never do so under a directive.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

from c_types import Element, Record, Scalar
from subscripts import Extent, Index, Ranges, named

T = TypeVar("T")
Lines = list[str]
# Writes one statement, or returns None where it does not apply.
Production = Callable[["Scope"], Lines | None]


@dataclass(frozen=True)
class Fill:
    """Initial contents; see `enum fill` in harness.h."""

    kind: str
    a: int = 0
    b: int = 0


@dataclass
class Array:
    name: str
    element: Element
    written: bool = False
    restrict: bool = False
    extent: Extent = field(default_factory=Extent)
    columns: Extent | None = None  # Set for an array of row pointers.
    fills: list[Fill] | None = None  # Set, for each call, where safety depends on the contents.
    redirect: str = ""  # What the pointer is aimed at in calls that overwrite a bound.


@dataclass(frozen=True)
class Variable:
    text: str
    type: Scalar
    owners: frozenset[str] = frozenset()
    length: int = 0  # For a private array, a power of two.
    assignable: bool = True


@dataclass(frozen=True)
class Cell:
    """An element of an array. Different iterations of its owners reach different elements."""

    array: Array
    index: Index
    column: Index | None = None
    owners: frozenset[str] = frozenset()
    spelling: str = ""  # Another way to write it, such as *p.


@dataclass
class Directive:
    text: str
    enclosing: tuple[str, ...] = ()  # Lines that must come first.
    clauses: list[str] = field(default_factory=list)
    lanes: bool = False  # Permits lockstep, so no locks.
    reduces: bool = True
    collapse: bool = False
    safelen: int = 0


@dataclass
class Loop:
    name: str
    outer: "Scope"
    index: Index | None = None  # None for a while loop.
    width: Index | None = None  # Above every value of the index, and the same in the whole nest.
    step: int = 0  # 0 if not constant.
    implies: str = ""  # An outer loop whose iteration follows from this one's index.
    parallel: bool = False
    directive: Directive | None = None
    collapsed: bool = False  # Belongs to the directive of the loop around it.
    before: Lines = field(default_factory=list)
    after: Lines = field(default_factory=list)
    labels: set[str] = field(default_factory=set)

    @property
    def pledged(self) -> bool:
        """Whether a directive tells the compiler that the iterations are independent."""
        return self.directive is not None or self.collapsed


@dataclass
class Nest:
    function: str
    rng: Random
    calls: list[dict[str, int]]
    depth: int
    triangular: bool
    hazardous: bool  # May carry dependences that rule out lanes.
    openmp: bool
    indirection: float  # The share of parameters that are read from a struct or a global.
    restrict: float  # The share of pointers that are restrict.
    grammar: list[tuple[Production, float]]
    palette: list[Scalar]
    records: list[Record]
    budget: int  # Statements left.
    may_overlap: bool = True
    arrays: list[Array] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    definitions: Lines = field(default_factory=list)
    elsewhere: Lines = field(default_factory=list)  # Definitions for a second file.
    serial: int = 0

    def fresh(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def spell(self, name: str) -> str:
        """How the code reads a parameter: as an argument, a struct's member or a global."""
        if name not in self.spellings:
            indirect = self.rng.random() < self.indirection
            prefix = self.rng.choice(["q->", "q->", f"{self.function}_"]) if indirect else ""
            self.spellings[name] = prefix + name
        return self.spellings[name]

    def parameter(self, name: str) -> Index:
        return named(name, self.spell(name), natural=name != "s")

    def add_array(self, stem: str, element: Element, written: bool = False) -> Array:
        array = Array(self.fresh(stem), element, written)
        array.restrict = self.spell(array.name) == array.name and self.rng.random() < self.restrict
        self.arrays.append(array)
        return array


@dataclass
class Scope:
    nest: Nest
    ranges: list[Ranges | None]  # None for a call that cannot get here.
    loops: tuple[Loop, ...] = ()
    variables: list[Variable] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    subscripts: list[Index] = field(default_factory=list)
    returns: Element | None = None  # Set in a callee, which sees none of the nest's parameters.
    in_switch: bool = False
    branches: int = 0

    @property
    def rng(self) -> Random:
        return self.nest.rng

    @property
    def in_callee(self) -> bool:
        return self.returns is not None

    @property
    def pledged(self) -> bool:
        return any(loop.pledged for loop in self.loops)

    @property
    def owners(self) -> frozenset[str]:
        return frozenset(loop.name for loop in self.loops)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def recent(self, options: Sequence[T]) -> T:
        """Favours the last options, so that few values are computed and never used."""
        return options[max(self.rng.randrange(len(options)) for _ in range(3))]

    def some_type(self) -> Scalar:
        return self.rng.choice(self.nest.palette)

    def may_assign(self, owners: frozenset[str]) -> bool:
        return all(loop.name in owners for loop in self.loops if loop.parallel)

    def child(self) -> "Scope":
        return replace(
            self,
            variables=list(self.variables),
            cells=list(self.cells),
            subscripts=list(self.subscripts),
        )

    def branch(self) -> "Scope":
        return replace(self.child(), branches=self.branches + 1)

    def limited(self, key: str, low: Index | None, high: Index | None) -> "Scope":
        """A child in which `key`, new or known, lies from `low` to `high` inclusive."""

        def limit(ranges: Ranges) -> Ranges | None:
            least, most = ranges.get(key, (-(1 << 31), 1 << 31))
            least = max(least, low.bounds(ranges)[0]) if low else least
            most = min(most, high.bounds(ranges)[1]) if high else most
            return {**ranges, key: (least, most)} if least <= most else None

        return replace(self.child(), ranges=[limit(r) if r else None for r in self.ranges])

    def highest(self, index: Index) -> int:
        return max((index.bounds(r)[1] for r in self.ranges if r), default=0)

    def evaluate(self, index: Index) -> str:
        """The text of `index`, once the tables that it reads are large enough."""
        for extent, subscript in index.lookups:
            self.reach(extent, subscript)
        return index.text

    def reach(self, extent: Extent, index: Index) -> str:
        for call, ranges in enumerate(self.ranges):
            if ranges:
                extent.include(call, index.bounds(ranges))
        return self.evaluate(index)

    def access(self, cell: Cell) -> str:
        text = f"{self.nest.spell(cell.array.name)}[{self.reach(cell.array.extent, cell.index)}]"
        if cell.array.columns and cell.column:
            text += f"[{self.reach(cell.array.columns, cell.column)}]"
        return cell.spelling or text

    def declare(self, kind: Scalar, value: str) -> str:
        name = self.nest.fresh("v")
        self.variables.append(Variable(name, kind, self.owners))
        return f"{kind.name} {name} = {value};"
