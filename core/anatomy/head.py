"""The head: skull, muzzle, brows, cheeks and a separate jaw."""

import math
from dataclasses import dataclass, replace

import numpy as np

from beastwright.core.anatomy.body import Chain, Mass, Material, Role, Tube, middle_tube
from beastwright.core.anatomy.face import Skull, eyes, grow_ear, horns, nose
from beastwright.core.anatomy.shaping import clear_of_floor, lerp, section, spike
from beastwright.core.anatomy.solids import Solids
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, Floats, heading, length, sample, unit

_SKULL_RADIUS = 0.66  # against the torso's girth
_GAPE = 0.38
_TOOTHLESS = 0.15


@dataclass(frozen=True, eq=False)
class _Muzzle:
    """Its root and tip (2, 3), and the radii there (2, 2)."""

    points: Floats
    radii: Floats

    def at(self, share: float) -> tuple[Floats, Floats]:
        ends = np.array([0.0, 1.0])
        return sample(share, ends, self.points), sample(share, ends, self.radii)


def skull_section(head: Part, girth: float) -> Floats:
    return section(head) * (girth * _SKULL_RADIUS * head["size"])


def grow_head(head: Part, neck: Chain, girth: float) -> list[Chain]:
    return clear_of_floor(lambda lift: _head(head, neck, girth, head["pitch"] + 1.3 * lift))


def _head(head: Part, neck: Chain, girth: float, pitch: float) -> list[Chain]:
    radius = girth * _SKULL_RADIUS * head["size"]
    width, breadth = skull_section(head, girth).tolist()
    forward, up = heading(pitch), heading(pitch + math.pi / 2)
    nape = neck.joints[-1]
    centre = nape + forward * 0.5 * radius + up * 0.22 * breadth
    skull = Skull(centre, forward, up, width, radius * head["length"], breadth)
    muzzle = _muzzle(head.one("muzzle"), skull)
    flesh = middle_tube(
        np.vstack([centre, skull.at(0, 0, 0.6), muzzle.points]),
        np.vstack([[width, breadth * 0.95], [width * 0.84, breadth * 0.8], muzzle.radii]),
        underside=-up + 0.25 * forward,
        extremity=np.array([0, 0.1, 0.45, 0.85]),
    )
    cheek = Mass(
        skull.at(0.56, -0.36, 0.15),
        unit(forward - 0.4 * LEFT + 0.15 * up),
        np.array([0.85 * skull.length, 0.42 * radius, 0.55 * breadth]) * lerp(0.65, 1.25, head["cheeks"]),
        0.25 * radius,
    )
    bare = Solids.of(flesh, cheek.pair())
    brows, eye_parts = eyes(head, skull, bare)
    jaw = _jaw(head.one("jaw"), skull, muzzle)
    ornaments = (
        *eye_parts,
        *nose(head.one("muzzle"), skull, bare, *muzzle.at(1)),
        *_upper_teeth(head.one("jaw")["fangs"], skull, muzzle, jaw),
        *(tube for horn in head.many("horn") for tube in horns(horn, skull, bare, muzzle.points[1])),
    )
    chain = Chain(
        "head",
        Role.HEAD,
        "neck",
        len(neck.bones) - 1,
        ("head",),
        np.vstack([nape, muzzle.points[1]]),
        flesh,
        blend=0.35 * radius,
        masses=(*cheek.pair(), *brows),
        ornaments=ornaments,
    )
    return [chain, jaw, *(grow_ear(ear, skull, bare) for ear in head.many("ear"))]


def _muzzle(muzzle: Part, skull: Skull) -> _Muzzle:
    span = 1.3 * skull.radius * muzzle["length"]
    root_radii = section(muzzle) * (0.52 * skull.width, 0.43 * skull.breadth)
    root = skull.at(0, -0.3, 0.95 + 0.35 * min(muzzle["length"], 1))
    tip = root + (skull.forward - 0.1 * skull.up) * span
    narrowing = lerp(1.0, 0.12, muzzle["point"])
    tip_radii = np.maximum(root_radii * narrowing, root_radii - 0.6 * span)
    return _Muzzle(np.vstack([root, tip]), np.vstack([root_radii, tip_radii]))


def _jaw(jaw: Part, skull: Skull, muzzle: _Muzzle) -> Chain:
    """Shaped shut against the muzzle, then swung open."""
    hinge = skull.at(0, -0.54, 0.15)
    depth = jaw["breadth"]
    radii = np.vstack([[0.6 * skull.width, 0.38 * skull.breadth * depth], muzzle.radii * (0.84, 0.58 * depth)])
    radii[:, 0] *= jaw["width"]
    drops = np.array([0.35, 0.62]) * muzzle.radii[:, 1] + 0.55 * radii[1:, 1]
    offsets = muzzle.points - skull.up * drops[:, None] - hinge
    offsets[1] -= skull.forward * 0.15 * muzzle.radii[1].min()
    shut = np.vstack([np.zeros(3), offsets * jaw["length"]])
    cos, sin = math.cos(_GAPE), math.sin(_GAPE)
    swing = np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    points, up, forward = hinge + shut @ swing, skull.up @ swing, skull.forward @ swing
    flesh = middle_tube(points, radii, underside=np.array(-up + 0.3 * forward), extremity=np.array([0, 0.45, 0.85]))
    tongue_points = np.vstack([points[0], points[1], (points[1] + 2 * points[2]) / 3])
    tongue = Tube(tongue_points + up * radii[:, 1:] * 0.72, radii * (0.6, 0.45), LEFT, Material.TONGUE)
    chain = Chain("jaw", Role.JAW, "head", 0, ("jaw",), points[[0, -1]], flesh, blend=0.12 * skull.radius, gape=_GAPE)
    return replace(chain, ornaments=(tongue,))


def _upper_teeth(fangs: float, skull: Skull, muzzle: _Muzzle, jaw: Chain) -> list[Tube]:
    """A fang and smaller teeth along each lip, short enough to miss the open jaw."""
    if fangs < _TOOTHLESS:
        return []
    teeth: list[Tube] = []
    span = float(length(muzzle.points[1] - muzzle.points[0]))
    for index in range(min(1 + int(2.6 * span / skull.radius), 5)):
        centre, (width, breadth) = muzzle.at(1 - (0.12 + 0.36 * index) * skull.radius / span)
        root = centre + LEFT * 0.66 * width - skull.up * 0.2 * breadth
        room = 0.62 * _GAPE * float(length(root - jaw.joints[0]))
        size = 0.55 * breadth + min(skull.radius * lerp(0.08, 0.7, fangs), room) * (0.55 if index else 1)
        thickness = min(0.19 * size, 0.3 * width, 0.4 * breadth)
        toward = unit(0.14 * LEFT - skull.up)
        tooth = spike(root, toward, -skull.forward, LEFT, size, np.full(2, thickness), 0.4, Material.TOOTH)
        teeth += tooth.pair()
    return teeth
