"""Names a part by its genes, so that it has the name of the palette's entry that makes it."""

from beastwright.core.anatomy.parts.carried_torso import is_rear
from beastwright.core.anatomy.parts.hand import has_pincer
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part

_WINGS = {"membrane": "Bat wings", "feathered": "Bird wings", "insect": "Insect wings"}
RAM_CURL = 3.5
_HAND_LENGTH = 0.5  # An arm of one segment that is shorter than this is only a wrist.


def part_name(kind: PartType, part: Part) -> str:
    """A limb's name is plural unless there is only one."""
    if kind.name in ("crest", "tip"):
        style = kind.chosen(part).capitalize()
        return f"Tail {style.lower()}" if style in ("Fin", "Hair") else style
    name = _variety(kind, part) or kind.label
    return name.removesuffix("s") if kind.attachment and copy_count(part) == 1 else name


def is_hand(arm: Part) -> bool:
    return len(arm.many("segment")) == 1 and arm["length"] < _HAND_LENGTH


def _variety(kind: PartType, part: Part) -> str | None:
    match kind.key:
        case "body":
            return "Segments" if part["somites"] > 1 else "Abdomen" if is_rear(part) else "Upper torso"
        case "tail" if part.many("tail"):
            return "Forked tail"
        case "leg" if kind.chosen(part) == "arachnid":
            return "Insect legs"
        case "arm" if has_pincer(part):
            return "Pincers"
        case "arm" if is_hand(part):
            return "Hands"
        case "wing":
            return _WINGS[kind.chosen(part)]
        case "tentacle" if part["suckers"]:
            return "Suckered tentacles"
        case "head.eye" if part["stalk"]:
            return "Eye stalk"
        case "head.horn" if part["tines"]:
            return "Antler"
        case "head.horn" if part["curl"] > RAM_CURL:
            return "Ram horn"
    return None
