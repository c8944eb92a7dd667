"""What a click on an entry of the palette, or a drop of one on the body, does to a genome."""

from beastwright.core.anatomy.parts.carried_torso import is_rear
from beastwright.core.genes.part import Part
from beastwright.core.genetics.attaching import Spot, Symmetry, attach_at, attach_to
from beastwright.core.genetics.editing import with_genes
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at, cursors_of_type
from beastwright.core.genetics.part_presets import PartPreset
from beastwright.core.genetics.tip_edits import TIPPED, forked, free_end, with_hand

_LONE_EYE_SIZE, _LONE_EYE_LID = 1.7, 0.25  # With no face round it, an eye must be this large and open to be seen.


def clicked(preset: PartPreset, carrier: PartCursor, symmetry: Symmetry, shown: PartCursor | None = None) -> PartCursor:
    """Add a preset to the part that the artist chose, and return the new part.

    One that reshapes a tip prefers `shown`, which may be a part that was just added, and falls back on the tail.
    """
    root, near = carrier.root, [*(shown.lineage()[::-1] if shown else ()), *carrier.lineage()[::-1]]
    tails = [each for each in carrier.lineage()[0].walk() if each.kind.name == "tail"]
    if preset.at_tip == "fork" or not carrier.parent:
        near += tails
    if limb := next((each for each in near if _takes(preset, each)), None):
        return _at_tip(preset, limb)
    return _suited(preset, attach_to(carrier, preset.kind, _loose(preset, root), symmetry))


def dropped(preset: PartPreset, root: Part, spot: Spot, symmetry: Symmetry) -> PartCursor:
    """Add a preset at a spot, and return the new part."""
    if _takes(preset, limb := cursor_at(root, spot.carrier)):
        return _at_tip(preset, limb)
    return _suited(preset, attach_at(root, preset.kind, _loose(preset, root), spot, symmetry))


def _takes(preset: PartPreset, limb: PartCursor) -> bool:
    return limb.kind.name in {"fork": ("tail",), "hand": TIPPED}.get(preset.at_tip, ())


def _at_tip(preset: PartPreset, limb: PartCursor) -> PartCursor:
    limb = free_end(limb)
    return forked(limb) if preset.at_tip == "fork" else with_hand(limb, preset.part_for(limb.root))


def _loose(preset: PartPreset, root: Part) -> Part:
    """Away from a tip, a hand stands out from the skin."""
    part = preset.part_for(root)
    return part.with_values(place=0.7, lean=0.0, around=1.0) if preset.at_tip == "hand" else part


def _suited(preset: PartPreset, new: PartCursor) -> PartCursor:
    """Fit a new part and the creature to each other."""
    root, part = new.root, new.part
    if new.kind.name == "eye" and not part["stalk"] and new.parent and new.parent.kind.name != "head":
        root = with_genes(new, {"size": max(part["size"], _LONE_EYE_SIZE), "lid": min(part["lid"], _LONE_EYE_LID)})
    if new.kind.name == "body" and not is_rear(part):
        for key, (low, high) in preset.bounds.items():
            kind_key, _, gene = key.rpartition(".")
            for each in cursors_of_type(root, kind_key):
                root = with_genes(cursor_at(root, each.key), {gene: min(max(each.part[gene], low), high)})
    return cursor_at(root, new.key)
