"""Shades a realistic creature's coat as an animal's is shaded. Colours are in OKLab."""

from dataclasses import replace

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.appearance import Coat, Covering
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import EXTREMITY, MATERIAL, OWNER, POSITION, TINTING, UNDERSIDE
from beastwright.core.vectors import Floats, Ints, ease, smoothstep

_MUTED_POINTS, _MUTED_MEMBRANES, _TOWARD_MAIN = np.array([0.8, 0.6, 0.6]), np.array([0.84, 1, 1]), 0.22
_PAD, _INNER_EAR, _BARE_FACE = np.array([[0.27, 0.016, 0.012], [0.33, 0.05, 0.025], [0.3, 0.012, 0.012]])
_BEAK = np.array([0.74, 0.02, 0.085])
# The back and the feet have these fractions of the coat's lightness and chroma. The flanks are warmed by this much.
_SHADED, _WARMTH = np.array([0.7, 0.62, 0.62]), np.array([0.03, 0.009, 0.015])
_SOCKET = 0.5
_SOCKET_RADII = 2.1, 1.3  # A socket darkens between these many radii from the centre of its eye.
_UNSHADED_LID = 1.0, 0.82  # A round eye, whose lower lid is open by the first of these radians, has no dark socket.


def muted(coat: Coat, realism: float) -> Coat:
    """Make the points and the membranes darker, and nearer to the main colour."""
    accent, membrane = (
        own + realism * ((own + _TOWARD_MAIN * (coat.main - own)) * factors - own)
        for own, factors in ((coat.accent, _MUTED_POINTS), (coat.membrane, _MUTED_MEMBRANES))
    )
    return replace(coat, accent=accent, membrane=membrane)


def shaded(body: Body, quads: Quads, normals: Floats, colours: Floats) -> Floats:
    """Darken the back, the feet and the eye sockets, warm the flanks, and colour the bare parts.

    The normals and colours are (3, v).
    """
    assert body.hide
    table, owners = quads.table, quads.table[:, OWNER].astype(int)
    coated = (table[:, MATERIAL] <= float(Material.SHELL)) * (1 - table[:, TINTING])
    under, extremity = soa.dot(normals, soa.unit(table[:, UNDERSIDE].T)), table[:, EXTREMITY]

    def on(*roles: ChainType) -> Floats:
        return np.array([1.0 * (chain.role in roles) for chain in body.chains]).take(owners)

    face, limbs = on(ChainType.HEAD, ChainType.JAW), on(ChainType.LEG, ChainType.ARM, ChainType.FINGER)
    axial = on(ChainType.SPINE, ChainType.NECK, ChainType.TAIL, ChainType.TORSO, ChainType.HEAD)
    dark = axial * smoothstep(-0.45, -0.95, under) * (0.3 + 0.7 * body.coat.saddle) * (1 - 0.3 * face)
    dark += 0.7 * limbs * smoothstep(0.25, 0.95, extremity) * (not body.own_colours)
    masked = body.hide.body is Covering.FUR and body.hide.face is Covering.SKIN
    realism = body.hide.realism
    natural: Floats = colours + _WARMTH[:, None] * (realism * coated * (1 - 0.6 * limbs) * smoothstep(-0.7, 0.3, under))
    natural += (colours * _SHADED[:, None] - natural) * (realism * coated * dark)

    def tint(vertices: Ints, target: Floats, fractions: Floats) -> None:
        if len(vertices):
            before = natural.take(vertices, axis=1)
            natural[:, vertices] = before + (target.reshape(3, -1) - before) * (realism * fractions)

    if masked:
        bare = np.flatnonzero(face > 0)
        tint(bare, _BARE_FACE, 0.75 * coated[bare] * smoothstep(0.08, 0.2, extremity[bare]))
    sockets, nearness = _near_eyes(body, table[:, POSITION].T)
    tint(sockets, colours.take(sockets, axis=1) * _SOCKET, coated[sockets] * nearness)
    if not body.own_colours:
        beak = np.flatnonzero((face > 0) & (table[:, MATERIAL] == float(Material.ACCENT)))
        tint(beak, _BEAK, 0.7 * (1 - table[beak, TINTING]) * smoothstep(0.75, 0.4, extremity[beak]))
    ears = np.flatnonzero(on(ChainType.EAR) > 0)
    tint(ears, (_INNER_EAR + 0.6 * body.coat.main) / 1.6, 0.85 * coated[ears] * smoothstep(0.1, 0.9, under[ears]))
    soles = np.flatnonzero((pads := pads_of(body, quads, normals.T)) > 0)
    tint(soles, _PAD, 0.9 * pads[soles])
    return natural


def pads_of(body: Body, quads: Quads, normals: Floats) -> Floats:
    """Return 1 on the soles of the feet and toes, and 0 elsewhere."""
    ankles = np.array([chain.joints[-2, 1] * (chain.role is ChainType.LEG) for chain in body.chains])
    owners, heights = quads.table[:, OWNER].astype(int), quads.table[:, POSITION][:, 1]
    soft = np.array([chain.style != "arachnid" for chain in body.chains])[owners]
    skin = np.arange(len(owners)) < quads.skin_vertices
    return np.asarray(skin * soft * (heights < 0.4 * ankles[owners]) * smoothstep(-0.25, -0.6, normals[:, 1]))


def _near_eyes(body: Body, positions: Floats) -> tuple[Ints, Floats]:
    """Return those of the points (3, v) that are in an eye's socket, and how far in each is, up to 1."""
    nearness = np.zeros(positions.shape[1])
    for eye in (eye for chain in body.chains for eye in chain.eyes if eye.lids):
        assert eye.lids
        centre, radius = np.asarray(eye.globe), float(eye.radii.max())
        level = np.flatnonzero(np.abs(positions[1] - centre[1]) < _SOCKET_RADII[0] * radius)
        radii = soa.length(positions.take(level, axis=1) - centre[:, None]) / radius
        depths = smoothstep(*_SOCKET_RADII, radii) * ease(*_UNSHADED_LID, eye.lids.lower)
        nearness[level] = np.maximum(nearness[level], depths)
    sockets = np.flatnonzero(nearness > 0)
    return sockets, nearness[sockets]
