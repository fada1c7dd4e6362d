"""The C types that generated programs use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    name: str
    size: int
    signed: bool = True
    real: bool = False

    @property
    def low(self) -> int:
        return -(1 << (8 * self.size - 1)) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << (8 * self.size)) - 1

    @property
    def code(self) -> str:
        """The type's letter in the harness's description of a pool."""
        return self.name[0] if self.real else str(self.size)

    @property
    def suffix(self) -> str:
        """What ends a literal of this type, or the name of its libm function."""
        if self.real:
            return "f" if self.size == 4 else ""
        return ("u" if self.wraps else "") + ("L" if self.size == 8 else "")

    @property
    def wraps(self) -> bool:
        """Whether arithmetic on this type is unsigned, even after promotion."""
        return not self.signed and self.size >= 4

    @property
    def wrapping(self) -> "Scalar":
        """An unsigned type, at least as wide, in which overflow is defined."""
        return U64 if self.size == 8 else U32


@dataclass(frozen=True)
class Record:
    """A struct, whose members are named f0, f1 and so on."""

    name: str
    fields: tuple[Scalar, ...]

    @property
    def code(self) -> str:
        return "".join(field.code for field in self.fields)

    @property
    def size(self) -> int:
        """At least the size in bytes, whatever the padding."""
        return len(self.fields) * max(field.size for field in self.fields)

    def definition(self) -> str:
        members = " ".join(f"{field.name} f{k};" for k, field in enumerate(self.fields))
        return f"{self.name} {{ {members} }};"


Element = Scalar | Record

I8, I16, I32, I64 = (Scalar(f"int{8 * size}_t", size) for size in (1, 2, 4, 8))
U8, U16, U32, U64 = (Scalar(f"uint{8 * size}_t", size, signed=False) for size in (1, 2, 4, 8))
FLOAT = Scalar("float", 4, real=True)
DOUBLE = Scalar("double", 8, real=True)

INTEGERS = (I8, U8, I16, U16, I32, I32, I32, U32, U32, I64, U64)
REALS = (FLOAT, DOUBLE)
