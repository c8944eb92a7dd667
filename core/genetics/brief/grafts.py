"""Puts one animal's parts on another, for `wolf-headed`, `scorpion tail` and hybrids."""

import math

from beastwright.core.anatomy.parts.hand import has_pincer
from beastwright.core.anatomy.parts.hide import body_covering, covering_gene
from beastwright.core.anatomy.parts.leg import style_of
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import attached_like, parts_by_type, with_copies
from beastwright.core.genetics.schema import CREATURE

_HEAD_EMPHASIS = 1.15  # A borrowed head is this much larger than the one that it replaces, so that it reads.
_TRADEMARKS = ("wing", "shell", "crest", "mane", "fin")
_MOST_TENTACLES = 6
_LONGER_LEG, _LONGEST_LEG = 1.45, 1.9  # A bug's legs must be longer on any other body.


def grafted(root: Part, donor: Part, key: str, emphasis: float = _HEAD_EMPHASIS) -> Part:
    """Give a creature the donor's part of the type with this key. It keeps its own number of them, if it has any."""
    theirs, (home, _, name) = parts_by_type(donor)[key], key.rpartition(".")
    if not theirs or home.count(".") or (key != "leg" and stands_on_end(donor.one("torso")) and not home):
        return root
    kind = CREATURE.child_types[home].child_types[name] if home else CREATURE.child_types[name]

    def on(carrier: Part) -> Part:
        own = carrier.many(name)
        if not own or not kind.attachment or home:
            return carrier.with_parts(**{name: tuple(theirs if home else theirs[:2])})
        ranked = sorted(theirs, key=lambda part: part["place"])
        new = [attached_like(kind, ranked[-1 if part["place"] > 0.5 else 0], part) for part in own]
        if key == "head":
            new = [_head_like(head, old, root, emphasis) for head, old in zip(new, own, strict=True)]
        return carrier.with_parts(**{name: tuple(new)})

    if home:
        return root.with_parts(**{home: tuple(map(on, root.many(home)))})
    if key == "head":
        face = donor.one("coat")["face"] or covering_gene(body_covering(donor))
        coat = root.one("coat").with_values(covering=covering_gene(body_covering(root)), face=face)
        root = root.with_parts(coat=(coat,), mane=donor.many("mane"))
    return on(root)


def crossed(body: Part, other: Part) -> Part:
    """Give a body what the other animal is best known by: its head, or a bug's legs, and parts such as its wings."""
    parts, own = parts_by_type(other), parts_by_type(body)
    legs, keys = other.many("leg"), [key for key in _TRADEMARKS if parts[key] and not own[key]]
    if legs and style_of(legs[0]) == "arachnid" and not stands_on_end(body.one("torso")):
        pincers = tuple(arm for arm in other.many("arm") if has_pincer(arm))
        coat = body.one("coat").with_values(covering=covering_gene(body_covering(body)))
        if pincers or len(body.many("leg")) < 2:
            body = body.with_parts(torso=other.many("torso"), body=other.many("body"), arm=pincers)
        longer = tuple(leg.with_values(length=min(leg["length"] * _LONGER_LEG, _LONGEST_LEG)) for leg in legs)
        body = body.with_parts(leg=longer, coat=(coat,), tail=other.many("tail") or body.many("tail"))
    elif parts["head"] and own["head"]:
        keys += ["head", *(["tail"] if parts["tail.tip"] and own["leg"] else [])]
    if tentacles := parts["tentacle"][:1] if not own["tentacle"] else []:
        fan = with_copies(tentacles[0].with_values(symmetry=0, place=0.6, around=1.1, lean=-0.3), _MOST_TENTACLES)
        body = body.with_parts(tentacle=(fan,))
    for key in keys:
        body = grafted(body, other, key)
    return body


def _head_like(head: Part, old: Part, root: Part, emphasis: float) -> Part:
    """Size a head to take another's place."""
    size = emphasis * old["size"] * _bulk(old) / _bulk(head)
    largest = CREATURE.child_types["head"].by_name["size"].limits[1]
    level = root.one("torso")["posture"] < 1
    return head.with_values(size=round(min(size, largest), 3), pitch=head["pitch"] if level else old["pitch"])


def _bulk(head: Part) -> float:
    return math.cbrt(head["width"] * head["breadth"] * (head["length"] + 0.3 * head.one("muzzle")["length"]))
