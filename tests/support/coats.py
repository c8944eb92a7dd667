"""The colours that a creature's textures should have, and those that an export's do have."""

import io

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from beastwright.core.colour import to_srgb
from beastwright.core.skin.mesh import LIGHT
from beastwright.rig.skinned_mesh import build_skinned_mesh


def coat_at(creature, points):
    """The unshaded sRGB, with markings, of the skin's nearest vertex to each point."""
    skinned_mesh = build_skinned_mesh(creature.genome)
    mesh, markings = skinned_mesh.mesh, skinned_mesh.markings
    colours = mesh.colours / mesh.finish[:, LIGHT, None]
    if markings:
        colours[markings.levels(markings.table) > 0] = markings.ink
    return to_srgb(colours[KDTree(mesh.positions).query(points)[1]])


def sampled(glb, use, uvs):
    """The texels, from 0 to 1, of a material's `use` of a texture."""
    picture = Image.open(io.BytesIO(glb.picture(glb.json["textures"][use["index"]]["source"])))
    return np.asarray(picture)[tuple((uvs * picture.width).astype(int).clip(0, picture.width - 1).T[::-1])] / 255
