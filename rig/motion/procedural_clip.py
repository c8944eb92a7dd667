"""A generated clip, which gives the rig's values at any time and along any path."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, points_of
from beastwright.rig.motion import terrain_adaptation
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.travel_path import STRAIGHT, TravelPath


@dataclass(frozen=True, eq=False)
class ProceduralClip:
    curves: ControlCurves
    """The curves are in place and on level ground, but for the root. Its z is how far along the path it has gone,
    and its y and its yaw are added to those of the path."""
    title: str
    """The title names the motion, such as `trot`."""
    speed: float = 0.0
    footfalls: Footfalls | None = None
    aloft: bool = False
    altitude: float = 0.0
    """The root of a flier or a swimmer travels this far above the floor."""

    @property
    def seconds(self) -> float:
        return self.curves.seconds

    @property
    def frames(self) -> int:
        return round(self.seconds * FRAME_RATE)

    def at(self, times: Floats, travel_path: TravelPath = STRAIGHT) -> Floats:
        """Return values (n, controls, 3) in which the root carries all of the travel. A loop repeats for ever."""
        metrics, index = self.curves.metrics, self.curves.rig.index
        values = self.curves.at(times / self.seconds)
        travel_path = replace(travel_path, heading=metrics.heading)
        distances = values[:, index["root"], 2] + self.speed * times
        places, yaws = travel_path.at(distances)
        facing = yaws + values[:, index["root_turn"], 1]
        values[:, index["root"]] = points_of(places, values[:, index["root"], 1].clip(0) + self.altitude)
        values[:, index["root_turn"], 1] = facing
        if self.footfalls:
            self.footfalls.write(values, self.footfalls.steps(times / self.seconds, travel_path))
        if metrics.follows_path:
            terrain_adaptation.follow_path(metrics, values, travel_path, distances)
        elif travel_path.curvature and self.speed:
            terrain_adaptation.lean_into_curve(metrics, values, travel_path.curvature, self.speed)
        if travel_path.ground and self.aloft:
            values[:, index["body"], 1] += travel_path.ground.height
        elif travel_path.ground:
            terrain_adaptation.stand_on(metrics, values, travel_path.ground, places, facing)
        metrics.brace(values)
        return values

    @cached_property
    def first_pose(self) -> Floats:
        """These are the values (controls, 3) in place at the start. The clip must be finished."""
        return np.asarray(self.in_place(np.zeros(1))[0])

    def in_place(self, times: Floats) -> Floats:
        values = self.at(times)
        values[:, [self.curves.rig.index["root"], self.curves.rig.index["root_turn"]]] = 0
        return values


ClipMaker = Callable[..., ProceduralClip]
"""It takes the `BodyMetrics`, and then any loop but the idle that its clip leaves or enters."""
