"""Locks, which make every child copy a part exactly from one creature."""

from collections.abc import Iterable, Mapping

from beastwright.core.anatomy.census import MAX_JOINTS, joint_count
from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.schema import CREATURE

Locks = Mapping[str, Part]
"""This maps a part's key to the whole genome that the part is copied from."""

SIZE = "size"
_KINDS = {kind.key: kind for kind in CREATURE.walk()}
_INNER = (*_KINDS["head"].parts, _KINDS["torso.hump"])
LOCKABLE = {kind.key: kind.label for kind in CREATURE.parts} | {SIZE: "Size"} | {k.key: k.label for k in _INNER}
"""This maps the keys of lockable parts to their labels. Nested parts come last."""
_REMOVAL_ORDER = ("tentacle", "wing", "arm", "fin", "leg", "tail")


def lock_key(word: str) -> str:
    """Return the key for a word that the user typed, such as `leg` for `legs` and `head.horn` for `horns`."""
    plain = word.strip().lower()
    for key in LOCKABLE:
        if {plain, plain.removesuffix("s"), plain.removesuffix("e")} & {key, key.rpartition(".")[2]}:
            return key
    raise GeneError(f"There is no part {quoted(word)}. Use one of {', '.join(k.rpartition('.')[2] for k in LOCKABLE)}.")


def all_but(free: Iterable[str]) -> list[str]:
    """Return the locks that leave only `free` to vary. `head.*` means the head's genes without its child parts."""
    free = set(free)
    opened = {key.partition(".")[0] for key in free if "." in key} - free
    inner = [kind.key for key in sorted(opened) for kind in _KINDS[key].parts]
    outer = [f"{key}.*" if key in opened else key for key in LOCKABLE if "." not in key]
    return [key for key in (*outer, *inner) if key not in free]


def locked(root: Part, locks: Locks) -> Part:
    """Copy in the locked parts. Unlocked limbs are removed if the result has too many joints."""
    for key in sorted(locks):
        root = with_part_from(root, locks[key], key)
    for name in _REMOVAL_ORDER:
        while locks and name not in locks and root.many(name) and joint_count(root) > MAX_JOINTS:
            root = root.with_parts(**{name: root.many(name)[:-1]})
    if locks and joint_count(root) > MAX_JOINTS:
        raise GeneError(f"The locked parts together are over the limit of {MAX_JOINTS:,} joints. Unlock one.")
    return root


def free_genes(root: Part, locks: Iterable[str]) -> int:
    locked_keys = set(locks)

    def count(kind: PartType, part: Part) -> int:
        own = 0 if (f"{kind.key}.*" if kind.key else SIZE) in locked_keys else len(part.values)
        inner = [each for each in kind.parts if each.key not in locked_keys]
        return own + sum(1 + sum(count(each, item) for item in part.many(each.name)) for each in inner)

    return count(CREATURE, root)


def with_part_from(part: Part, donor: Part, key: str) -> Part:
    """Copy from the donor the genes that one lock's key covers."""
    name, _, rest = key.partition(".")
    if name in (SIZE, "*"):
        return Part(donor.values, part.parts)
    items = (with_part_from(part.one(name), donor.one(name), rest),) if rest else donor.many(name)
    return part.with_parts(**{name: items})
