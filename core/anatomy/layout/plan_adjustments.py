"""Adjusts how genes are expressed to suit the body plan, because breeding can put any part on any body."""

import math

from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.part_definition import usual_parts
from beastwright.core.anatomy.parts.arm import ARM
from beastwright.core.anatomy.parts.hand import has_pincer
from beastwright.core.anatomy.parts.leg import style_of
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.genes.part import Part
from beastwright.core.vectors import ease

_SERPENT_GIRTH = 0.095
_SERPENT_TAIL = 3.0


def adapted(root: Part) -> Part:
    pairs = len(root.many("leg"))
    torso = root.one("torso")
    if stands_on_end(torso):
        return root
    if pairs == 0:
        return root if census(root)["leg"] or floats(root) else _serpentine(root, 1 - fish_factor(root))
    if pairs > 1 and usual_parts(root, ARM.type):
        if _is_scorpion_like(root):
            return root.with_parts(torso=(torso.with_values(posture=min(torso["posture"], 0.3)),))
        # The arms need a chest that rises clear of the forelegs.
        return root.with_parts(torso=(torso.with_values(posture=1.1 + torso["posture"] / 4),))
    return root


def floats(root: Part) -> bool:
    if root.many("leg"):
        return False
    counts = census(root)
    return counts["bladder"] > 0 and not counts["leg"]


def is_fish(root: Part) -> bool:
    if not root.many("fin") or root.many("leg") or stands_on_end(root.one("torso")):
        return False
    return not (census(root)["leg"] or floats(root))


def fish_factor(root: Part) -> float:
    """Return 0 for anything but a fish. A fish's value rises from 0 to 1 with its girth."""
    return ease(0.1, 0.15, root.one("torso")["girth"]) if is_fish(root) else 0.0


def _is_scorpion_like(root: Part) -> bool:
    """Return whether a low arachnid body has one pair of pincers, which it holds out in front."""
    arms = usual_parts(root, ARM.type)
    low = style_of(root.many("leg")[-1]) == "arachnid" and root.one("torso")["posture"] < 0.8
    return low and len(arms) == 1 and has_pincer(arms[0])


def _serpentine(root: Part, fraction: float) -> Part:
    """Move the proportions of a legless body toward those of a snake."""
    torso = root.one("torso")
    slimming = math.pow(min(_SERPENT_GIRTH / torso["girth"], 1), 0.65 * fraction)
    evening = 1 - fraction / 2
    sections = {
        name: tuple(
            part.with_values(width=part["width"] ** evening, breadth=part["breadth"] ** evening) for part in parts
        )
        for name, parts in torso.parts.items()
        if name != "colour"
    }
    stretch = _SERPENT_TAIL ** (1 - evening)
    tails = tuple(tail.with_values(brush=0, length=tail["length"] ** evening * stretch) for tail in root.many("tail"))
    posture = lerp(torso["posture"] / 3, max(torso["posture"], 0.45 + torso["posture"] / 2), fraction)
    return root.with_parts(
        torso=(torso.with_values(girth=torso["girth"] * slimming, posture=posture).with_parts(**sections),),
        head=tuple(head.with_values(size=head["size"] / math.sqrt(slimming)) for head in root.many("head")),
        tail=tails,
    )
