"""The options of a simulation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from beastwright.core.animation import FRAME_RATE, MAX_FRAMES
from beastwright.core.errors import BeastwrightError, check_range, quoted
from beastwright.core.vectors import Floats
from beastwright.rig.chain_roles import ROLES

BEHAVIOURS = {
    "ragdoll": "Goes limp and falls.",
    "stand": "Keeps its balance, and falls if it cannot.",
    "shove": "Is pushed, and recovers or falls.",
    "track": "Follows a clip with its motors.",
    "follow_through": "Plays a clip, with its loose parts swinging.",
}
CONTROLLERS = ("pd", "pid", "fuzzy")
SCENERY = ("block", "wall", "stairs")
PARTS = tuple(dict.fromkeys(["body", *(names.part for names in ROLES.values() if names.part)]))
USUAL_BLENDS = {
    "track": {part: float(part != "legs") for part in PARTS},
    "follow_through": {
        part: float(part in ("ears", "tail", "wings", "fins", "tentacles", "appendages")) for part in PARTS
    },
}
LIMITS = {
    "seconds": (0.1, MAX_FRAMES // FRAME_RATE),
    "strength": (0.05, 4),
    "damping": (0.1, 4),
    "root_spring": (0, 1),
    "push": (0, 4),
    "toward": (-7, 7),
    "drop": (0, 100),
}
_MOST_OBSTACLES, _LARGEST_OBSTACLE = 100, 1000


@dataclass(frozen=True, kw_only=True)
class PhysicsOptions:
    seconds: float = 4.0
    strength: float = 1.0
    damping: float = 1.0
    controller: str = "pd"
    root_spring: float = 0.0
    """This limits the assist force on the root, as a fraction of the creature's weight."""
    push: float = 1.2
    """The push is a fraction of what would tip the creature over if it were rigid."""
    toward: float = -math.pi / 2
    """The push's heading: 0 is forward, and a quarter turn is the creature's left."""
    clip: str | None = None
    blends: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Each part has a blend from 0, which is the clip, to 1, which is physics."""
    loop: bool = False
    """Bake one cycle of a looping clip."""
    drop: float = 0.0
    obstacles: Sequence[str | Sequence[float]] = field(default=(), hash=False)
    """An obstacle is a name from `SCENERY`, or a box's centre and size."""

    def __post_init__(self) -> None:
        for name, limits in LIMITS.items():
            check_range(name.replace("_", " "), getattr(self, name), *limits)
        _check_choice("controller", self.controller, CONTROLLERS)
        for part, fraction in self.blends.items():
            _check_choice("part", part, PARTS)
            check_range(f"blend of {part}", fraction, 0, 1)
        check_range("number of obstacles", len(self.obstacles), 0, _MOST_OBSTACLES)
        for obstacle in self.obstacles:
            if isinstance(obstacle, str):
                _check_choice("obstacle", obstacle, SCENERY)
            elif len(obstacle) != 6 or min(obstacle[3:]) <= 0 or not all(abs(n) <= _LARGEST_OBSTACLE for n in obstacle):
                raise BeastwrightError("A box is X,Y,Z,WIDTH,HEIGHT,DEPTH, in metres up to 1,000. Give it a size.")


class Pull(NamedTuple):
    joint: int
    point: Floats
    """This is a point of the skin, in the bind pose."""
    goal: Floats


def _check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise BeastwrightError(f"There is no {what} {quoted(value)}. Use one of {', '.join(choices)}.")
