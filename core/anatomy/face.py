"""What grows on the skull: eyes, nose, ears and horns, each anchored to the actual surface."""

import math
from dataclasses import dataclass, replace

import numpy as np

from beastwright.core.anatomy.body import Chain, Mass, Material, Role, Tube
from beastwright.core.anatomy.shaping import lerp, section, spike
from beastwright.core.anatomy.solids import Solids
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, Floats, cross, square_to, unit

# Rings of the eyeball, by their angle from the line of sight.
_EYE_RINGS = np.array([2.5, 1.4, 1.15, 0.92, 0.5, 0.42])
_EYE_MATERIALS = (Material.COAT,) * 2 + (Material.DARK,) + (Material.IRIS,) * 2 + (Material.DARK,)
_BARE_NOSTRILS = 0.3


@dataclass(frozen=True, eq=False)
class Skull:
    """The frame and radii that a head's features are placed by."""

    centre: Floats
    forward: Floats
    up: Floats
    width: float
    length: float
    breadth: float

    @property
    def radius(self) -> float:
        return math.cbrt(self.width * self.length * self.breadth)

    def at(self, out: float, up: float, forward: float) -> Floats:
        """A point, in shares of the three radii."""
        offset: Floats = LEFT * out * self.width + self.up * up * self.breadth + self.forward * forward * self.length
        return self.centre + offset


def eyes(head: Part, skull: Skull, solids: Solids) -> tuple[tuple[Mass, ...], tuple[Tube, ...]]:
    """The brows, and the eyeballs with their lids."""
    eye = head.one("eye")
    radius, splay = 0.2 * skull.radius * eye["size"], eye["splay"]
    level = LEFT * math.sin(splay) + skull.forward * math.cos(splay)
    outward = unit(level + 0.42 * skull.up)
    centre = _anchor(solids, skull.at(0.08, 0, 0.6), outward) - outward * 0.38 * radius
    gaze = unit(level + 0.2 * skull.forward + 0.05 * skull.up)
    temple = unit(cross(skull.up, level))
    ball = Tube(
        centre + gaze * radius * np.cos(_EYE_RINGS)[:, None],
        radius * np.sin(_EYE_RINGS)[:, None] * np.ones(2),
        temple,
        _EYE_MATERIALS,
        caps=0.2,
        prominent=True,
    )
    crown = unit(skull.up - temple * 0.45 * eye["lid"] - 0.15 * level)
    rings = np.linspace(math.acos(lerp(0.72, 0.18, eye["lid"])), 0.35, 3)
    lid = Tube(
        centre + crown * 1.14 * radius * np.cos(rings)[:, None],
        1.14 * radius * np.sin(rings)[:, None] * np.ones(2),
        temple,
        caps=0.15,
        prominent=True,
    )
    heavy = lerp(0.55, 1.25, head["brow"]) * skull.radius
    brow = Mass(
        centre + skull.up * (0.55 * radius + 0.1 * heavy) - level * 0.1 * skull.radius,
        unit(temple + skull.up * 0.45 * eye["lid"]),
        np.array([0.42, 0.26, 0.19]) * heavy,
        0.16 * skull.radius,
    )
    return brow.pair(), (*ball.pair(), *lid.pair())


def nose(muzzle: Part, skull: Skull, solids: Solids, tip: Floats, radii: Floats) -> tuple[Tube, ...]:
    """One dark nose, or a pair of nostrils."""
    size = float(radii.min())
    if muzzle["nose"] < _BARE_NOSTRILS:
        outward = unit(0.55 * LEFT + 0.7 * skull.up + 0.75 * skull.forward)
        radius = min(size, 0.4 * skull.radius) * lerp(0.14, 0.26, muzzle["nose"] / _BARE_NOSTRILS)
        centre = _anchor(solids, tip, outward) - outward * 0.5 * radius
        points = centre + square_to(skull.forward, outward) * radius * np.array([[-0.5], [0.5]])
        return Tube(points, np.full((2, 2), radius), LEFT, Material.DARK).pair()
    outward = unit(skull.forward + 0.55 * skull.up)
    radius = size * lerp(0.3, 0.7, muzzle["nose"])
    centre = _anchor(solids, tip, outward) - outward * 0.4 * radius
    points = centre + skull.forward * radius * np.array([[-0.45], [0.05]])
    return (Tube(points, radius * np.array([[1.2, 0.85], [1.1, 0.8]]), LEFT, Material.DARK, prominent=True),)


def grow_ear(ear: Part, skull: Skull, solids: Solids) -> Chain:
    splay, point = ear["splay"], ear["point"]
    seat = lerp(0.5, 1.3, min(splay / 1.5, 1))
    outward = LEFT * math.sin(seat) + skull.up * math.cos(seat)
    width = 0.4 * skull.radius * ear["width"]
    root = _anchor(solids, skull.at(0, 0, -0.12), outward) - outward * 0.22 * skull.radius
    toward = unit(LEFT * math.sin(splay) + skull.up * math.cos(splay) - 0.16 * skull.forward)
    opening = square_to(skull.forward + 0.55 * LEFT, toward)
    shares = np.array([0, 0.22, 0.45, 0.68, 0.87, 1])[:, None]
    rounded, pointed = np.array([0.6, 0.85, 1, 0.95, 0.7, 0.3]), np.array([0.85, 1, 0.9, 0.6, 0.28, 0.06])
    outline = rounded + (pointed - rounded) * point
    thickness = np.array([0.6, 0.34, 0.26, 0.2, 0.14, 0.07]) * ear["breadth"] * min(width, 0.4 * skull.radius)
    points = root + toward * shares * skull.radius * (0.25 + 1.15 * ear["length"])
    radii = np.column_stack([outline * width, thickness])
    flesh = Tube(points, radii, cross(opening, toward), underside=0.8 * opening, extremity=0.95 * shares[:, 0], cup=0.6)
    return Chain("ear_L", Role.EAR, "head", 0, ("ear",), points[[0, -1]], replace(flesh, prominent=True))


def horns(horn: Part, skull: Skull, solids: Solids, muzzle_tip: Floats) -> tuple[Tube, ...]:
    place, sweep, splay, curl = horn["place"], horn["sweep"], horn["splay"], horn["curl"]
    seat = 0.15 + 0.45 * splay + 0.2 * (1 - place)
    outward = LEFT * math.sin(seat) + skull.up * math.cos(seat)
    radii = section(horn) * skull.radius * lerp(0.27, 0.15, place)
    inside = skull.centre + (muzzle_tip - skull.centre) * place
    root = _anchor(solids, inside, outward) - outward * 0.8 * radii.min()
    rising = skull.up * math.cos(sweep) - skull.forward * math.sin(sweep)
    toward = rising * math.cos(splay) + LEFT * math.sin(splay)
    bend = -skull.forward * math.cos(sweep) - skull.up * math.sin(sweep)
    size = skull.radius * horn["length"] * lerp(2.3, 1.3, place) * (1 + 0.25 * abs(curl))
    count = 6 + int(abs(curl) * 1.6)
    tube = spike(root, toward, bend, cross(toward, bend), size, radii, curl, points=count)
    drift = LEFT * np.linspace(0, 1, count)[:, None] ** 2 * size * 0.065 * abs(curl)  # a coil misses its own root
    return replace(tube, points=tube.points + drift, prominent=True).pair()


def _anchor(solids: Solids, inside: Floats, outward: Floats) -> Floats:
    point: Floats = solids.surface(inside[None], outward[None])[0]
    return point
