"""Fuzzy logic: sets, hedges, rules in plain words, and defuzzification. It works on whole arrays at once."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.vectors import Floats

Corners = Sequence[float]
"""A triangle has three corners and a trapezium four. With two equal at one end, it stays at 1 beyond that end."""
_HEDGES: dict[str, Callable[[Floats], Floats]] = {
    "not": lambda degree: 1 - degree,
    "somewhat": np.sqrt,
    "very": np.square,
    "extremely": lambda degree: degree**3,
}
_SAMPLES = 41  # An output's centroid is found from this many samples.


class _Condition(NamedTuple):
    variable: str
    hedges: tuple[str, ...]
    name: str


class Fuzzy:
    def __init__(
        self,
        sets: Mapping[str, Mapping[str, Corners]],
        rules: str,
        defuzzify: Literal["centroid", "peaks"] = "centroid",
    ) -> None:
        """`sets` are by variable and then by name. A rule is a line: `if gap is very small and ... then pace is low`.

        `and` binds more tightly than `or`. With `peaks`, an output is the weighted mean of its sets' peaks.
        """
        if defuzzify not in ("centroid", "peaks"):
            raise BeastwrightError(f"There is no way to defuzzify called {quoted(defuzzify)}. Use centroid or peaks.")
        self._sets = {variable: {n: _outline(n, c) for n, c in named.items()} for variable, named in sets.items()}
        lines = filter(None, (line.partition("#")[0].strip() for line in rules.splitlines()))
        self._rules = [self._parsed(line) for line in lines]
        self._tests = {claim for ways, _ in self._rules for way in ways for claim in way}
        self._by_peaks = defuzzify == "peaks"
        self._outputs: dict[str, tuple[Floats, dict[_Condition, Floats]]] = {}
        for _, claim in self._rules:
            corners = np.concatenate([places for places, _ in self._sets[claim.variable].values()])
            grid = np.linspace(corners.min(), corners.max(), _SAMPLES)
            self._outputs.setdefault(claim.variable, (grid, {}))[1][claim] = self._degree(claim, grid)

    def __call__(self, **inputs: Floats | float) -> dict[str, Floats]:
        """Return each output by name. It is 0 where no rule applies."""
        if missing := {claim.variable for claim in self._tests} - inputs.keys():
            raise BeastwrightError(f"The rules need a value for {' and '.join(sorted(missing))}.")
        values = dict(zip(inputs, np.broadcast_arrays(*inputs.values()), strict=True))
        degrees = {claim: self._degree(claim, values[claim.variable]) for claim in self._tests}
        fired: dict[_Condition, Floats] = {}
        for ways, conclusion in self._rules:
            strength = reduce(np.maximum, (reduce(np.minimum, map(degrees.__getitem__, way)) for way in ways))
            fired[conclusion] = np.maximum(fired.get(conclusion, 0.0), strength)
        return {variable: self._crisp(variable, fired) for variable in self._outputs}

    def _crisp(self, variable: str, fired: Mapping[_Condition, Floats]) -> Floats:
        places, shapes = self._outputs[variable]
        if self._by_peaks:
            weights = np.stack([fired[claim] for claim in shapes], axis=-1)
            places = np.array([places[shape > shape.max() - 1e-9].mean() for shape in shapes.values()])
        else:
            weights = reduce(np.maximum, (np.minimum.outer(fired[claim], shape) for claim, shape in shapes.items()))
        crisp: Floats = weights @ places / (weights.sum(axis=-1) + 1e-12)
        return crisp

    def _degree(self, claim: _Condition, values: Floats) -> Floats:
        degree: Floats = np.interp(values, *self._sets[claim.variable][claim.name])
        for hedge in reversed(claim.hedges):
            degree = _HEDGES[hedge](degree)
        return degree

    def _parsed(self, rule: str) -> tuple[list[list[_Condition]], _Condition]:
        def claim(text: str) -> _Condition:
            if not (parts := re.fullmatch(r"(\w+) is ((?:\w+ )*)(\w+)", text)):
                raise BeastwrightError(f"In the rule {quoted(rule)}, write {quoted(text)} as VARIABLE is SET.")
            variable, hedges, name = parts[1], tuple(parts[2].split()), parts[3]
            words = [(variable, [*self._sets]), (name, [*self._sets.get(variable, {})])]
            for word, known in words + [(hedge, [*_HEDGES]) for hedge in hedges]:
                if word not in known:
                    raise BeastwrightError(f"In the rule {quoted(rule)}, {word} is unknown. Use {', '.join(known)}.")
            return _Condition(variable, hedges, name)

        if not (halves := re.fullmatch(r"if (.+) then (.+)", " ".join(rule.split()))):
            raise BeastwrightError(f"The rule {quoted(rule)} is not of the form: if ... then ...")
        return [list(map(claim, way.split(" and "))) for way in halves[1].split(" or ")], claim(halves[2])


def _outline(name: str, corners: Corners) -> tuple[Floats, Floats]:
    if len(corners) not in (3, 4) or list(corners) != sorted(corners) or not corners[0] < corners[-1]:
        raise BeastwrightError(f"The set {quoted(name)} needs three or four corners, from low to high.")
    ends = float(corners[0] == corners[1]), float(corners[-1] == corners[-2])
    return np.array(corners, float), np.array([ends[0], *[1.0] * (len(corners) - 2), ends[1]])
