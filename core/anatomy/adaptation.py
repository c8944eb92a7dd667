"""Adjusts how genes are expressed to suit the body plan, because breeding can put any part on any body."""

import math

from beastwright.core.genetics.genome import Part

_SERPENT_GIRTH = 0.095
_SERPENT_TAIL = 3.0


def adapted(root: Part) -> Part:
    pairs = len(root.many("leg"))
    if pairs == 0:
        return _serpentine(root)
    if pairs > 1 and root.many("arm"):  # the arms need a chest that rises clear of the forelegs
        torso = root.one("torso")
        return root.with_parts(torso=(torso.with_values(posture=1.1 + torso["posture"] / 4),))
    return root


def _serpentine(root: Part) -> Part:
    """Drawn toward a snake's proportions, so that it is not just an animal that has lost its legs."""
    torso, head = root.one("torso"), root.one("head")
    slimming = math.pow(min(_SERPENT_GIRTH / torso["girth"], 1), 0.65)
    sections = {
        name: (part.with_values(width=math.sqrt(part["width"]), breadth=math.sqrt(part["breadth"])),)
        for name, (part,) in torso.parts.items()
    }
    tails = tuple(
        tail.with_values(brush=0, length=math.sqrt(tail["length"] * _SERPENT_TAIL)) for tail in root.many("tail")
    )
    posture = max(torso["posture"], 0.45 + torso["posture"] / 2)
    return root.with_parts(
        torso=(torso.with_values(girth=torso["girth"] * slimming, posture=posture).with_parts(**sections),),
        head=(head.with_values(size=head["size"] / math.sqrt(slimming)),),
        tail=tails,
    )
