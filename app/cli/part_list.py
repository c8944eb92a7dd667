"""Lists the body parts of a genome for `info`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from beastwright.core.anatomy.plan import is_usual, plan_of
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome, labelled
from beastwright.core.genetics.schema import CREATURE

_TORSO, _NECK = "torso", "neck"


class ListedPart(NamedTuple):
    id: str
    type: str
    parent: str | None
    symmetry: str
    copies: int
    """The whole body has this many of it."""


def list_parts(genome: Genome) -> list[ListedPart]:
    """A parent comes before what it carries. All heads share one neck part, which is listed with the first."""
    root = labelled(genome.root)
    torsos, instances = plan_of(root)
    ids = {"spine": _TORSO} | {torso.name: torso.part.key for torso in torsos}
    hosts = {instance.part.key: ids[instance.host] for instance in instances if instance.host in ids}
    listed = [ListedPart(_TORSO, _TORSO, None, "single", 1)]
    listed += [ListedPart(torso.part.key, _TORSO, ids[torso.host], "single", 1) for torso in torsos]
    listed += _carried(root.one(_TORSO), CREATURE.child_types[_TORSO], _TORSO, 1, hosts)
    listed += _carried(root, CREATURE, _TORSO, 1, hosts)
    for torso in torsos:
        listed += _carried(torso.part, CREATURE.child_types["body"], torso.part.key, 1, hosts)
    if not (heads := [part for part in listed if part.type == "head"]):
        return listed
    neck = heads[0]._replace(id=_NECK, type=_NECK, copies=sum(head.copies for head in heads))
    listed.insert(listed.index(heads[0]), neck)
    listed = [part._replace(parent=_NECK) if part in heads and part.parent == neck.parent else part for part in listed]
    return [*listed, *_carried(root.one(_NECK), CREATURE.child_types[_NECK], _NECK, neck.copies, hosts)]


def summary(parts: Sequence[ListedPart]) -> str:
    """Return a line such as `torso, neck ×3, head ×3, leg ×4`."""
    counts = Counter[str]()
    for part in parts:
        counts[part.type] += part.copies
    return ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in counts.items())


def _carried(
    carrier: Part, kind: PartType, carrier_id: str, carriers: int, hosts: Mapping[str, str]
) -> Iterator[ListedPart]:
    """Yield what `carriers` copies of a part carry. What every such part has, as an arm has a hand, is left out."""
    home = kind.name if kind.name != "body" else ""
    for inner in kind.types_on(carrier):
        if not inner.visible or not isinstance(inner.count, Gene) or inner.name == "body":
            continue
        definition = DEFINITIONS.get(inner.name)
        for index, part in enumerate(carrier.many(inner.name)):
            usual = definition is not None and is_usual(definition, part, home, kind is CREATURE)
            copies = carriers * copy_count(part)
            if usual and not index:  # Only the first set of eyes on a head has several pairs.
                copies *= int(part.values.get("pairs", 1))
            if not (usual and definition and definition.at_end):
                copies *= int(carrier.values.get("somites", 1))
            yield ListedPart(part.key, inner.name, hosts.get(part.key, carrier_id), symmetry_of(part), copies)
            yield from _carried(part, inner, part.key, copies, hosts)
