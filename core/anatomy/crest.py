"""A row of spines down the neck, back and tail."""

import math
from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.body import Chain, Material, Role
from beastwright.core.anatomy.shaping import section, spike
from beastwright.core.anatomy.solids import Solids
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, cross, length, sample, shares_along, unit

_COVERED = {Role.NECK: (0.35, 1.0), Role.SPINE: (0.0, 1.0), Role.TAIL: (0.1, 0.85)}
_MOST_SPINES = 10  # on one chain


def with_crest(chain: Chain, crest: Part, girth: float) -> Chain:
    if chain.role not in _COVERED:
        return chain
    flesh, (start, end) = chain.flesh, _COVERED[chain.role]
    span = float(length(np.diff(flesh.points, axis=0)).sum()) * (end - start)
    count = min(max(round(span / (0.62 * girth * crest["breadth"])), 1), _MOST_SPINES)
    at, shares = start + (end - start) * (np.arange(count) + 0.5) / count, shares_along(flesh.points)
    headward = unit(sample(at, shares, np.gradient(flesh.points, axis=0))) * (-1 if chain.role is Role.TAIL else 1)
    dorsal = cross(headward, LEFT)
    roots = Solids.of(flesh, chain.masses).surface(sample(at, shares, flesh.points), dorsal)
    thickness = sample(at, shares, flesh.radii)[:, 1]
    cos, sin = math.cos(crest["sweep"]), math.sin(crest["sweep"])
    spines = []
    for root, up, ahead, under in zip(roots, dorsal, headward, thickness.tolist(), strict=True):
        scale = girth * min(under / girth, 1.1) ** 0.6
        radii = section(crest) * (0.09 * scale, 0.24 * scale)
        buried = min(float(radii[1]) * 0.7, under)
        toward, bend = up * cos - ahead * sin, -ahead * cos - up * sin
        size = 0.6 * scale * crest["length"] + buried
        spines.append(spike(root - toward * buried, toward, bend, LEFT, size, radii, 0.5, Material.ACCENT))
    return replace(chain, ornaments=(*chain.ornaments, *spines))
