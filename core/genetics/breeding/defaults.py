"""The usual settings of a roll and of breeding, which the window needs before it does either."""

MAX_COUNT = 100_000
DEFAULT_COUNT = 25
DEFAULT_MUTATION = 10.0
DEFAULT_WILDNESS = 0.3
