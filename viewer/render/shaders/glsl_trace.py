"""Turns a numpy function into GLSL, by calling it with symbols that write down what is done to them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

_FORMS = {
    np.add: "{} + {}", np.subtract: "{} - {}", np.multiply: "{} * {}", np.true_divide: "{} / {}", np.negative: "-{}",
    np.minimum: "min({}, {})", np.maximum: "max({}, {})", np.absolute: "abs({})", np.floor: "floor({})",
    np.sin: "sin({})", np.exp: "exp({})", np.sqrt: "sqrt({})",
    np.less: "float({} < {})", np.less_equal: "float({} <= {})", np.greater: "float({} > {})",
    np.greater_equal: "float({} >= {})", np.equal: "float({} == {})", np.not_equal: "float({} != {})",
}  # fmt: skip


class Trace:
    """It collects the statements of one function's body."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def symbols(self, vector: str, size: int = 4) -> list["Symbol"]:
        return [Symbol(self, f"{vector}.{axis}") for axis in "xyzw"[:size]]

    def declare(self, kind: str, expression: str) -> str:
        self.lines.append(f"{kind} t{len(self.lines)} = {expression};")
        return f"t{len(self.lines) - 1}"

    def lookup(self, sampler: str) -> Callable[..., list["Symbol"]]:
        """Return a function from three coordinates to the four channels of a texture."""
        return lambda *place: self.symbols(self.declare("vec4", f"texture({sampler}, {vector_of(*place)})"))


class Symbol(NDArrayOperatorsMixin):
    """A symbol is a float in a shader. A comparison gives 0 or 1."""

    def __init__(self, trace: Trace, name: str) -> None:
        self._trace, self.name = trace, name

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> "Symbol":
        return Symbol(self._trace, self._trace.declare("float", _FORMS[ufunc].format(*map(text_of, inputs))))

    def __bool__(self) -> bool:
        raise TypeError("A function that becomes a shader cannot branch on a value.")


def text_of(value: Any) -> str:
    return value.name if isinstance(value, Symbol) else f"({float(value)!r})"


def vector_of(*values: Any) -> str:
    return f"vec{len(values)}({', '.join(map(text_of, values))})"
