"""Edits that reshape the end of a tail, a tentacle or a trunk: forking it, and continuing it as a hand."""

from beastwright.core.genes.part import Part
from beastwright.core.genetics.attaching import appended, checked
from beastwright.core.genetics.branches import attached_as_usual, with_copies
from beastwright.core.genetics.editing import with_genes
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.core.genetics.part_identity import as_new
from beastwright.core.genetics.part_names import is_hand
from beastwright.core.genetics.schema import ATTACHABLE

TIPPED = ("tail", "tentacle", "trunk")
"""These types end in a free tip."""

_STEM, _PRONG = 0.6, 0.95  # These are fractions of the tail's length. A part on a tail is built smaller.
_LONGEST_PRONG = 1.4
_STEM_BULK, _PRONG_BULK = 0.2, 1.2  # A bushy tail's stem and prongs are thicker by these fractions.
_STEM_BRUSH = 0.2  # A bushier stem would come to a point before the fork.
_FORK = {"place": 0.97, "around": 1.5708, "lean": 0.5, "pitch": -0.4}
_AT_THE_END = 0.8  # What a tail carries beyond this place moves to its prongs.
_WRIST = 0.85  # A tip is at least this blunt under a hand.
_SLIMMEST_TAIL = 0.9  # A thinner tail could not hold a hand up.


def forked(tail: PartCursor) -> PartCursor:
    """Split a tail in two near its end. The prongs have its look, and take over what was on its end."""
    kind, part = tail.kind, tail.part
    carried = {name: items for name, items in part.parts.items() if name in ATTACHABLE}
    kept = {name: tuple(item for item in items if item["place"] <= _AT_THE_END) for name, items in carried.items()}
    moved = {name: tuple(item for item in items if item["place"] > _AT_THE_END) for name, items in carried.items()}
    segments = part.many("segment")
    prong = Part(part.values, {"segment": segments[len(segments) // 2 :], **moved})
    prong = with_copies(attached_as_usual(kind, as_new(prong)), 2)
    stem = cursor_at(tail.replaced(part.with_parts(**kept)), tail.key)
    bulk = 1 + _STEM_BULK * part["brush"]
    genes = {"length": _STEM * part["length"], "curl": _STEM**2 * part["curl"], "blunt": max(part["blunt"], 0.8)}
    genes |= {
        "brush": min(part["brush"], _STEM_BRUSH),
        "width": bulk * part["width"],
        "breadth": bulk * part["breadth"],
    }
    stem = cursor_at(with_genes(stem, genes), tail.key)
    own = _FORK | dict.fromkeys(("width", "breadth"), 1 + _PRONG_BULK * part["brush"])
    own |= {"length": min(_PRONG * part["length"], _LONGEST_PRONG), "curl": _STEM * part["curl"]}
    return checked(cursor_at(with_genes(appended(stem, kind, prong), own), tail.key))


def with_hand(limb: PartCursor, hand: Part) -> PartCursor:
    """Continue a tip as a hand, in place of a tuft or another hand. A pointed tip is thickened into a wrist."""
    others = tuple(arm for arm in limb.part.many("arm") if not (is_hand(arm) and arm["place"] == 1))
    part = limb.part.with_parts(tip=(), arm=others)
    genes = {"blunt": max(part["blunt"], _WRIST)} if "blunt" in part.values else {}
    if limb.kind.name == "tail":
        genes |= {"brush": 0} | {size: max(part[size], _SLIMMEST_TAIL) for size in ("width", "breadth")}
    limb = cursor_at(limb.replaced(part.with_values(**genes)), limb.key)
    return checked(appended(limb, ATTACHABLE["arm"], as_new(hand)))


def free_end(limb: PartCursor) -> PartCursor:
    """Return the prongs of a forked tail, or else the limb itself."""
    prongs = (each for each in limb.children() if each.kind.name == "tail" and each.part["place"] > _AT_THE_END)
    return free_end(prong) if (prong := next(prongs, None)) else limb
