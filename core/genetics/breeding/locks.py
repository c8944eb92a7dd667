"""Locks, which make every child copy a part exactly from one creature."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from beastwright.core.anatomy.census import excess
from beastwright.core.anatomy.parts.dial_genes import DIAL_GENES
from beastwright.core.anatomy.parts.hide import HIDE_GENES
from beastwright.core.errors import GeneError
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import Branch, branches, parts_by_type
from beastwright.core.genetics.breeding.gene_mask import PARTS, GeneMask
from beastwright.core.genetics.breeding.structure_bounds import breaches
from beastwright.core.genetics.breeding.trimming import trimmed
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import ATTACHABLE, CARRIED_TORSO, CREATURE, GENES, LEG_STYLE, LIMBS

Locks = Mapping[str, Part]
"""This maps a key of a gene mask to the whole genome that those genes are copied from."""

_CARRIERS = (*LIMBS, "bladder", "tail", "neck", "head", CARRIED_TORSO.key)
"""Each of these types is more likely to carry an earlier one than to be carried by it."""
DIAL_KEYS = tuple(gene.key for gene in DIAL_GENES)
COVERING_KEYS = ("coat.gloss", "coat.shag", *(f"coat.{gene.key}" for gene in HIDE_GENES))


def all_but(free: Iterable[str]) -> list[str]:
    """Return the locks that leave only `free` to vary. `head.*` means the head's genes without its child parts.

    The dials are always locked. A free coat is only its colours and markings, so its covering is locked too.
    """
    free = set(free)
    opened = {key.partition(".")[0] for key in free if "." in key} - free
    inner = [kind.key for key in sorted(opened) for kind in CREATURE.child_types[key].parts]
    if free.intersection(LIMBS) and CARRIED_TORSO.key not in free:  # A centaur's arms are on its second torso.
        opened.add(CARRIED_TORSO.key)
    outer = [f"{key}.*" if key in opened else key for key in PARTS if "." not in key]
    return [key for key in (*outer, *inner, *DIAL_KEYS, *(COVERING_KEYS if "coat" in free else ())) if key not in free]


def locked(root: Part, locks: Locks) -> Part:
    """Copy in the locked parts. Unlocked parts are removed if the result is over a limit."""
    if not locks:
        return root
    mask = GeneMask(tuple(locks))
    for key in sorted(locks.keys() - GENES.keys(), key=_precedence):
        root = with_part_from(_with_carriers(root, locks[key], key, mask), locks[key], key)
    for _, same_donor in groupby((key for key in locks if key in GENES), lambda key: id(locks[key])):
        genes = tuple(same_donor)
        root = GeneMask(genes).copied(root, locks[genes[0]])

    def is_locked(branch: Branch) -> bool:
        kind, keys = CREATURE, []
        for name, _ in branch.path:
            kind = kind.child_types[name]
            keys.append(kind.key)
        carried = (each.kind.key for each in branches(branch.part, branch.kind))
        return any(map(mask.has, (*keys, f"{kind.key}.count", *carried)))

    root = trimmed(root, is_locked)
    if problem := excess(root):
        raise GeneError(f"The locked parts do not fit together. Unlock one, because {problem}")
    return root


def overruled(locks: Locks, ranges: Ranges) -> list[str]:
    """Return the keys of the ranges that the artist has set, and that some locked value lies outside."""
    found = set[str]()
    for key, donor in locks.items():
        mask = GeneMask((key,))
        found.update(filter(mask.has, breaches(donor, ranges)))
        for gene, value in mask.values(donor):
            low, high = ranges.bounds.get(gene.key, (value, value))
            if gene is LEG_STYLE and not ranges.chances()[int(value)]:
                found.add(gene.key)
            if not low <= value <= high and not (gene.name == "count" and gene.key.split(".")[-2] in ATTACHABLE):
                found.add(gene.key)
    return sorted(found)


def free_genes(root: Part, locks: Iterable[str]) -> int:
    return sum(1 for _ in GeneMask(tuple(locks)).values(root, masked=False))


def with_part_from(root: Part, donor: Part, key: str) -> Part:
    """Copy from the donor the genes that one lock's key covers."""
    return GeneMask((key,)).copied(root, donor)


def _precedence(key: str) -> tuple[bool, bool, int, str]:
    """A later lock overrides an earlier one. A carrier keeps its guests, but `head.horn` overrides `head`."""
    return not key.endswith("*"), "." in key, _CARRIERS.index(key) if key in _CARRIERS else -1, key


def _with_carriers(root: Part, donor: Part, key: str, locks: GeneMask) -> Part:
    """Add the donor's part that carries the locked part, if the child has none of that type."""
    for name in _CARRIERS:
        lacking = not root.many(name) and not locks.has(f"{name}.count")
        if lacking and key != name and parts_by_type(Part({}, {name: donor.many(name)}))[key]:
            root = root.with_parts(**{name: donor.many(name)})
    return root
