"""What a player asks of a creature, by keys or by a place to go to."""

import cmath
import math
from dataclasses import dataclass, replace

from beastwright.rig.play.courses import PivotCourse
from beastwright.rig.play.gait_blend import BACKING, FULL_PACE, STANDING, TROTTING, WALKING

_ARRIVED = 0.15  # against the creature's size
_BRAKING_SECONDS = 0.3
_FULL_LOCK = 0.6  # It turns as hard as it can while the destination is this many radians to one side.
_PACE_PER_SIZE = 1.3  # Its pace grows with the distance that is left.


@dataclass(frozen=True)
class Steering:
    throttle: float = 0.0
    """It is 1 to go forward and -1 to back up."""
    turn: float = 0.0
    """It is 1 to the left and -1 to the right."""
    run: bool = False
    sneak: bool = False

    @property
    def pace(self) -> float:
        if self.throttle <= 0:
            return max(self.throttle, BACKING)
        return min(self.throttle, WALKING) if self.sneak else FULL_PACE if self.run else self.throttle


def toward(destination: complex, asked: Steering, course: PivotCourse, size: float, speed: float) -> Steering | None:
    """Return the steering that leads to a place, or None on arrival. It trots while the place is far off."""
    lead, heading = course.lead()
    ahead = (destination - lead) * cmath.exp(-1j * heading)
    distance, bearing = cmath.polar(ahead)
    if distance < _ARRIVED * size + _BRAKING_SECONDS * speed:
        return None
    turn, radius = min(max(bearing / _FULL_LOCK, -1), 1), course.tightest_radius
    if abs(ahead - 1j * math.copysign(radius, bearing)) < radius - _ARRIVED * size:  # It would circle the place.
        turn = 0.0
    facing = max(math.cos(bearing), STANDING) if course.turns_on_the_spot else 1.0
    pace = min(max(_PACE_PER_SIZE * distance / size, WALKING), TROTTING) * facing
    return replace(asked, throttle=pace, turn=turn, run=asked.run and pace > WALKING)
