"""Meshes as they might come back from an artist."""

import io

import manifold3d
import numpy as np
from PIL import Image, ImageDraw

from beastwright.core.skin.union import fuse
from beastwright.core.triangles import vertex_normals
from beastwright.rig.skinned_mesh import build_skinned_mesh

Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def png(colour, size=4):
    file = io.BytesIO()
    Image.new("RGB", (size, size), colour).save(file, "PNG")
    return file.getvalue()


def write_obj(path, positions, faces):
    with path.open("w") as file:
        np.savetxt(file, positions, "v %.7g %.7g %.7g")
        np.savetxt(file, faces + 1, "f %d %d %d")
    return path


def resculpted(creature, triangles=None):
    """The creature's solid, swollen and made lumpy. With `triangles`, divided until it has at least so many."""
    mesh = fuse(build_skinned_mesh(creature.genome, level=0).mesh)
    positions, faces, size = mesh.positions, mesh.faces, np.ptp(mesh.positions, axis=0).max()
    if triangles:
        solid = manifold3d.Manifold(manifold3d.Mesh(positions.astype("f4"), faces.astype("u4")))
        step = 2 * np.sqrt(4 * solid.surface_area() / (np.sqrt(3) * triangles))
        while (finer := solid.refine_to_length(step)).num_tri() < triangles:
            step *= 0.98
        fine = finer.to_mesh()
        positions, faces = np.array(fine.vert_properties[:, :3], float), np.array(fine.tri_verts, int)
    swelling = 0.003 * size * (1 + np.sin(30 * positions / size).prod(axis=1))
    return positions + vertex_normals(positions, faces) * swelling[:, None], faces


def stretched(rest, frames, faces):
    """The share of edges that are over twice as long in the worst frame. Very short ones do not count."""
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    lengths = np.linalg.norm(rest[starts] - rest[ends], axis=1)
    long = lengths > 1e-3 * np.linalg.norm(np.ptp(rest, axis=0))
    return max((np.linalg.norm(frame[starts] - frame[ends], axis=1) > 2 * lengths)[long].mean() for frame in frames)


def silhouette_overlap(*meshes, side=256):
    """Intersection over union of two meshes along each axis, once each is centred and has a longest side of 1."""
    masks = np.zeros((2, 3, side, side), bool)
    for mask, mesh in zip(masks, meshes, strict=True):
        low, high = mesh.positions.min(axis=0), mesh.positions.max(axis=0)
        pixels = ((mesh.positions - (low + high) / 2) / (high - low).max() + 0.5) * (side - 1)
        for axis in range(3):
            picture = Image.new("1", (side, side))
            pen = ImageDraw.Draw(picture)
            for corners in np.delete(pixels, axis, 1)[mesh.faces].reshape(-1, 6).tolist():
                pen.polygon(corners, 1)
            mask[axis] = picture
    return (masks.all(axis=0).sum(axis=(1, 2)) / masks.any(axis=0).sum(axis=(1, 2))).mean()


def polygons_of(asset):
    """Each polygon's corners, by the file's own numbers for the vertices."""
    sizes, corners = asset.as_polygons
    return [each.tolist() for each in np.split(asset.origins[corners], np.cumsum(sizes)[:-1])]
