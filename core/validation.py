"""Rules that check and convert the values in stored files. msgspec does the checking."""

from typing import Annotated, Any, Generic, TypeVar

import msgspec

from beastwright.core.errors import FileError, quoted

T = TypeVar("T")


class Rule(Generic[T]):
    """A msgspec type, with the words that complete "must be" in an error message."""

    def __init__(self, value_type: Any, expected: str) -> None:
        # msgspec compiles the type of a struct once, but a bare type on every call.
        self._struct: Any = msgspec.defstruct("Checked", [("value", value_type)], array_like=True)
        self._expected = expected

    def read(self, value: object, where: str) -> T:
        """Return the value as the rule's type. `where` names its place in the file."""
        try:
            checked: T = msgspec.convert([value], self._struct).value
        except (msgspec.ValidationError, UnicodeEncodeError) as error:  # The second is for a lone surrogate.
            raise FileError(f"{where} must be {self._expected}, not {quoted(value)}.") from error
        return checked


def number(low: float, high: float) -> Rule[float]:
    return Rule(Annotated[float, msgspec.Meta(ge=low, le=high)], f"a number from {low:,} to the limit of {high:,}")


def whole_number(high: int) -> Rule[float]:
    """The result is a float, because some programs write 3 as 3.0."""
    limits = msgspec.Meta(ge=0, le=high, multiple_of=1)
    return Rule(Annotated[float, limits], f"a whole number from 0 to the limit of {high:,}")


OBJECT = Rule[dict[str, Any]](dict, "an object in braces")
TEXT = Rule[str](str, "text")
TEXTS = Rule[tuple[str, ...]](tuple[str, ...], "a list of texts")
