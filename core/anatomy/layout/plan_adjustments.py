"""Adjusts how genes are expressed to suit the body plan, because breeding can put any part on any body."""

import math

from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.parts.hand import has_pincer
from beastwright.core.genetics.genome import Part, is_fish
from beastwright.core.vectors import smoothstep

_SERPENT_GIRTH = 0.095
_SERPENT_TAIL = 3.0


def adapted(root: Part) -> Part:
    pairs = len(root.many("leg"))
    torso = root.one("torso")
    if pairs == 0:
        return _serpentine(root, 1 - fish_factor(root))
    if pairs > 1 and root.many("arm"):
        if _is_scorpion_like(root):
            return root.with_parts(torso=(torso.with_values(posture=min(torso["posture"], 0.3)),))
        # The arms need a chest that rises clear of the forelegs.
        return root.with_parts(torso=(torso.with_values(posture=1.1 + torso["posture"] / 4),))
    return root


def fish_factor(root: Part) -> float:
    """Return 0 for anything but a fish. A fish's value rises from 0 to 1 with its girth."""
    return float(smoothstep(0.1, 0.15, root.one("torso")["girth"])) if is_fish(root) else 0.0


def _is_scorpion_like(root: Part) -> bool:
    """Return whether a low arachnid body has one pair of pincers, which it holds out in front."""
    arms = root.many("arm")
    low = root.many("leg")[-1].chosen("leg.style") == "arachnid" and root.one("torso")["posture"] < 0.8
    return low and len(arms) == 1 and has_pincer(arms[0])


def _serpentine(root: Part, fraction: float) -> Part:
    """Move the proportions of a legless body toward those of a snake."""
    torso, head = root.one("torso"), root.one("head")
    slimming = math.pow(min(_SERPENT_GIRTH / torso["girth"], 1), 0.65 * fraction)
    evening = 1 - fraction / 2
    sections = {
        name: tuple(
            part.with_values(width=part["width"] ** evening, breadth=part["breadth"] ** evening) for part in parts
        )
        for name, parts in torso.parts.items()
    }
    stretch = _SERPENT_TAIL ** (1 - evening)
    tails = tuple(tail.with_values(brush=0, length=tail["length"] ** evening * stretch) for tail in root.many("tail"))
    posture = lerp(torso["posture"] / 3, max(torso["posture"], 0.45 + torso["posture"] / 2), fraction)
    return root.with_parts(
        torso=(torso.with_values(girth=torso["girth"] * slimming, posture=posture).with_parts(**sections),),
        head=(head.with_values(size=head["size"] / math.sqrt(slimming)),),
        tail=tails,
    )
