"""The usual settings of a roll and of breeding, which the window needs before it does either."""

from typing import NamedTuple

MAX_COUNT = 100_000
DEFAULT_COUNT = 25
DEFAULT_MUTATION = 10.0
DEFAULT_WILDNESS = 0.3


class MutationStrength(NamedTuple):
    reach: float
    rate: float
    structural_rate: float
    """This is a further factor on the rate for counts and styles."""


STEPS = {
    "subtle": MutationStrength(0.35, 1, 0.1),
    "bold": MutationStrength(1, 1, 1),
    "wild": MutationStrength(1.6, 2, 1.5),
}
