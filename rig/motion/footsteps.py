"""The prints that feet step between, in steady travel and in a clip that starts or ends at rest."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, Places, smoothstep
from beastwright.rig.motion.gaits import Stride
from beastwright.rig.motion.travel_path import TravelPath

_SLOW_DUTY = 0.68
_LEAST_VIGOUR = 0.5  # Even the shortest step lifts its foot clear.


class Steps(NamedTuple):
    """The step that each foot is in at each moment. Arrays are (n, feet), and places and yaws are in root space."""

    laps: Floats
    """This counts the foot's landings."""
    phases: Floats
    """A step runs from 0 to 1, from one landing to the next."""
    duty: Floats
    last: Places
    coming: Places
    last_yaw: Floats
    coming_yaw: Floats
    vigour: Floats
    """This is 1 in a full step, less in a short one, and 0 for a foot that stays where it is."""
    pace: Floats
    """This is the fraction (n, 1) of full speed."""

    @property
    def swung(self) -> Floats:
        """Return how far through its swing each foot is. That is 0 while it is planted."""
        swung: Floats = np.maximum(self.phases - self.duty, 0) / (1 - self.duty)
        return swung

    @property
    def aloft(self) -> Floats:
        """Return weights that rise to 1 in the middle of a full swing, and are 0 on and near the floor."""
        aloft: Floats = self.vigour * self.pace * smoothstep(0.06, 0.4, np.minimum(self.swung, 1 - self.swung))
        return aloft

    @property
    def planted(self) -> Floats:
        """Return 1 for the feet that are down, or within a moment of it."""
        planted: Floats = 1.0 * (((self.phases + 0.03) % 1 < self.duty + 0.06) | (self.vigour == 0))
        return planted


class RootMotion(NamedTuple):
    """How the root moves in a clip that is no loop. The functions take times that are counted in strides."""

    at: Callable[[Floats], tuple[Places, Floats]]
    pace: Callable[[Floats], Floats]
    starts_at_rest: bool
    ends_at_rest: bool


def steady_steps(stride: Stride, middles: Places, strides: Floats, path: TravelPath, bends: bool = False) -> Steps:
    """Each foot is at its one of `middles` in mid-stance. A body that `bends` lays those along the path."""
    laps, phases = np.divmod(np.subtract.outer(strides, stride.phases), 1)
    midstances, along = strides[:, None] - phases + stride.duty / 2, middles.real * bends
    root, yaw = path.at(strides[:, None] * stride.length)
    places, yaws = path.at(np.add.outer((0, 1), midstances) * stride.length + along)
    last, coming = (places + (middles - along) * np.exp(1j * yaws) - root) * np.exp(-1j * yaw)
    ones = np.ones_like(phases)
    return Steps(laps, phases, stride.duty * ones, last, coming, yaws[0] - yaw, yaws[1] - yaw, ones, ones[:, :1])


def unsteady_steps(stride: Stride, homes: Places, middles: Places, strides: Floats, motion: RootMotion) -> Steps:
    """The feet keep the stride's rhythm, and stay down for longer the slower the root goes.

    At rest they are at `homes`.
    """
    first, final = float(strides[0]), float(strides[-1])
    midstances = np.add.outer(np.arange(math.floor(first) - 2, math.ceil(final) + 2), stride.phases + stride.duty / 2)
    paces = motion.pace(midstances)
    duties = np.clip(stride.duty / (paces + 1e-9), stride.duty, max(stride.duty, _SLOW_DUTY))
    landings, liftings = both = midstances + np.multiply.outer((-0.5, 0.5), duties)
    places, yaws = (each.mean(axis=0) for each in motion.at(both))
    prints = places + (homes + (middles - homes) * paces) * np.exp(1j * yaws)
    roots, root_yaws = motion.at(strides[:, None])
    before = np.vstack([landings[:1], liftings[:-1]]) < first
    after = np.vstack([landings[1:], liftings[-1:]]) > final
    for end, resting in ((0, before & motion.starts_at_rest), (-1, after & motion.ends_at_rest)):
        prints = np.where(resting, roots[end] + homes * np.exp(1j * root_yaws[end]), prints)
        yaws = np.where(resting, root_yaws[end], yaws)

    laps, feet = (landings <= strides[:, None, None]).sum(axis=1) - 1, np.arange(len(homes))
    lasting = landings[laps + 1, feet] - landings[laps, feet]
    last, coming = ((prints[lap, feet] - roots) * np.exp(-1j * root_yaws) for lap in (laps, laps + 1))
    last_yaw, coming_yaw = (yaws[lap, feet] - root_yaws for lap in (laps, laps + 1))
    moved = np.abs(coming - last) / stride.length + np.abs(coming_yaw - last_yaw)
    return Steps(
        laps.astype(float),
        (strides[:, None] - landings[laps, feet]) / lasting,
        duties[laps, feet] / lasting,
        last,
        coming,
        last_yaw,
        coming_yaw,
        np.sqrt(moved).clip(_LEAST_VIGOUR, 1) * (moved > 1e-9),
        motion.pace(strides[:, None]),
    )
