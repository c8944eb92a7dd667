"""Predicts the names of a genome's chains and bones without building a body. The names leave out the side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beastwright.core.anatomy.body import ChainType, numbered
from beastwright.core.anatomy.parts.arm import arm_bones
from beastwright.core.anatomy.parts.leg import leg_bones
from beastwright.core.genetics.genome import Part


class ChainNames(NamedTuple):
    role: ChainType
    identity: str
    """This identifies the part that the chain is built from."""
    name: str
    bones: dict[str, str]
    """This maps identities to bone names, from the root outward. A hand or a foot comes last."""


def chain_names(root: Part) -> Iterator[ChainNames]:
    """Yield every chain but the spine, head and jaw, whose names never change. The parts must have identities."""
    for role in (ChainType.NECK, ChainType.TAIL):
        for part in root.many(role):
            yield _segmented(role, part, role.value, role.value)
    for ear in root.one("head").many("ear"):
        yield ChainNames(ChainType.EAR, ear.identity, "ear", {})
    legs = _from_rear(root.many("leg"))
    for number, leg in enumerate(legs, 1):
        *upper, foot = (f"leg{number}_{bone}" for bone in leg_bones(leg, number, len(legs)))
        bones = {f"{leg.identity}.bone.{index}": bone for index, bone in enumerate(upper)}
        yield ChainNames(ChainType.LEG, leg.identity, f"leg{number}", bones | {leg.one("foot").identity: foot})
    for name, arm in _from_front(root, "arm"):
        parts = (*arm.many("segment"), arm.one("hand"))
        bones = {part.identity: f"{name}_{bone}" for part, bone in zip(parts, arm_bones(len(parts) - 1), strict=True)}
        yield ChainNames(ChainType.ARM, arm.identity, name, bones)
        for number, finger in enumerate(arm.many("finger"), 1):
            yield _segmented(ChainType.FINGER, finger, f"{name}_finger{number}", f"{name}_finger{number}_")
    for name, wing in _from_front(root, "wing"):
        yield _segmented(ChainType.WING, wing, name, f"{name}_main")
        for number, segment in enumerate(wing.many("segment"), 1):
            rib = f"{name}_trailing{number}"
            yield _segmented(ChainType.TRAILING, segment.one("trailing"), rib, f"{rib}_")
    for name, fin in _from_front(root, "fin"):
        yield ChainNames(ChainType.FIN, fin.identity, name, {})
    for name, tentacle in _from_front(root, "tentacle"):
        yield _segmented(ChainType.TENTACLE, tentacle, name, f"{name}_")


def _segmented(role: ChainType, part: Part, name: str, bone_stem: str) -> ChainNames:
    identities = [segment.identity for segment in part.many("segment")]
    bones = dict(zip(identities, numbered(bone_stem, len(identities)), strict=True))
    return ChainNames(role, part.identity, name, bones)


def _from_rear(parts: Sequence[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: part["place"])


def _from_front(root: Part, kind: str) -> list[tuple[str, Part]]:
    return [(f"{kind}{number}", part) for number, part in enumerate(reversed(_from_rear(root.many(kind))), 1)]
