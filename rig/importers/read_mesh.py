"""Reads a mesh from another program."""

import os
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from beastwright.core.errors import FileError
from beastwright.core.extras import need_extra
from beastwright.core.files import explained
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.mesh import face_areas
from beastwright.rig.importers.fbx import read_fbx
from beastwright.rig.importers.gltf import read_gltf
from beastwright.rig.importers.limits import FURTHEST, MAX_BYTES, check_size
from beastwright.rig.importers.mesh_formats import MESH_FORMATS, USD_SUFFIXES
from beastwright.rig.importers.obj import read_obj
from beastwright.rig.importers.ply import read_ply
from beastwright.rig.importers.project_files import Consent, Project
from beastwright.rig.importers.stl import read_stl
from beastwright.rig.importers.text_lines import encoding_advice

_SMALLEST = 1e-12


def _read_usd(project: Project) -> MeshAsset | None:
    need_extra("usd")
    from beastwright.rig.importers.usd import read_usd

    return read_usd(project)


_READERS = {
    ".obj": read_obj,
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".fbx": read_fbx,
    ".stl": read_stl,
    ".ply": read_ply,
}
_READERS |= dict.fromkeys(USD_SUFFIXES, _read_usd)


def read_mesh(path: str | PathLike[str], consent: Consent | None = None, *, materials: bool = True) -> MeshAsset:
    """A file outside the mesh's project is read only with `consent`. Without `materials`, no picture is read at all."""
    path = Path(path)
    with explained(path, "read"), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
    if path.suffix.lower() not in _READERS:
        raise FileError(f"{path} is not an {MESH_FORMATS} file. Export the mesh as one of those.")
    if not size:
        raise FileError(f"{path} is empty. Export it again.")
    if size > MAX_BYTES:
        raise FileError(f"{path} is over the limit of {MAX_BYTES >> 30} GB. Decimate it first.")
    with explained(path, "read"), np.errstate(all="ignore"):
        asset = _READERS[path.suffix.lower()](Project(path, consent or Consent(), materials))
    if asset is None or not len(asset.faces):
        raise FileError(f"{path} holds no faces. Export it again as a polygon mesh.{encoding_advice(path)}")
    check_size(path, len(asset.faces))
    valid = np.abs(asset.positions).max(axis=1) < FURTHEST
    if valid.all():
        return asset
    if not valid[asset.faces].all():
        raise FileError(f"{path} has a vertex that is NaN, infinite or absurdly far away. Repair it and export again.")
    # A vertex that no face uses keeps its number, and moves to where it does no harm.
    return replace(asset, positions=np.where(valid[:, None], asset.positions, asset.positions[asset.faces[0, 0]]))


def read_solid(path: str | PathLike[str], consent: Consent | None = None, *, materials: bool = True) -> MeshAsset:
    """Reads a mesh, and refuses one that has too little area to be bound or fitted to."""
    asset = read_mesh(path, consent, materials=materials)
    if asset.size < _SMALLEST or face_areas(asset.positions / asset.size, asset.faces).sum() < 1e-6:
        raise FileError(f"{path} has no area: its faces are all points or lines. Export it again.")
    return asset
