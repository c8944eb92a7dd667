"""How stiff and how damped each link's motors are, from what they have to move."""

from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, dot, length
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.physics.articulation import Articulation
from beastwright.rig.physics.colliders import Colliders

_BEARING = 6  # a spine's stiffness, and that of all the legs together, in weights times heights
_BEARING_LAG = 0.3  # damping over stiffness, in the time that the body takes to topple by a radian
_PITCH, _DAMPING_RATIO = 3.0, 0.5  # of a free chain; its frequency is against that of a pendulum as long
_LIMP_STIFFNESS, _LIMP_DAMPING = 0.25, 0.16  # against the most that gravity asks of the joint
_LIMP_BEARING = 0.012


class MotorGains(NamedTuple):
    """Each array has an entry for every link. The pelvis's inertia is that of the whole creature."""

    inertia: Floats
    stiffness: Floats
    damping: Floats
    limp_stiffness: Floats
    limp_damping: Floats
    weight: Floats
    """This is the torque needed to hold all that the link carries out level."""


def build_motor_gains(
    articulation: Articulation, shapes: Colliders, origins: Floats, metrics: BodyMetrics, height: float
) -> MotorGains:
    links = shapes.capsules[: len(origins)]
    masses, centres = np.array([c.mass for c in links]), np.array([(c.start + c.end) / 2 for c in links])
    spans, radii = length(np.array([c.end - c.start for c in links])), np.array([c.radius for c in links])
    carries = np.eye(len(links))
    for link in range(len(links) - 1, 0, -1):
        carries[articulation.parents[link]] += carries[link]
    arms = centres - origins[:, None]
    inertia = (carries * (dot(arms, arms) + spans**2 / 12 + 0.4 * radii**2)) @ masses
    weight = GRAVITY * np.sqrt(inertia * (carries @ masses))
    chains = np.array(articulation.chains)
    together = chains[:, None] == chains
    counts, pace = together.sum(axis=1), np.sqrt(GRAVITY / np.maximum(together @ spans, 0.4 * height))
    stiffness = inertia * (_PITCH * pace) ** 2 * (1 + counts) / 2
    damping, bearing = stiffness * 2 * _DAMPING_RATIO / (_PITCH * pace), np.zeros(len(links))
    if legs := metrics.legs:
        load = masses.sum() * GRAVITY * max(height, float(legs.lengths.mean()))
        carrying = (articulation.parts == "body") | np.isin(chains, list(metrics.bearing))
        bearing = load * np.where(carrying, 1, (articulation.parts == "legs") / len(legs.names))
    braced, toppling = _BEARING * bearing * (1 + counts) / 3, np.sqrt(height / GRAVITY)
    return MotorGains(
        inertia,
        np.maximum(stiffness, braced),
        np.where(braced > stiffness, braced * _BEARING_LAG * toppling, damping),
        _LIMP_STIFFNESS * weight,
        _LIMP_DAMPING * weight / pace * np.sqrt(counts) + _LIMP_BEARING * bearing * toppling,
        np.maximum(weight, bearing / 2),
    )
