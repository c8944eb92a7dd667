"""Repairs a genome that is over a limit by removing its most expendable parts."""

from collections.abc import Callable

from beastwright.core.anatomy.census import MAX_DEPTH, MAX_JOINTS, census, excess
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import Branch, branches, one_fewer
from beastwright.core.genetics.schema import LIMBS

_JOINTED = ("trunk", *LIMBS, "tail", "body", "head")


def trimmed(root: Part, kept: Callable[[Branch], bool] = lambda branch: False) -> Part:
    """Remove copies and parts until the genome is valid, or only those that are `kept` are in the way."""
    while problem := excess(root):
        free = sorted((each for each in branches(root) if _can_go(each) and not kept(each)), key=_worth)
        counts = census(root)
        if counts["depth"] > MAX_DEPTH:
            options = (one_fewer(root, each) for each in free if len(each.path) > MAX_DEPTH)
        elif counts["joint"] > MAX_JOINTS:
            options = (one_fewer(root, each) for each in free if each.kind.name in _JOINTED)
        else:
            options = (fewer for each in free if excess(fewer := one_fewer(root, each)) != problem)
        if (smaller := next(options, None)) is None:
            break
        root = smaller
    return root


def _can_go(branch: Branch) -> bool:
    return not isinstance(branch.kind.count, int)


def _worth(branch: Branch) -> tuple[bool, int, int, int]:
    """Guests go first, the deepest before the rest, and legs, tails and heads last."""
    name, index = branch.path[-1]
    return branch.at_home, -len(branch.path), _JOINTED.index(name) if name in _JOINTED else -1, -index
