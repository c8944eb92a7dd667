"""Recovers a bound mesh, with its painted weights, from the file that it was exported to."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from beastwright.core.errors import FileError
from beastwright.core.files import read_json
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions, Orientation
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.binding.align import Placement
from beastwright.rig.binding.binding import Binding
from beastwright.rig.binding.painted_weights import pack_paint
from beastwright.rig.binding.weight_transfer import transfer_weights
from beastwright.rig.importers.gltf_document import GltfDocument
from beastwright.rig.importers.gltf_omissions import omissions
from beastwright.rig.importers.project_files import Consent, Project
from beastwright.rig.importers.read_mesh import read_solid
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights, normalise, strongest
from beastwright.rig.skinned_mesh import build_skinned_mesh

_PAINTED_FROM = 0.01  # the sum of a vertex's differences from its automatic weights
_Skin = tuple[MeshAsset, list[str], Ints, Floats]
"""A mesh, the names of its joints, and each vertex's joints and weights."""


def recover_bound(path: Path, genome: Genome) -> PackedBinding | None:
    """Read a GLB, a glTF or a `.weights.json`. Return None for a static export, whose mesh is not in the bind pose."""
    try:
        skin = _obj_skin(path) if path.suffix.lower() == ".json" else _gltf_skin(path)
        return None if skin is None else _bound(genome, *skin)
    except (LookupError, TypeError, ValueError) as error:
        raise FileError(f"The weights in {path} do not match its mesh. Bind the mesh to the creature again.") from error


def _bound(genome: Genome, asset: MeshAsset, names: list[str], joints: Ints, values: Floats) -> PackedBinding:
    guide = build_skinned_mesh(genome)
    skeleton, automatic = guide.skeleton, transfer_weights(guide, asset)
    numbers = np.array([skeleton.names.index(name) for name in names])
    heirs, count = _nearest_kept(skeleton, set(names)), len(skeleton.names)
    stored = _unmerged(normalise(numbers[joints], values), automatic, heirs)
    painted = (abs(stored.table(count) - automatic.table(count)).sum(axis=1) > _PAINTED_FROM)[:, None]
    weights = Weights(
        np.where(painted, stored.joints, automatic.joints), np.where(painted, stored.values, automatic.values)
    )
    import_options, placement = (
        ImportOptions(up="+y", facing="+z", unit="m"),
        Placement(Orientation(), 1.0, (0.0, 0.0, 0.0)),
    )
    binding = Binding(asset, import_options, placement, guide.body, skeleton, automatic, 0.0)
    return replace(binding, paint=pack_paint(automatic, weights, skeleton.names)).packed()


def _unmerged(stored: Weights, automatic: Weights, heirs: Ints) -> Weights:
    """Share a kept joint's weight among the joints that were merged into it, in their automatic proportions."""
    merged = heirs[automatic.joints]
    totals = np.einsum("vij,vj->vi", merged[:, :, None] == merged[:, None], automatic.values)
    shares = (merged[:, :, None] == stored.joints[:, None]) * (automatic.values / np.maximum(totals, 1e-9))[:, :, None]
    joints = np.hstack([automatic.joints, stored.joints])
    values = np.hstack([np.einsum("vij,vj->vi", shares, stored.values), stored.values * (1 - shares.sum(axis=1))])
    vertices, columns = np.nonzero(values > 1e-6)
    return strongest(vertices, joints[vertices, columns], values[vertices, columns])


def _nearest_kept(skeleton: Skeleton, kept: set[str]) -> Ints:
    """Under a joint cap, the weights of a merged joint went to its nearest ancestor that was kept."""
    nearest = np.arange(len(skeleton.names))
    for joint, name in enumerate(skeleton.names):
        if name not in kept:
            nearest[joint] = nearest[skeleton.parents[joint]]
    return nearest


def _gltf_skin(path: Path) -> _Skin | None:
    gltf = GltfDocument(Project(path, Consent(), materials=False))
    if not gltf.document.get("skins"):
        return None
    names = [gltf.item("nodes", joint)["name"] for joint in gltf.item("skins", 0)["joints"]]
    attributes = [primitive["attributes"] for primitive in gltf.item("meshes", 0)["primitives"]]
    blocks = dict.fromkeys((each["JOINTS_0"], each["WEIGHTS_0"]) for each in attributes)
    joints, values = (np.concatenate([gltf.numbers(block[column]) for block in blocks]) for column in range(2))
    asset = read_solid(path)
    rig_notes = omissions(gltf.document)  # they say that the rig is left out, and here it is recovered
    asset = replace(asset, notes=tuple(note for note in asset.notes if note not in rig_notes))
    return asset, names, joints.astype(int), values.astype(float)


def _obj_skin(path: Path) -> _Skin | None:
    rig = read_json(path, (b'"beastwright.weights"',))
    if "joints" not in rig:
        return None
    asset = read_solid(path.with_name(path.name[: -len(".weights.json")] + ".obj"))
    if asset.own_count != len(rig["vertex_joints"]):
        raise ValueError
    joints, values = (np.array(rig[key])[asset.origins] for key in ("vertex_joints", "vertex_weights"))
    return asset, [joint["name"] for joint in rig["joints"]], joints, values.astype(float)
