"""Digests of the artist's work in a creature, by which two exports are compared."""

from collections.abc import Iterable
from typing import Any

from beastwright.core.creature import Creature
from beastwright.core.digests import digest

_KINDS = {
    "creature": "a creature or shape",
    "mesh": "a bound mesh or its painted weights",
    "clip": "clips",
    "pose": "poses",
    "mark": "stars, tags or notes",
    "parent": "parents",
    "source": "the embedded creature",
}


def work_in(creature: Creature) -> frozenset[str]:
    """One file can replace another with nothing lost if its work includes all of the other's."""
    fields, mark = creature.animation.to_fields(), creature.mark
    poses = {**fields["poses"], None: fields["pose"]}
    kinds: dict[str, Iterable[Any]] = {
        "creature": [(creature.name, creature.genome_digest)],
        "parent": range(len(creature.parents)),
        "pose": (item for item in poses.items() if item[1] is not None),
        "clip": fields["clips"].items(),
        "mark": [*mark.tags, *mark.note.splitlines(), *filter(None, [mark.stars])],
        "mesh": filter(None, creature.bound or ()),
    }
    return frozenset(f"{kind}:{digest(item)}" for kind, items in kinds.items() for item in items)


def described(work: Iterable[str]) -> str:
    kinds = {item.partition(":")[0] for item in work}
    return " and ".join(words for kind, words in _KINDS.items() if kind in kinds) or "work"
