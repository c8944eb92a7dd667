"""The face of a bound mesh: its shape keys that have the creature's names, and its groups for the eyes and tongues."""

from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.facial_features import faces_of
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.mesh_asset.vertex_groups import VertexGroups
from beastwright.core.skin.build import build_cage
from beastwright.core.vectors import Floats
from beastwright.rig.cage_face import build_face_skin
from beastwright.rig.face_joints import face_chains
from beastwright.rig.face_skin import FaceSkin


def build_bound_face(body: Body, asset: MeshAsset) -> FaceSkin | None:
    """A morph that the mesh lacks moves nothing. Return None if the mesh has nothing of the face."""
    faces, keys = faces_of(body), {morph.name: morph for morph in asset.morphs}
    names = [face.prefix + word for face in faces for word in face.morphs]
    chains = [each.chain for each in face_chains(body, faces)]
    joints = [bone + chain.side for chain in chains for bone in chain.bones]
    bones = _bones(asset.groups, joints) if asset.groups else np.full(len(asset.positions), -1.0)
    if keys.keys().isdisjoint(names) and (bones < 0).all():
        return None
    morphs = tuple(keys.get(name) or Morph(name, np.zeros(0, int), np.zeros((0, 3))) for name in names)
    face = FaceSkin(morphs, build_face_skin(build_cage(body, False)).chains, bones)
    return _with_normals(face, asset) if asset.groups and asset.normals is not None else face


def _bones(groups: VertexGroups, joints: list[str]) -> Floats:
    """A vertex follows the face's bones if they have most of its weight."""
    numbers = np.array([joints.index(name) if name in joints else -1 for name in groups.names])[groups.groups]
    shares = np.where(numbers < 0, 0, groups.weights.astype(float))
    totals = shares.sum(axis=1)
    means = (shares * numbers).sum(axis=1) / np.maximum(totals, 1e-9)
    return np.where(totals > groups.weights.sum(axis=1) / 2, means.round(6), -1.0)


def _with_normals(face: FaceSkin, asset: MeshAsset) -> FaceSkin:
    """Blender's shape keys hold no normals. They are found with the seams shut."""
    origins = asset.origins
    used, faces = np.unique(origins[asset.faces].ravel(), return_inverse=True)
    shut = face.taking(used).with_normals(asset.positions[used], faces.reshape(-1, 3))
    return replace(shut.taking(used.searchsorted(origins).clip(max=len(used) - 1)), bones=face.bones)
