"""Fits one genome to another's frame, so that any mix of the two can stand and has a face.

A frame is what only works as a whole: the torsos, the way they are held up, and whether there is a head.
"""

from beastwright.core.anatomy.parts.carried_torso import is_rear
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import FACE
from beastwright.core.genetics.branches import attached_as_usual, attached_like
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE

_LEVEL_ONLY = ("tail", "crest", "mane", "shell", "sail", "fin")  # These lie along a level back.


def frame_of(root: Part) -> tuple[object, ...]:
    """Two genomes with equal frames can be mixed part by part."""
    torsos = tuple((is_rear(torso), torso["somites"] > 1) for torso in root.many("body"))
    rings = any(copy_count(leg) > 2 for leg in root.many("leg"))
    return stands_on_end(root.one("torso")), bool(root.many("head")), torsos, rings


def on_one_frame(frame: Part, other: Part, torso: Part, gain_head: bool) -> tuple[Part, Part]:
    """Return both genomes on the first one's frame. `torso` is half way between theirs.

    With `gain_head`, a headless frame takes the other's head in place of the face on its torso.
    """
    own = frame.one("torso")
    upright, turned = stands_on_end(own), stands_on_end(own) != stands_on_end(other.one("torso"))
    if gain_head and other.many("head") and not frame.many("head") and not (upright and frame.many("bladder")):
        frame = frame.with_parts(head=other.many("head"), neck=other.many("neck"), **dict.fromkeys(FACE, ()))
    lists = {
        "torso": (torso.with_values(axis=own["axis"], flat=own["flat"], posture=own["posture"]),),
        "body": tuple(_with_limbs_of(each, other) for each in frame.many("body")),
        "leg": _refitted(ATTACHABLE["leg"], frame, other, "style", "length"),
        "motion": (other.one("motion").with_values(heading=frame.one("motion")["heading"]),),
    }
    for name, kind in ATTACHABLE.items():
        carried = any(each.many(name) for each in frame.many("body"))
        if name == "leg":
            continue
        if name == "bladder" and upright:  # It takes the place of a head, and may be all that holds the body up.
            lists[name] = _refitted(kind, frame, other)
        elif name in FACE and (turned or not (frame.many("head") and other.many("head"))):
            lists[name] = _refitted(kind, frame, other.one("head") if other.many("head") else other)
        elif carried or (turned and upright and (name in _LEVEL_ONLY or frame.many(name))):
            lists[name] = _refitted(kind, frame, other)
        elif turned and name != "head":
            lists[name] = tuple(attached_as_usual(kind, part) for part in other.many(name))
    if not (frame.many("head") and other.many("head")):
        lists |= {"head": frame.many("head"), "neck": frame.many("neck")}
    elif not all(map(is_rear, (*frame.many("body"), *other.many("body")))):
        lists["neck"] = frame.many("neck")  # A neck that suits a horse does not suit a centaur.
    return frame, other.with_parts(**lists)


def _with_limbs_of(torso: Part, other: Part) -> Part:
    kinds = (kind for kind in CREATURE.parts if kind.attachment and torso.many(kind.name))
    return torso.with_parts(**{kind.name: _refitted(kind, torso, other, "style", "length") for kind in kinds})


def _refitted(kind: PartType, frame: Part, other: Part, *kept: str) -> tuple[Part, ...]:
    """Put the other's nearest part of a type in the place of each of the frame's, which keeps the genes named."""

    def refitted(own: Part) -> Part:
        nearest = min(other.many(kind.name), key=lambda part: abs(part["place"] - own["place"]), default=own)
        return attached_like(kind, nearest, own).with_values(**{name: own[name] for name in kept if name in own.values})

    return tuple(map(refitted, frame.many(kind.name)))
