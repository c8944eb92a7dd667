"""The genes of joints that an artist has moved, such as `joint.leg1_shin_L.z`. They belong to no part."""

import re
from collections.abc import Mapping, Sequence

from beastwright.core.genes.builders import optional

JointOffsets = tuple[tuple[str, tuple[float, ...]], ...]
"""Each joint's name comes with its offset along x, y and z, in fractions of the creature's size. They are sorted."""

OFFSET = optional("joint.offset", "Joint offset", "How far a joint is moved, against the size.", 0.0, (-1, 1))
_KEY = re.compile(r"joint\.(\w{1,100})\.([xyz])")
_DECIMALS = 5


def is_offset(key: object) -> bool:
    return isinstance(key, str) and key.startswith("joint.") and bool(_KEY.fullmatch(key))


def joint_offsets(by_name: Mapping[str, Sequence[float]]) -> JointOffsets:
    """Round and limit the offsets, and leave out those that are 0."""
    low, high = OFFSET.limits
    rounded = {
        name: tuple(min(max(round(value, _DECIMALS), low), high) + 0.0 for value in offset)
        for name, offset in by_name.items()
    }
    return tuple(sorted((name, offset) for name, offset in rounded.items() if any(offset)))


def offsets_in(genes: Mapping[str, object]) -> JointOffsets:
    by_name: dict[str, list[float]] = {}
    for key in filter(is_offset, genes):
        _, name, axis = key.split(".")
        by_name.setdefault(name, [0.0, 0.0, 0.0])["xyz".index(axis)] = OFFSET.checked(genes[key], key)
    return joint_offsets(by_name)


def offset_genes(offsets: JointOffsets) -> dict[str, float]:
    return {
        f"joint.{name}.{axis}": value
        for name, offset in offsets
        for axis, value in zip("xyz", offset, strict=True)
        if value
    }
