"""Feedback controllers. Each takes errors, their rates of change and the step in seconds, and gives efforts."""

from collections.abc import Callable

import numpy as np

from beastwright.core.fuzzy_logic import Fuzzy
from beastwright.core.vectors import Floats

Controller = Callable[[Floats, Floats, float], Floats]
_Gain = Floats | float

_SIGNS = {"negative": (-1, -1, 0), "zero": (-1, 0, 1), "positive": (0, 1, 1)}
_EFFORTS = {
    "hard_back": (-1.5, -1, -0.5),
    "back": (-1, -0.5, 0),
    "slack": (-0.5, 0, 0.5),
    "on": (0, 0.5, 1),
    "hard_on": (0.5, 1, 1.5),
}
_RULES = """
if error is positive and rate is positive then effort is hard_on
if error is positive and rate is zero or error is zero and rate is positive then effort is on
if error is very zero and rate is very zero then effort is slack
if error is positive and rate is negative or error is negative and rate is positive then effort is slack
if error is negative and rate is zero or error is zero and rate is negative then effort is back
if error is negative and rate is negative then effort is hard_back
"""


class PID:
    def __init__(self, p: _Gain, i: _Gain, d: _Gain, most: _Gain = np.inf) -> None:
        """Both the effort and its integral term are limited to `most`."""
        self._p, self._i, self._d, self._most = p, i, d, most
        self._sum: Floats = np.zeros(())

    def __call__(self, error: Floats, rate: Floats, seconds: float) -> Floats:
        self._sum = np.minimum(np.maximum(self._sum + self._i * error * seconds, -self._most), self._most)
        effort: Floats = np.minimum(np.maximum(self._p * error + self._sum + self._d * rate, -self._most), self._most)
        return effort


class PD(PID):
    def __init__(self, p: _Gain, d: _Gain, most: _Gain = np.inf) -> None:
        super().__init__(p, 0.0, d, most)


class FuzzyControl:
    def __init__(self, error: _Gain, rate: _Gain, most: _Gain, rules: Fuzzy | None = None) -> None:
        """The rules see `error` and `rate` as fractions of these sizes, and give `effort` as a fraction of `most`."""
        self._sizes, self._most = (error, rate), most
        self._rules = rules or Fuzzy({"error": _SIGNS, "rate": _SIGNS, "effort": _EFFORTS}, _RULES)

    def __call__(self, error: Floats, rate: Floats, seconds: float) -> Floats:
        return self._most * self._rules(error=error / self._sizes[0], rate=rate / self._sizes[1])["effort"]


def joint_controller(name: str) -> Controller:
    """Return a controller for `Puppet.drive`. The engine adds damping to each."""
    if name == "fuzzy":
        return FuzzyControl(error=0.5, rate=60, most=0.7)
    return PID(1, 1.5, 0, most=2) if name == "pid" else PD(1, 0)
