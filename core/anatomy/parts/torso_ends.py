"""Finds the torso that a usual head, its neck, or a usual tail grows from. The genome lists them all on its root."""

from beastwright.core.anatomy.parts.carried_torso import CARRIED_TORSO, is_rear
from beastwright.core.anatomy.parts.head.placement import HEAD
from beastwright.core.anatomy.parts.tail import TAIL
from beastwright.core.genes.part import Part


def end_torso(root: Part, rear: bool, before: int | None = None) -> int | None:
    """Return the index of the hindmost or foremost extra torso. With `before`, later ones are left out."""
    torsos = root.many(CARRIED_TORSO.name)[:before]
    return max((index for index, torso in enumerate(torsos) if is_rear(torso) == rear), default=None)


def carrying_torso(root: Part, name: str, index: int) -> int | None:
    """Return the index of the extra torso that one of the root's parts grows from, if it grows from one."""
    part = root.many(name)[index]
    if name == CARRIED_TORSO.name:
        return end_torso(root, is_rear(part), before=index)
    if name == "neck":
        heads = (carrying_torso(root, "head", each) for each in range(len(root.many("head"))))
        return next((torso for torso in heads if torso is not None), None)
    for definition in (HEAD, TAIL):
        if name == definition.type.name and definition.is_usual and definition.is_usual(part):
            return end_torso(root, rear=definition is TAIL)
    return None
