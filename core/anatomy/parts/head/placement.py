"""Puts each head on a neck of its own: fanned out from the front of a torso, or growing from any socket."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.geometry.transform import rotation, translation
from beastwright.core.anatomy.part_definition import PartDefinition, segment_names
from beastwright.core.anatomy.parts.covering import covered
from beastwright.core.anatomy.parts.head.head import HEAD_TYPE, bare_head, grow_head
from beastwright.core.anatomy.parts.neck import grow_neck
from beastwright.core.anatomy.skull import skull_section
from beastwright.core.anatomy.sockets import Candidate, ChainNames, Growth, Host, Instance, Socket
from beastwright.core.anatomy.symmetry import fan_angle
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, UP, cross, length, unit

_CONE = 0.55  # Several necks leave the chest this many radians from the line of a single one.
_HEAD_SPACING = 2.9  # Neighbouring heads are at least this many half-widths of a skull apart.
_MORE_SPACING = 1.1  # A realistic creature's are this many more.
_FACING_OUT = 0.55  # A head turns by this fraction of its neck's swing.
_ADJUSTMENTS = ((0, 0.7), (-0.3, 0.4))
_RAISED = [(leaning, 0.0, raising) for raising in (0.25, 0.5, 0.75, 1.0) for leaning in (0.0, 0.35, 0.7)]


def bare_neck_and_head(instance: Instance, host: Host) -> list[Chain]:
    """Build a head on the midline without its features, which is enough for balancing."""
    head, neck = _neck_for(instance, host, host.torso)
    return [neck, bare_head(head, neck, host.girth)]


def _neck_for(instance: Instance, host: Host, trunk: TorsoFrame, scale: float = 1.0) -> tuple[Part, Chain]:
    """Several heads are smaller and their necks thinner, and long enough for the heads to miss each other."""
    head, neck, copies = instance.part, host.creature.one("neck"), instance.copies
    head = head.with_values(size=head["size"] * copies**-0.12)
    skull, reach = skull_section(head, trunk.girth), neck["length"] * head["reach"] * scale
    if copies > 1 and instance.usual:
        chord = 2 * math.sin(min(fan_angle(copies, 0.0) / (copies - 1), math.pi / 2))
        spacing = (_HEAD_SPACING + _MORE_SPACING * host.realism) * float(skull[0])
        radius = spacing / chord - 0.45 * trunk.station(1.0).width
        reach = max(reach, (radius / math.sin(_CONE) - 0.55 * trunk.girth) / 0.3)
        if copies > 3:  # Neighbouring necks are long and short in turn.
            reach *= 1 + 0.16 * math.cos(instance.around / fan_angle(copies, 0.0) * (copies - 1) * math.pi / 2)
    thinning = copies**-0.25
    neck = neck.with_values(length=reach, width=neck["width"] * thinning, breadth=neck["breadth"] * thinning)
    return head, grow_neck(neck, trunk, skull, instance.stem.replace("head", "neck"))


def _grown(instance: Instance, host: Host, trunk: TorsoFrame, scale: float = 1.0) -> Growth:
    part, neck = _neck_for(instance, host, trunk, scale)
    head = grow_head(part, neck, trunk.girth)
    return Growth([covered(chain, host.creature, trunk.girth, head) for chain in (neck, *head.chains)], head=head)


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    """To avoid intersections, a neck leans further out, and round toward the side. It rises if it has to."""
    chest = host.torso.station(1.0)

    def swung(instance: Instance, grown: Growth, leaning: float, rounding: float, raising: float = 0.0) -> Growth:
        if instance.copies == 1 and instance.centred:
            return grown
        neck, around = grown.chains[0], instance.around * (1 + rounding)
        along = unit(neck.joints[-1] - neck.joints[0])
        aside = LEFT * math.sin(around) + cross(along, LEFT) * (math.cos(around) - 0.45)
        lean = rotation(unit(cross(along, aside)), (_CONE + leaning) * float(length(aside)), neck.joints[0])
        if raising:
            lean = lean.then(rotation(LEFT, -raising, neck.joints[0]))
        lean = lean.then(translation(0.45 * min(chest.width, chest.depth) * aside))
        nape = neck.joints[-1]
        facing = rotation(UP, _FACING_OUT * (_CONE + leaning) * math.sin(around), nape)
        head = replace(grown, chains=grown.chains[1:]).moved(facing.then(translation(lean.point(nape) - nape)))
        return replace(head, chains=[neck.moved(lean), *head.chains])

    return [
        (each, Candidate(partial(swung, each, _grown(each, host, host.torso)), _ADJUSTMENTS, attempts, 0.6, _RAISED))
        for each in instances
        for attempts in [1 if each.copies == 1 and each.centred else 16]
    ]


def _grow(instance: Instance, socket: Socket) -> Growth:
    girth, start = socket.host.girth * socket.scale, socket.buried(0.6 * socket.radius)
    frame, pitch = socket.floor_frame(start, socket.outward)
    radius = min(0.8 * girth, 1.3 * socket.radius)
    trunk = TorsoFrame.straight(CrossSection(start * UP, radius, radius, pitch, 0), 1e-3, girth, legged=False)
    return _grown(instance, socket.host, trunk, socket.scale).moved(frame)


def _chains(instance: Instance, creature: Part) -> Iterator[ChainNames]:
    identity, neck, jaw = instance.identity, instance.stem.replace("head", "neck"), instance.stem.replace("head", "jaw")
    yield segment_names(ChainType.NECK, f"{identity}/neck", creature.one("neck"), neck, neck)
    yield ChainNames(ChainType.HEAD, identity, instance.stem, [(identity, instance.stem)])
    if instance.part.many("jaw"):
        yield ChainNames(ChainType.JAW, f"{identity}/jaw", jaw, [(f"{identity}/jaw", jaw)])


def _at_front(head: Part) -> bool:
    return head["place"] == 1 and not (head["lean"] or head["twist"])


HEAD = PartDefinition(HEAD_TYPE, "", _grow, _chains, _lay_out, is_usual=_at_front, at_end=True, lettered=True)
