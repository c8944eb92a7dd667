"""Lists every type of part that can be attached anywhere, and builds the genome's schema from them."""

from dataclasses import replace

from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.arm import ARM
from beastwright.core.anatomy.parts.bladder import BLADDER
from beastwright.core.anatomy.parts.carried_torso import CARRIED_TORSO
from beastwright.core.anatomy.parts.coat import COAT
from beastwright.core.anatomy.parts.colour import COLOUR
from beastwright.core.anatomy.parts.crest import CREST
from beastwright.core.anatomy.parts.dial_genes import DIAL_GENES
from beastwright.core.anatomy.parts.fin import FIN
from beastwright.core.anatomy.parts.frill import FRILL
from beastwright.core.anatomy.parts.fur import MANE
from beastwright.core.anatomy.parts.head.ear import EAR
from beastwright.core.anatomy.parts.head.eyes import EYE
from beastwright.core.anatomy.parts.head.horns import ANTENNA, HORN, PLUME
from beastwright.core.anatomy.parts.head.mouth import MANDIBLE, MOUTH, TUSK
from beastwright.core.anatomy.parts.head.placement import HEAD
from beastwright.core.anatomy.parts.leg_layout import LEG
from beastwright.core.anatomy.parts.motion import MOTION
from beastwright.core.anatomy.parts.neck import NECK
from beastwright.core.anatomy.parts.sail import SAIL
from beastwright.core.anatomy.parts.shell import SHELL
from beastwright.core.anatomy.parts.tail import TAIL
from beastwright.core.anatomy.parts.tail_tip import TIP
from beastwright.core.anatomy.parts.tentacle import TENTACLE
from beastwright.core.anatomy.parts.throat_sac import SAC
from beastwright.core.anatomy.parts.torso import HUMP, TORSO
from beastwright.core.anatomy.parts.trunk import TRUNK
from beastwright.core.anatomy.parts.whiskers import WHISKER
from beastwright.core.anatomy.parts.wing import WING
from beastwright.core.genes.gene import Gene, PartType

DEFINITIONS: dict[str, PartDefinition] = {
    definition.type.name: definition
    for definition in (
        *(HEAD, TAIL, CREST, MANE, SHELL, LEG, ARM, WING, FIN, TENTACLE, SAIL, BLADDER, MOUTH),
        *(EYE, EAR, HORN, TUSK, MANDIBLE, ANTENNA, PLUME, TRUNK, FRILL, SAC, HUMP, TIP, WHISKER),
    )
}
"""Parts on one host are placed in this order, and each keeps clear of those before it."""

_SIZE = Gene("size", "Size", "The longest side of its bounding box.", 2.0, (0.4, 12), (0.02, 60), "m", 0.05)


def _at_home(kind: PartType) -> PartType:
    """Add the types that belong on this one to its parts."""
    residents = (_at_home(each.type) for each in DEFINITIONS.values() if each.home == kind.key)
    return replace(kind, parts=(*kind.parts, *residents, *((COLOUR,) if kind is TORSO else ())))


def _creature() -> PartType:
    residents = _at_home(PartType("", "")).parts
    parts = (_at_home(TORSO), _at_home(NECK), *residents, CARRIED_TORSO, COAT, MOTION)
    creature = PartType("", "Creature", (_SIZE, *DIAL_GENES), parts, fleshy=True, visible=False).qualified()
    kinds = list(creature.walk())
    attachable = [kind for kind in kinds if kind.attachment]
    colour = next(kind for kind in kinds if kind.name == COLOUR.name)
    for kind in kinds:
        guests = [*(attachable if kind.fleshy else ()), *((colour,) if kind.visible else ())]
        kind.guests.update({guest.name: guest for guest in guests if guest not in kind.parts})
    return creature


CREATURE = _creature()
"""The root stands for the first torso as a carrier: what it carries grows on that torso."""
