"""Builds the proxy mesh, which has one closed primitive for each segment, and the ornaments and membranes."""

from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Detail, SweptTube
from beastwright.core.skin.cage.assemble import collected
from beastwright.core.skin.cage.builder import CageBuilder
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.cage.shells import CAGE_SIDES, add_membrane, add_tubes
from beastwright.core.vectors import Floats, fractions_along, length, sample

_SIDES = {Detail.PLAIN: 8, Detail.PROMINENT: 16, Detail.BROAD: 24, Detail.KEEN: 16}
_SHARES = np.array([0.04, 0.5, 0.96])  # A primitive stops short of its joints, so neighbours share no ring.
_BULGE = np.array([[0.95], [1.02], [0.95]])


def build_proxy(body: Body, draft: bool = False) -> Cage:
    """A draft has fewer sides, and is meant for thumbnails."""
    builder = CageBuilder(body)
    tubes = [(tube, owner) for owner, chain in enumerate(body.chains) for tube in (*_primitives(chain), *chain.tubes)]
    add_tubes(builder, tubes, CAGE_SIDES if draft else _SIDES)
    for owner, chain in enumerate(body.chains):
        ribs = [body.index[rib.name] for rib in body.on(chain, ChainType.TRAILING)]
        for membrane in chain.membranes:
            add_membrane(builder, membrane, owner, [body.index[chain.parent or ""], *ribs] if ribs else None)
    return Cage(body, collected(builder))


def _primitives(chain: Chain) -> list[SweptTube]:
    profile = chain.profile
    if chain.role in (
        ChainType.HEAD,
        ChainType.JAW,
        ChainType.EAR,
        ChainType.LOBE,
    ):  # These have one segment and keep their shape.
        return [replace(profile, detail=max(profile.detail, Detail.PROMINENT))]
    table = np.zeros((len(profile.points), 9))
    table[:, :3], table[:, 3:5], table[:, 8] = profile.points, profile.radii, profile.extremity
    table[:, 5:8] = 0 if profile.underside is None else profile.underside
    fractions = fractions_along(profile.points)
    tubes = []
    for start, end in zip(*_segment_spans(chain, fractions), strict=True):
        rows = sample(start + (end - start) * _SHARES, fractions, table)
        tube = SweptTube(
            rows[:, :3], rows[:, 3:5] * _BULGE, profile.side_axis, profile.material, rows[:, 5:8], rows[:, 8]
        )
        tubes.append(replace(tube, detail=Detail.PROMINENT if chain.blend else Detail.PLAIN))
    return tubes


def _segment_spans(chain: Chain, tube_fractions: Floats) -> tuple[Floats, Floats]:
    """Return where each segment starts and ends along the tube. The last one runs to the end."""
    if chain.role is ChainType.LEG:  # A leg's tube has a point at every joint and one between.
        starts = tube_fractions[: 2 * len(chain.bones) : 2]
    else:
        spans = length(np.diff(chain.joints, axis=0))
        buried = length(chain.joints[0] - chain.profile.points[0])  # A finger's tube starts inside the palm.
        starts = np.append(0, buried + np.cumsum(spans[:-1])) / max(chain.profile_length, buried + spans.sum())
    return starts, np.append(starts[1:], 1.0)
