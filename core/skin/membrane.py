"""Builds a closed mesh for the membrane of a wing, a fin or a sail."""

import numpy as np

from beastwright.core.anatomy.body import Coat
from beastwright.core.anatomy.geometry.primitives import Material, Membrane
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.mesh import Mesh, grid_faces, vertex_normals
from beastwright.core.skin.vertex_colour import material_swatches, mix
from beastwright.core.vectors import length

_BILLOW = 0.05  # A panel bulges by this fraction of its width.


def loft_membrane(membrane: Membrane, owner: int, part: int, coat: Coat, columns: int, rows: int) -> Mesh:
    """Build a thin closed slab, with `columns` strips between each two ribs and `rows` along them."""
    ribs = membrane.ribs
    if membrane.rayed:
        columns, rows = 2, max(rows // 2, 3)
    panels = len(ribs) - 1
    across = np.arange(panels * columns + 1) / columns
    panel = np.minimum(across.astype(int), panels - 1)
    fraction = across - panel
    slack = 4 * fraction * (1 - fraction)
    gaps, spans = length(np.diff(ribs[:, -1], axis=0)), length(ribs[1:, -1] - ribs[1:, 0])
    reach = 0.985 - 0.36 * membrane.scallop * slack * np.minimum(gaps / spans, 1)[panel]
    along = reach[:, None] * np.linspace(0, 1, rows + 1) * (ribs.shape[1] - 1)
    node = np.minimum(along.astype(int), ribs.shape[1] - 2)
    step = (along - node)[..., None]
    inner, outer = (
        ribs[rib[:, None], node] * (1 - step) + ribs[rib[:, None], node + 1] * step for rib in (panel, panel + 1)
    )
    sheet = inner + (outer - inner) * fraction[:, None, None]
    top = grid_faces(len(across), rows + 1)
    if membrane.mirrored:  # The right wing uses the same diagonals as the left, with the winding reversed.
        top = top[:, ::-1]
    facing = vertex_normals(sheet.reshape(-1, 3), top)
    belly = (length(outer - inner) * slack[:, None] * np.linspace(0, 1, rows + 1)).reshape(-1, 1)
    middle = sheet.reshape(-1, 3) + facing * belly * _BILLOW
    facing = vertex_normals(middle, top)

    count = len(middle)
    grid = np.arange(count).reshape(len(across), rows + 1)
    rim = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    if membrane.mirrored:
        rim = rim[::-1]
    following = np.roll(rim, -1)
    walls = np.stack([following, rim, rim + count, following, rim + count, following + count], axis=1).reshape(-1, 3)
    strength = np.minimum(slack[:, None] ** 0.7 * (0.45 + 0.75 * np.linspace(0, 1, rows + 1)), 1).ravel()
    if membrane.rayed:
        strength = ((0.68 + 0.32 * slack[:, None]) * np.linspace(0.1, 1.1, rows + 1) ** 0.6).ravel()
    swatch = material_swatches(coat)[membrane.material]
    veining = 0.35 if membrane.material is Material.GLASS else 0.7
    colours = linear_rgb(mix(0.85 * coat.main, swatch[:3], 1 - veining * (1 - strength)))
    return Mesh(
        np.vstack([middle + facing * membrane.thickness, middle - facing * membrane.thickness]),
        np.vstack([top, top[:, ::-1] + count, walls]),
        np.vstack([facing, -facing]),
        np.tile(colours, (2, 1)),
        np.full(2 * count, owner),
        np.full(2 * count, part),
        np.tile([-1, 0, swatch[3], 1], (2 * count, 1)),
    )
