"""Integer expressions whose range is known in every call of a nest.

A nest's arguments are drawn before its code. Each subscript is therefore evaluated, as an
interval, at the moment it is written, and each array is made just large enough for the result.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

CALLS = 6

Interval = tuple[int, int]
# The values of parameters and induction variables in one call. "call" holds the call's number.
Ranges = Mapping[str, Interval]


@dataclass
class Extent:
    """The subscripts that each call may use; None where it uses none."""

    spans: list[Interval | None] = field(default_factory=lambda: [None] * CALLS)

    def include(self, call: int, span: Interval) -> None:
        known = self.spans[call] or span
        self.spans[call] = (min(known[0], span[0]), max(known[1], span[1]))

    def first_and_count(self, call: int) -> tuple[int, int]:
        low, high = self.spans[call] or (0, -1)
        return low, high - low + 1


@dataclass(frozen=True)
class Index:
    text: str
    bounds: Callable[[Ranges], Interval]
    natural: bool = True  # Never negative.
    unsigned: bool = False  # Of an unsigned C type.
    lookups: tuple[tuple[Extent, "Index"], ...] = ()  # The tables that evaluating it reads.

    def signed(self) -> "Index":
        if not self.unsigned:
            return self
        return Index(f"(long){self.text}", self.bounds, lookups=self.lookups)

    def __add__(self, other: "Index | int") -> "Index":
        if isinstance(other, int) and other <= 0:
            return self - -other if other else self
        return self._combine("+", operator.add, other)

    def __sub__(self, other: "Index | int") -> "Index":
        return self._combine("-", operator.sub, other)

    def __mul__(self, other: "Index | int") -> "Index":
        return self._combine("*", operator.mul, other)

    def __floordiv__(self, divisor: int) -> "Index":
        assert self.natural and divisor > 0
        return self._combine("/", operator.floordiv, divisor)

    def _combine(
        self, symbol: str, apply: Callable[[int, int], int], other: "Index | int"
    ) -> "Index":
        left, right = self, constant(other) if isinstance(other, int) else other
        natural = left.natural and right.natural and symbol != "-"
        if not natural:
            left, right = left.signed(), right.signed()

        def bounds(ranges: Ranges) -> Interval:
            corners = [apply(a, b) for a in left.bounds(ranges) for b in right.bounds(ranges)]
            return min(corners), max(corners)

        text = f"({left.text} {symbol} {right.text})"
        unsigned = left.unsigned or right.unsigned
        return Index(text, bounds, natural, unsigned, left.lookups + right.lookups)


def within(text: str, low: int, high: int) -> Index:
    return Index(text, lambda _: (low, high), natural=low >= 0)


def constant(value: int) -> Index:
    return within(str(value), value, value)


def named(key: str, text: str = "", natural: bool = True, unsigned: bool = False) -> Index:
    """A parameter or variable whose range the scope holds under `key`."""
    return Index(text or key, lambda ranges: ranges[key], natural, unsigned)


def wrapped(index: Index, bits: int, signed: bool) -> Index:
    """`index` cut down to a narrow type."""
    size = 1 << bits
    least = -size // 2 if signed else 0

    def bounds(ranges: Ranges) -> Interval:
        low, high = (value - least for value in index.bounds(ranges))
        if low // size != high // size:
            return least, least + size - 1
        return least + low % size, least + high % size

    text = f"({'' if signed else 'u'}int{bits}_t){index.text}"
    return Index(text, bounds, not signed, lookups=index.lookups)
