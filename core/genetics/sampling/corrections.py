"""Corrects the combinations of parts that look wrong on a new creature. Breeding and editing may still make them."""

import math

import numpy as np

from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.parts.head.mouth import is_beaked
from beastwright.core.anatomy.parts.hide import covering_gene
from beastwright.core.anatomy.parts.leg import style_of
from beastwright.core.anatomy.parts.tail_tip import TIP
from beastwright.core.anatomy.realism import hide_of
from beastwright.core.genes.part import Part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.feature_presets import body_type, is_small
from beastwright.core.genetics.schema import GENES

# On necks of these lengths, a head is at least this large against the thickest third of the torso.
_NECKS, _SMALLEST_HEADS = (1.2, 2.6), (0.92, 0.78)
_LARGEST_HEAD = 1.12
_THINNEST_NECK = 0.88  # A short neck is at least this thick against the chest.
# Legs of these lengths are at least this thick against the thickest third of the torso, and taper at most this much.
_LEGS, _THINNEST_LEGS, _MOST_TAPER = (0.7, 1.6), (1.0, 0.78), 0.7
_LONGEST_LEGS = {1: 1.5, 2: 1.25}  # These are for one pair and for two.
_STILTS = 3.0  # Legs of this many torso lengths are stilts, which stay long and thin.
_THINNEST_ARM, _SMALLEST_HAND, _LEAST_CURL = 1.15, 1.25, 1.5
_BARE_NOSE = 0.25
_PALEST_MARKING = 0.16  # A marking is at most this much lighter than the coat.
_PALEST_CHITIN, _WARMEST = 0.5, 1.1  # The second is the hue of tawny fur.
_BRIGHTEST = {True: (0.125, 0.07), False: (0.14, 0.1)}  # Fur and other coverings have this chroma, warm and cool.
_REPTILE_TAIL = {"width": 1.2, "breadth": 1.25, "length": 1.15}
# A tail tip of one of these styles needs one of these coverings.
_TIP_COVERINGS = {
    "tuft": (Covering.FUR,),
    "hair": (Covering.FUR, Covering.SKIN),
    "spade": (Covering.SCALES, Covering.SKIN, Covering.STONE),
    "fan": (Covering.FEATHERS, Covering.SCALES),
}


def corrected(root: Part, ranges: Ranges) -> Part:
    """A heavy body needs a large head and stout legs, and a nose, a tail and shag must suit the covering.

    A gene that has a range is left as it is.
    """
    hide, torso = hide_of(root), root.one("torso")
    chest = max(_thickness(torso.one(third)) for third in ("lower", "middle", "upper"))
    walker = len(root.many("leg")) in (1, 2) and style_of(root.many("leg")[0]) != "arachnid"
    stout = walker and not is_small(root) and not _is_stilted(root)

    def within(part: Part, key: str, least: float = -math.inf, most: float = math.inf) -> Part:
        name = key.rpartition(".")[2]
        value = min(max(part[name], min(round(least, 3), GENES[key].usual[1])), round(most, 3))
        return part if key in ranges.bounds else part.with_values(**{name: value})

    def thickened(part: Part, key: str, least: float) -> Part:
        factor = least / _thickness(part)
        return within(within(part, f"{key}.width", factor * part["width"]), f"{key}.breadth", factor * part["breadth"])

    def suited_head(head: Part) -> Part:
        if stout and head.many("eye"):  # A head that is all mouth may be of any size.
            least = float(np.interp(root.one("neck")["length"], _NECKS, _SMALLEST_HEADS)) * chest / _thickness(head)
            head = within(head, "head.size", least, max(_LARGEST_HEAD * chest / _thickness(head), least))
        if hide and is_beaked(head) and not any(key.startswith("head.ear") for key in ranges.bounds):
            head = head.with_parts(ear=())
        if hide and hide.face is not Covering.FUR:
            head = head.with_parts(muzzle=(within(head.one("muzzle"), "head.muzzle.nose", most=_BARE_NOSE),))
        if hide and hide.face is not Covering.FUR and "head.whisker.count" not in ranges.bounds:
            head = head.with_parts(whisker=())
        return head

    def suited_leg(leg: Part) -> Part:
        leg = thickened(leg, "leg", chest * float(np.interp(leg["length"], _LEGS, _THINNEST_LEGS)))
        leg = within(leg, "leg.length", most=_LONGEST_LEGS[len(root.many("leg"))])
        return within(leg, "leg.taper", most=_MOST_TAPER)

    def suited_arm(arm: Part) -> Part:
        arm = thickened(arm, "arm", _THINNEST_ARM * chest)
        return arm.with_parts(hand=tuple(thickened(hand, "arm.hand", _SMALLEST_HAND) for hand in arm.many("hand")))

    def suited_coat(coat: Part, body: Covering) -> Part:
        main, marking = coat.one("main"), coat.one("marking")
        if body is Covering.CHITIN:
            main, eye = within(main, "coat.main.lightness", most=_PALEST_CHITIN), coat.one("eye")
            coat = coat.with_parts(eye=(within(eye, "coat.eye.lightness", most=_PALEST_CHITIN),))
        cool = (1 - math.cos(main["hue"] - _WARMEST)) / 2
        main = within(
            main, "coat.main.chroma", most=float(np.interp(cool, (0.1, 0.5), _BRIGHTEST[body is Covering.FUR]))
        )
        if marking["lightness"] > main["lightness"]:
            marking = within(marking, "coat.marking.lightness", most=main["lightness"] + _PALEST_MARKING)
            coat = within(coat, "coat.socks", most=0.0).with_parts(marking=(marking,))
        if body is Covering.FUR and any(map(is_beaked, root.many("head"))):  # It is about to lose its ears.
            coat = coat.with_values(covering=covering_gene(body))
        return (coat if body is Covering.FUR else within(coat, "coat.shag", most=0.0)).with_parts(main=(main,))

    def suited_tail(tail: Part) -> Part:
        assert hide
        if not any(key.startswith("tail.tip") for key in ranges.bounds):
            tips = (tip for tip in tail.many("tip") if hide.body in _TIP_COVERINGS.get(TIP.type.chosen(tip), Covering))
            tail = tail.with_parts(tip=tuple(tips))
        if hide.body is Covering.SCALES and walker and not tail.many("tip"):
            for name, least in _REPTILE_TAIL.items():
                tail = within(tail, f"tail.{name}", least)
        if walker and tail["length"] > 1 and abs(tail["curl"]) < _LEAST_CURL:  # or it would be a pole
            tail = within(within(tail, "tail.curl", _LEAST_CURL), "tail.pitch", most=-0.4)
        return tail

    if stout:
        root = root.with_parts(leg=tuple(map(suited_leg, root.many("leg"))))
    if stout and root.one("neck")["length"] < _NECKS[1] and len(root.many("head")) == 1:
        root = root.with_parts(neck=(thickened(root.one("neck"), "neck", _THINNEST_NECK * chest),))
    if hide:
        root = root.with_parts(tail=tuple(map(suited_tail, root.many("tail"))))
        root = root.with_parts(coat=(suited_coat(root.one("coat"), hide.body),))
    if body_type(root) == "upright" and stout:
        root = root.with_parts(arm=tuple(map(suited_arm, root.many("arm"))))
    return root.with_parts(head=tuple(map(suited_head, root.many("head"))))


def _is_stilted(root: Part) -> bool:
    torso = root.one("torso")
    span = sum(torso.one(third)["length"] for third in ("lower", "middle", "upper")) / 3
    return len(root.many("leg")) > 1 and min(leg["length"] for leg in root.many("leg")) > _STILTS * span


def _thickness(part: Part) -> float:
    return math.sqrt(part["width"] * part["breadth"])
