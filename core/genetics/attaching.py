"""Edits to the tree of parts: attaching, moving and copying a part, and setting its symmetry or its own colour.

An edit that makes or moves a part returns its cursor in the new tree. It raises `GeneError` if the tree is not allowed.
"""

import math
from typing import NamedTuple

from beastwright.core.anatomy.census import excess
from beastwright.core.anatomy.parts.carried_torso import CARRIED_TORSO, is_rear
from beastwright.core.anatomy.parts.colour import COLOUR
from beastwright.core.anatomy.parts.torso_ends import end_torso
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.symmetry import angles_of, copy_count, on_midline, symmetry_of
from beastwright.core.genes.builders import SYMMETRY
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.keys import is_within
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import with_copies
from beastwright.core.genetics.editing import clamp, free_place, refusal, with_count
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.core.genetics.part_identity import as_new

_MIDLINE_REACH = 0.28  # A spot snaps to the midline within this fraction of the carrier's radius.
_USUAL_PLACE_REACH, _USUAL_ANGLE_REACH = 0.12, 0.35  # A spot snaps to the type's usual one within these.
_PAIR_ANGLE = 0.7  # A part on the midline becomes a pair this many radians from it.
_OFF_THE_END = 0.01
_SECTION_PLACES = {"lower": 0.17, "middle": 0.5, "upper": 0.83}
_NEAR_THE_END = 0.9
_ON_THE_FLANK = 0.7  # A part of the head or the neck goes to this place on a torso.


class Symmetry(NamedTuple):
    name: str = "mirror"
    copies: int = 3
    """Only a ring or a fan uses it."""

    @property
    def repeats(self) -> bool:
        return self.name in ("radial", "fan")


class Spot(NamedTuple):
    """A spot is a point on the skin of a fleshy part, in the terms of the attachment genes."""

    carrier: str
    place: float
    """It runs along the whole carrier, even one that has somites."""
    around: float
    lean: float = 0.0
    twinned: bool = False
    """The carrier is one of a pair of limbs, so whatever it carries is mirrored already."""


def attach_at(root: Part, kind: PartType, part: Part, spot: Spot, symmetry: Symmetry) -> PartCursor:
    """Add a part at a spot, which snaps to the midline and to the type's usual position."""
    carrier, part = _seated(root, kind, as_new(part), spot, symmetry)
    return checked(appended(carrier, kind, part))


def attach_to(selected: PartCursor, kind: PartType, part: Part, symmetry: Symmetry) -> PartCursor:
    """Add a part in a free place on the selected part, or on the nearest part above it that can carry it.

    On the whole creature it goes where it belongs, as a horn does on the head.
    """
    carrier = _carrier_for(selected, kind)
    if kind.attachment:
        siblings = carrier.part.many(kind.name)
        if not DEFINITIONS[kind.name].at_end:
            part = part.with_values(place=free_place(kind, siblings, _wanted_place(selected, carrier, kind, part)))
            if kind.name == "trunk" and carrier.kind.name != "head":  # It would hang into its carrier.
                part = part.with_values(lean=0.0, droop=0.0)
        elif carrier.kind.key not in ("", CARRIED_TORSO.key):
            part = part.with_values(place=0.6, around=0.0)
        alone = symmetry.name == "mirror" and on_midline(part["around"])
        part = _in_symmetry(kind, part, Symmetry("single") if alone else symmetry)
    return checked(appended(carrier, kind, as_new(part)))


def move_to(cursor: PartCursor, spot: Spot, symmetry: Symmetry, copy: bool = False) -> PartCursor:
    """Move a part with all that it carries, or a copy of it. A moved part keeps its identity and its symmetry.

    A single part becomes a pair as it leaves the midline or a pair of limbs, if `symmetry` is mirror.
    """
    kind, part = cursor.kind, cursor.part
    if not cursor.movable or not cursor.parent:
        raise refusal(f"the {cursor.title.lower()} cannot be moved; reshape it with its handles.")
    if not copy and is_within(spot.carrier, cursor.key) and kind.attachment:
        raise refusal("a part cannot carry itself; drop it on another part.")
    if kind.attachment:
        centred = on_midline(part["around"]) or kind.name == "leg" or cursor.parent.twinned
        if not (symmetry.name == "mirror" and symmetry_of(part) == "single" and centred):
            symmetry = Symmetry(symmetry_of(part), int(part["repeat"]))
        if 0 < part["place"] < 1 and not spot.lean:
            spot = spot._replace(lean=part.values.get("lean", 0))
    carrier, part = _seated(cursor.root, kind, as_new(part) if copy or not part.identity else part, spot, symmetry)
    if copy:
        return checked(appended(carrier, kind, part))
    if carrier.key == cursor.parent.key:
        return checked(cursor_at(cursor.replaced(part), cursor.key))
    root = cursor_at(appended(carrier, kind, part).root, cursor.key).replaced()
    return checked(next(each for each in cursor_at(root, "").walk() if each.part is part))


def duplicate(cursor: PartCursor) -> PartCursor:
    """Add a copy of a part to the same carrier, in a free place."""
    if not cursor.parent or not cursor.removable:
        raise refusal(f"a creature has only one {cursor.title.lower()}; select another part.")
    kind, part = cursor.kind, as_new(cursor.part)
    if kind.attachment and not (DEFINITIONS[kind.name].at_end and part["place"] == kind.by_name["place"].default):
        part = part.with_values(place=free_place(kind, cursor.siblings, part["place"]))
    return checked(appended(cursor.parent, kind, part))


def can_split(cursor: PartCursor) -> bool:
    """A ring or a fan has a copy to spare, and so has a pair of heads or tails.

    Legs have none, because a single leg stands on the midline, and the rest would no longer hold the body up.
    """
    if not cursor.kind.attachment or cursor.kind.name == "leg":
        return False
    return copy_count(cursor.part) > (1 if DEFINITIONS[cursor.kind.name].at_end else 2)


def split_off(cursor: PartCursor) -> PartCursor:
    """Make one copy a part of its own. It is the middle one of an odd number, and otherwise an outer one."""
    if not cursor.parent or not can_split(cursor):
        raise refusal(f"the {cursor.title.lower()} has no copy to split off; select a ring or a fan.")
    kind, part, count, angles = cursor.kind, cursor.part, copy_count(cursor.part), angles_of(cursor.part)
    rest, one = with_copies(part, count - 1), with_copies(as_new(part), 1)
    definition = DEFINITIONS[kind.name]
    if not (definition.is_usual and definition.at_end and definition.is_usual(part)):  # Those share out their places.
        around = angles[0]
        if count <= 3:
            rest = rest.with_values(around=clamp(kind.by_name["around"], angles[1]))
        elif count % 2 == 0:
            taken = angles_of(rest)
            beyond = math.pi - abs(taken[0]) if symmetry_of(part) == "radial" else 1.5 * taken[-2] - 0.5 * taken[0]
            around = math.remainder(beyond, math.tau)
        one = one.with_values(around=clamp(kind.by_name["around"], around))
    return checked(appended(cursor_at(cursor.replaced(rest), cursor.parent.key), kind, one))


def add_child(cursor: PartCursor, kind: PartType) -> PartCursor:
    """Add one more of a type that belongs on this part, such as a finger. It is like those that are there."""
    _check_room(cursor, kind)
    count = len(cursor.part.many(kind.name))
    return checked(cursor_at(with_count(cursor, kind, count + 1), cursor.key).child(kind, count))


def with_symmetry(cursor: PartCursor, name: str) -> Part:
    """Return the whole genome. A pair that becomes single goes to the midline, and leaves it again as a pair."""
    return cursor.replaced(_in_symmetry(cursor.kind, cursor.part, Symmetry(name, int(cursor.part["repeat"]))))


def with_own_colour(cursor: PartCursor, wanted: bool) -> Part:
    """Return the whole genome. A colour that was taken away comes back as it was."""
    return with_count(cursor, cursor.kind.child_types[COLOUR.name], int(wanted))


def can_carry(carrier: PartCursor, kind: PartType, part: Part) -> bool:
    """Every head has a copy of the neck, so a head on the neck would have no end."""
    on_neck = any(step.kind.key == "neck" for step in carrier.lineage())
    return kind.name in carrier.kind.child_types and not (on_neck and _has_head(kind, part))


def _has_head(kind: PartType, part: Part) -> bool:
    return any(each.kind.key == "head" for each in PartCursor(kind, part).walk())


def _carrier_for(selected: PartCursor, kind: PartType) -> PartCursor:
    root = selected.lineage()[0]
    carrier = next(
        step for step in reversed(selected.lineage()) if step is root or can_carry(step, kind, default_part(kind))
    )
    home = kind.key.rpartition(".")[0]
    anywhere = home == "torso" or not _has_skin(selected)
    if carrier is root and anywhere and root.part.many(home) and (home != "neck" or root.part.many("head")):
        return cursor_at(root.part, home)
    return carrier


def _wanted_place(selected: PartCursor, carrier: PartCursor, kind: PartType, part: Part) -> float:
    """A selected section or segment gives its own place on the carrier. Otherwise the part keeps the one it has."""
    on_torso = carrier.kind.key in ("", "torso", CARRIED_TORSO.key)
    if on_torso and selected.kind.name in _SECTION_PLACES:
        return _SECTION_PLACES[selected.kind.name]
    if selected.kind.name == "segment" and selected.parent and selected.parent.key == carrier.key:
        return round((selected.index + 0.5) / len(selected.siblings), 2)
    if selected.kind.name in ("foot", "hand", "finger", "muzzle", "jaw") and kind not in carrier.kind.parts:
        return _NEAR_THE_END
    strays = DEFINITIONS[kind.name].home in ("head", "neck") or (kind.name == "mane" and _has_skin(selected))
    return _ON_THE_FLANK if on_torso and strays else part["place"]


def _has_skin(selected: PartCursor) -> bool:
    """The whole creature, its coat and its motion are not places on the body."""
    return any(step.kind.visible for step in selected.lineage())


def _seated(root: Part, kind: PartType, part: Part, spot: Spot, symmetry: Symmetry) -> tuple[PartCursor, Part]:
    """Return the part's carrier, and the part with the genes that put it on the spot."""
    carrier = cursor_at(root, spot.carrier)
    if not kind.attachment:
        extra = carrier.kind.key == CARRIED_TORSO.key
        rear = is_rear(carrier.part) if extra else spot.place < 0.5
        return carrier.lineage()[0], part.with_values(end=int(rear))
    definition, usual = DEFINITIONS[kind.name], {gene.name: gene.default for gene in kind.attachment}
    if not carrier.parent and definition.home == "torso":
        carrier = cursor_at(root, "torso")
    name, place, around, lean = symmetry.name, spot.place, spot.around, spot.lean
    if spot.twinned:
        name = "single" if name == "mirror" else name
    elif abs(math.sin(around) * math.cos(lean)) < _MIDLINE_REACH:
        name, around = "single" if name == "mirror" else name, math.pi * (abs(around) > math.pi / 2)
    if name != "single":
        around = abs(around)
    at_home = definition.home == ("" if carrier.kind.key == CARRIED_TORSO.key else carrier.kind.name)
    near = at_home and abs(place - usual["place"]) < _USUAL_PLACE_REACH
    if definition.at_end and near and carrier.key == _end_torso(root, rear=not usual["place"]):
        carrier, place, around, lean = carrier.lineage()[0], usual["place"], usual["around"], 0.0
    else:
        somites = carrier.part.values.get("somites", 1)
        place = place * somites - min(int(place * somites), somites - 1)
        facing = abs(around - usual["around"]) < _USUAL_ANGLE_REACH and SYMMETRY.choices[int(usual["symmetry"])] == name
        if definition.at_end:  # At the very end it would join those on the last torso.
            place = min(max(place, _OFF_THE_END), 1 - _OFF_THE_END)
        elif at_home and facing and (near or kind.placed):
            place, around, lean = place if kind.placed else usual["place"], usual["around"], usual.get("lean", 0)
        elif kind.name == "leg":  # A leg's lean moves its foot, and not its hip.
            lean = part["lean"]
    genes = {"place": place, "around": around, "lean": lean}
    genes = {gene: clamp(kind.by_name[gene], value) for gene, value in genes.items() if gene in kind.by_name}
    return carrier, _with_copies(kind, part.with_values(**genes), Symmetry(name, symmetry.copies))


def _end_torso(root: Part, rear: bool) -> str:
    """Return the key of the hindmost or the foremost torso."""
    index = end_torso(root, rear)
    return "" if index is None else CARRIED_TORSO.key_step(index)


def _in_symmetry(kind: PartType, part: Part, symmetry: Symmetry) -> Part:
    around, usual = part["around"], kind.by_name["around"].default
    if symmetry.name == "single" and symmetry_of(part) == "mirror":
        around = math.pi * (abs(around) > math.pi / 2)
    elif symmetry.name == "mirror" and on_midline(around) and not DEFINITIONS[kind.name].at_end:
        around = abs(abs(around) - _PAIR_ANGLE) if on_midline(usual) else usual
    return _with_copies(kind, part.with_values(around=clamp(kind.by_name["around"], around)), symmetry)


def _with_copies(kind: PartType, part: Part, symmetry: Symmetry) -> Part:
    part = part.with_values(symmetry=SYMMETRY.checked(symmetry.name, "symmetry"))
    if symmetry.repeats:
        return part.with_values(repeat=kind.by_name["repeat"].checked(symmetry.copies, "copies"))
    return part


def _check_room(carrier: PartCursor, kind: PartType) -> None:
    if not carrier.has_room_for(kind):
        count, what = len(carrier.part.many(kind.name)), kind.label.lower()
        raise refusal(
            f"the {carrier.noun} has room for no more than {count} of the type '{what}'; "
            + ("give one more copies, or use another part." if kind.attachment else "remove one first.")
        )


def appended(carrier: PartCursor, kind: PartType, part: Part) -> PartCursor:
    """Add a part to a carrier just as it is, if there is room."""
    if not can_carry(carrier, kind, part):
        raise refusal(f"the {carrier.noun} cannot carry this part; attach it to a torso or a limb.")
    _check_room(carrier, kind)
    items = carrier.part.many(kind.name)
    root = carrier.replaced(carrier.part.with_parts(**{kind.name: (*items, part)}))
    return cursor_at(root, carrier.key).child(kind, len(items))


def checked(cursor: PartCursor) -> PartCursor:
    """Refuse a tree that is over a limit."""
    if problem := excess(cursor.root):
        raise refusal(problem)
    return cursor
