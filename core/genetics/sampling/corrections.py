"""Corrects the combinations of parts that look wrong on a new creature. Breeding and editing may still make them."""

import math

import numpy as np

from beastwright.core.anatomy.body import Covering
from beastwright.core.anatomy.parts.hide import hide_of
from beastwright.core.genes.part import Part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import GENES

# On necks of these lengths, a head is at least this large against the thickest third of the torso.
_NECKS, _SMALLEST_HEADS = (1.2, 2.6), (0.86, 0.62)
_BARE_NOSE = 0.25


def corrected(root: Part, ranges: Ranges) -> Part:
    """A heavy body needs a large head, and only fur goes with a dog's nose or with shag. A range overrules these."""
    hide, torso = hide_of(root), root.one("torso")

    def free(key: str) -> bool:
        return key not in ranges.bounds

    def suited(head: Part) -> Part:
        if len(root.many("leg")) in (1, 2) and free("head.size"):
            chest = max(_thickness(torso.one(third)) for third in ("lower", "middle", "upper"))
            least = float(np.interp(root.one("neck")["length"], _NECKS, _SMALLEST_HEADS)) * chest / _thickness(head)
            head = head.with_values(size=max(head["size"], min(round(least, 3), GENES["head.size"].usual[1])))
        if hide and hide.face is not Covering.FUR and free("head.muzzle.nose"):
            muzzles = (each.with_values(nose=min(each["nose"], _BARE_NOSE)) for each in head.many("muzzle"))
            head = head.with_parts(muzzle=tuple(muzzles))
        return head

    if hide and hide.body is not Covering.FUR and free("coat.shag"):
        root = root.with_parts(coat=(root.one("coat").with_values(shag=0.0),))
    return root.with_parts(head=tuple(map(suited, root.many("head"))))


def _thickness(part: Part) -> float:
    return math.sqrt(part["width"] * part["breadth"])
