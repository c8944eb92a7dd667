"""Grows a wing and its membrane as one tube. Each ring runs round the arm, and back along both sides of the web."""

from collections.abc import Callable

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.skin.cage.axis import girth_of
from beastwright.core.skin.cage.builder import (
    CENTRE,
    FITTED,
    INFLATED,
    MATERIAL,
    OTHER,
    OWNER,
    POSITION,
    SHARE,
    TINT,
    TINTING,
    CageBuilder,
    Patch,
    Rings,
    filled_cap,
    tube_rows,
)
from beastwright.core.skin.cage.holes import add_branch, best_hole, nearest_hole
from beastwright.core.vectors import Floats, cross, dot, length, smoothstep, unit

_CAP = 2, 7
_CHORD = np.array([1.0, 0.94, 0.76, 0.57, 0.38, 0.2, 0.08])  # These run from the trailing edge toward the arm.
_BONE = np.array([[-0.55, 0.85], [0.45, 0.95]])  # The arm's points are ahead of and above its centre by these radii.
_PANEL = np.array([0.0, 0.1, 0.3, 0.5, 0.7, 0.9])  # The first is a rib, and the second and last are beside one.
_BILLOW = 0.05  # A panel bulges by this fraction of its width.


def grow_wing(builder: CageBuilder, owner: int, host: Patch, outside: Callable[[Floats], Floats]) -> None:
    """Join a wing along its host's flank. `outside` gives the distances of points from that host."""
    rings, girth = _rings(builder.body, owner), girth_of(builder.body)
    clear = (outside(rings[:5, :, POSITION].reshape(-1, 3)).reshape(5, -1) > 0).mean(axis=1) > 0.85
    start = max(int(np.argmax(np.append(clear, True))), 1)
    root = rings[start - 1 : start + 1, :, POSITION].mean(axis=0)
    middle = root.mean(axis=0)

    def worth(faces: Floats) -> Floats:
        gaps = length(faces[:, None] - root).min(axis=1)
        return np.asarray(np.clip(0.9 - (gaps - gaps.min()) / (0.3 * girth), -0.5, 0.3))

    radius = float(length(root - middle).max())
    hole = best_hole(builder, host, middle, radius, worth, on_midline=False)
    hole = hole or nearest_hole(builder, host, middle, radius, on_midline=False)
    rings = rings[start if hole else 0 :]
    tube = Rings(np.concatenate(rings), [rings.shape[1]] * len(rings)).capped(filled_cap(rings[-1], _CAP), _CAP)
    add_branch(builder, hole, tube, None, on_midline=False, most=1)


def _rings(body: Body, owner: int) -> Floats:
    """Return the rows (rings, sides, columns) from the flank to the last rib. Each ring starts at the trailing edge."""
    wing = body.chains[owner]
    membrane, ribs = wing.membranes[0], body.on(wing, ChainType.TRAILING)
    lines, panels = membrane.ribs, len(ribs)
    panel = np.append(np.repeat(np.arange(panels), len(_PANEL)), [panels - 1] * 2)
    across = np.append(np.tile(_PANEL, panels), [1, 1.0])[:, None]
    thickness = np.array([0 * ribs[0].profile.radii[:, 0], *(rib.profile.radii.mean(axis=1) for rib in ribs)])
    table = np.concatenate([lines, thickness[..., None]], axis=-1)

    slack = 4 * across * (1 - across) * np.where(np.isin(across, _PANEL[[1, -1]]), 0.3, 1)
    gaps, spans = length(np.diff(lines[:, -1], axis=0)), length(lines[1:, -1] - lines[1:, 0])
    along = (
        (1 - 0.4 * membrane.scallop * slack * np.minimum(gaps / spans, 1)[panel, None]) * _CHORD * (lines.shape[1] - 1)
    )
    node = np.minimum(along.astype(int), lines.shape[1] - 2)
    step = (along - node)[..., None]
    inner, outer = (
        table[rib[:, None], node] * (1 - step) + table[rib[:, None], node + 1] * step for rib in (panel, panel + 1)
    )
    widths = length(outer[..., :3] - inner[..., :3]) + 1e-9
    shares = np.where(across == _PANEL[1], np.minimum(1.6 * inner[..., 3] / widths + 0.02, 0.16), across)
    shares = np.where(across == _PANEL[-1], 1 - np.minimum(1.6 * outer[..., 3] / widths + 0.02, 0.16), shares)
    sheet = inner + (outer - inner) * shares[..., None]
    on_rib = (across == 0) | (across == 1)
    depths = np.maximum(np.where(on_rib, 1.3 * sheet[..., 3], 0), membrane.thickness)

    joints = tube_rows(body, wing.profile, owner)
    arm = joints[panel] + (joints[panel + 1] - joints[panel]) * across
    radii = np.interp(panel + across[:, 0], np.arange(panels + 1), wing.profile.radii.mean(axis=1))[:, None]
    if wing.masses:
        radii *= 1 + 0.25 * np.sin(np.pi * np.minimum(panel[:, None] + across, 1))
    normal, steps = wing.profile.side_axis, unit(np.diff(wing.joints, axis=0))
    if dot(cross(steps[1], wing.joints[2] - lines[2, -1]), normal) < 0:
        normal = -normal
    corners = np.vstack([steps[:1], unit(steps[1:] + steps[:-1]), steps[-1:]])
    rounded = smoothstep(0.5, 0, across) * (corners[panel] - steps[panel]) + smoothstep(0.5, 1, across) * (
        corners[panel + 1] - steps[panel]
    )
    lead = cross(normal[None], unit(steps[panel] + rounded))

    points = sheet[..., :3] + normal * (_BILLOW * widths * slack * _CHORD)[..., None] * np.sign(normal[1] + 1e-9)
    behind = dot(arm[:, None, POSITION] - points, lead[:, None])
    points -= lead[:, None] * np.maximum(radii * (1.25 + _CHORD) - behind, 0)[..., None] * (_CHORD < 0.3)[:, None]
    points[-1] += cross(normal[None], unit(points[-1, :1] - points[-1, -1:])) * 1.4 * sheet[-1, :, 3:]
    arm[-1, POSITION] += steps[-1] * radii[-1]
    depths[-1] *= 0.6

    web = np.repeat(arm[:, None], len(_CHORD), axis=1)
    web[..., CENTRE], web[..., SHARE], web[..., INFLATED] = points, 1 - shares, 0
    carriers = np.array([body.index[wing.parent or ""], *(body.index[rib.name] for rib in ribs)])
    web[..., OWNER], web[..., OTHER] = carriers[panel + 1, None], carriers[panel, None]
    veining = 0.35 if membrane.material is Material.GLASS else 0.7
    strength = np.minimum(np.maximum(slack, 0.3) ** 0.7 * (0.45 + 0.75 * _CHORD), 1)
    web[..., MATERIAL], web[..., TINT] = Material.MAIN, membrane.material
    web[..., TINTING] = np.where(on_rib & (panel[:, None] + across > 0), 0, 1 - veining * (1 - strength))
    bone = np.repeat(arm[:, None], 2 * len(_BONE) + 1, axis=1)
    outline = np.vstack([_BONE * (1, -1), [1.1, 0], _BONE[::-1]])
    bone[..., POSITION] += radii[..., None] * (lead[:, None] * outline[:, :1] + normal * outline[:, 1:])
    bone[..., OWNER:] = joints[0, OWNER:]
    below, above = web.copy(), web.copy()
    below[..., POSITION], above[..., POSITION] = (points + way * normal * depths[..., None] for way in (-1, 1))
    below[:, 0, POSITION] = points[:, 0]
    rings = np.concatenate([below, bone, above[:, :0:-1]], axis=1)
    rings[..., FITTED] = 0
    return rings
