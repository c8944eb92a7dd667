"""Says what is strange about a body plan, which is whatever no ordinary animal has."""

from beastwright.core.anatomy.parts.carried_torso import is_rear
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import Branch, branches
from beastwright.core.genetics.schema import CARRIED_TORSO, LIMBS

FACE = ("eye", "mouth", "ear", "horn", "tusk", "mandible", "antenna", "plume", "trunk")
"""Without a head, these types grow on the torso."""
_RARE = ("trunk", "frill", "sac", "sail", "bladder", "mouth")
_SITES = {"head": "heads", "tail": "tail", "leg": "legs", "body": "torso"}
_SITES_ON = {"head": "face", "neck": "neck", "tail": "tail"}


def has_odd_frame(root: Part) -> bool:
    """Return whether the torso stands on its end, or has no head."""
    return stands_on_end(root.one("torso")) or not any(each.many("head") for each in (root, *root.many("body")))


def is_ordinary(branch: Branch) -> bool:
    """Return whether an ordinary animal could have this part here. It may be moved a little, but not copied."""
    kind, part = branch.kind, branch.part
    if kind is CARRIED_TORSO:
        return is_rear(part) and part["somites"] == 1 and branch.path[-1][1] == 0  # This is an insect's abdomen.
    if not kind.attachment:
        return True
    if not branch.at_home or kind.name in _RARE or part["symmetry"] != kind.by_name["symmetry"].default:
        return False
    return not kind.bare_first or not (branch.path[-1][1] or part.values.get("stalk"))


def site_of(branch: Branch) -> str:
    """Name the region of the body that a part is in: heads, face, neck, back, torso, limbs, legs or tail."""
    names = [name for name, _ in branch.path]
    first, *carried = names[1:] if names[0] == CARRIED_TORSO.name and names[1:] else names
    if carried and first in _SITES_ON:
        return _SITES_ON[first]
    return _SITES.get(first, "limbs" if first in LIMBS else "back")


def oddities(root: Part) -> set[str]:
    """Return the sites at which the body is strange. An odd frame is `plan`, with its face, rings and bladder."""
    found, odd_frame = set(), has_odd_frame(root)
    for branch in branches(root):
        if branch.kind.name == "head" and not (branch.part.many("eye") and branch.part.many("jaw")):
            found.add("face")
        if not is_ordinary(branch) and not (odd_frame and len(branch.path) == 1 and _suits_odd_frame(branch, root)):
            found.add(site_of(branch))
    return found | {"plan"} if odd_frame else found


def _suits_odd_frame(branch: Branch, root: Part) -> bool:
    if branch.kind.name in (*FACE, "bladder"):
        return not root.many("head")
    return branch.kind.name in LIMBS and copy_count(branch.part) > 2 and stands_on_end(root.one("torso"))
