"""Stands legs on the floor: in pairs at the sides of a torso, singly on its midline, in a ring, or from any socket."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lerp, spread
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.geometry.transform import rotation, translation
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.balance import place_feet
from beastwright.core.anatomy.parts.leg import LEG_TYPE, LegSlot, style_of
from beastwright.core.anatomy.parts.leg_shapes import grow_leg, leg_bones, natural_foothold
from beastwright.core.anatomy.sockets import Candidate, ChainNames, Growth, Host, Instance, Socket
from beastwright.core.anatomy.symmetry import symmetry_of
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, unit

# To avoid intersections, a leg is thinned, straightened, and moved in or out.
_ADJUSTMENTS = ((0, 0.62), (0, 1), (-0.7, 1))
_ALONE = 10.0  # A leg that has no neighbour has this length of spine to itself.
_HIND_SLOT, _MIDDLE_SLOT = LegSlot(1, 2, 0.5, _ALONE, False), LegSlot(2, 3, 0.5, _ALONE, False)


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    trunk, rows = host.torso, sorted({each.rank: each.part for each in instances}.items())
    if host.load:
        stance = place_feet(sorted(host.creature.many("leg"), key=lambda leg: leg["place"]), trunk, host.load)
    else:
        places = spread(np.array([leg["place"] for _, leg in rows]), 0.2 / trunk.span)
        clearance = float(np.diff(places).min(initial=_ALONE)) * trunk.span
        count = len(rows)
        slots = [LegSlot(rank, max(count, 2), float(places[rank - 1]), clearance, False) for rank, _ in rows]
        slots = [replace(slot, fanning=min(4 / count, 1) if count > 1 else 0.0) for slot in slots]
        stance = [(slot, natural_foothold(leg, slot, trunk)) for slot, (_, leg) in zip(slots, rows, strict=True)]

    def grow(instance: Instance, slimming: float, straightening: float, out: float) -> Growth:
        leg, (slot, foothold) = instance.part, stance[instance.rank - 1]
        sizes = {name: leg[name] * (1 - slimming) for name in ("width", "breadth")}
        folds = {name: leg[name] * (1 - straightening) for name in ("crouch", "squat")}
        leg = leg.with_values(**sizes, **folds, sprawl=min(max(leg["sprawl"] + out, 0), 1))
        return Growth([_on_torso(replace(instance, part=leg), slot, trunk, foothold)])

    ordered = sorted(instances, key=lambda instance: instance.rank)
    return [(each, Candidate(partial(grow, each), _ADJUSTMENTS, 60 if len(rows) < 9 else 8)) for each in ordered]


def _on_torso(instance: Instance, slot: LegSlot, trunk: TorsoFrame, foothold: float) -> Chain:
    leg, symmetry, station = instance.part, symmetry_of(instance.part), trunk.station(slot.place)
    foothold += 0.5 * float(station.centre[1]) * math.sin(leg["lean"])
    if symmetry == "mirror":
        moved = leg["around"] != LEG_TYPE.by_name["around"].default
        chain = grow_leg(leg, instance.stem, replace(slot, around=instance.around) if moved else slot, trunk, foothold)
        return chain.moved(rotation(UP, leg["twist"], chain.joints[0])) if leg["twist"] else chain
    if symmetry == "single" and style_of(leg) != "arachnid":
        stout = leg.with_values(width=1.25 * leg["width"], breadth=1.1 * leg["breadth"], sprawl=0.0)
        return _flattened(grow_leg(stout, instance.stem, slot, trunk, foothold))
    around = instance.around if symmetry != "single" else (math.pi if slot.rank > 0 else 0.0)
    outward = np.array([math.sin(around), 0, -math.cos(around)])
    hip = station.centre + 0.6 * outward * min(station.width, station.depth)
    return replace(
        _standing_out(instance, leg, hip, outward, trunk.girth, trunk.realism), parent_segment=station.segment
    )


def _standing_out(instance: Instance, leg: Part, hip: Floats, outward: Floats, girth: float, realism: float) -> Chain:
    """Build a leg that lies in one upright plane, with its foot out along `outward`."""
    height = max(float(hip[1]), 0.1 * girth)
    trunk = TorsoFrame.straight(CrossSection(height * UP, 1e-3, 1e-3, 0.0, 0), 1e-3, girth, realism=realism)
    if style_of(leg) == "arachnid":
        chain = grow_leg(leg, instance.stem, _MIDDLE_SLOT, trunk, 0.0).moved(rotation(UP, -math.pi / 2))
    else:
        stride = height * lerp(0.3, 0.95, leg["sprawl"]) * (1 + 0.5 * math.sin(leg["lean"]))
        chain = _flattened(grow_leg(leg.with_values(sprawl=0.0), instance.stem, _HIND_SLOT, trunk, stride))
    heading = math.atan2(outward[0], outward[2]) + leg["twist"]
    return chain.moved(rotation(UP, heading).then(translation(hip * (1, 0, 1))))


def _flattened(leg: Chain) -> Chain:
    """Move a left leg into the plane x = 0."""
    plane, shift = np.array([0.0, 1.0, 1.0]), translation(-LEFT * leg.joints[-2, 0])
    return replace(
        leg,
        joints=leg.joints * plane,
        profile=replace(leg.profile, points=leg.profile.points * plane, underside=-0.4 * FORWARD),
        masses=tuple(replace(mass, centre=mass.centre * plane, axis=unit(mass.axis * plane)) for mass in leg.masses),
        ornaments=tuple(toe.moved(shift) for toe in leg.ornaments),
    )


def _grow(instance: Instance, socket: Socket) -> Growth:
    """A leg on anything but a torso still reaches to the floor."""
    hip, level = socket.buried(0.7 * socket.radius), socket.outward * (1, 0, 1) + 0.1 * socket.axes[2] * (1, 0, 1)
    girth, outward = socket.host.girth * socket.scale, unit(level + 1e-6 * FORWARD)
    return Growth([_standing_out(instance, instance.part, hip, outward, girth, socket.host.realism)])


def _chains(instance: Instance, creature: Part) -> list[ChainNames]:
    leg, identity, stem = instance.part, instance.identity, instance.stem
    in_a_row = instance.usual and symmetry_of(leg) in ("single", "mirror")
    rank, ranks = (instance.rank, instance.ranks) if in_a_row else (_HIND_SLOT.number, _HIND_SLOT.pairs)
    *upper, foot = (f"{stem}_{bone}" for bone in leg_bones(leg, rank, ranks))
    bones = [(f"{identity}/{index}", bone) for index, bone in enumerate(upper)]
    return [ChainNames(ChainType.LEG, identity, stem, [*bones, (f"{identity}/foot", foot)])]


LEG = PartDefinition(LEG_TYPE, "", _grow, _chains, _lay_out, is_usual=lambda leg: True)
