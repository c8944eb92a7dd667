"""Recovers a bound mesh, with its painted weights, from the file that it was exported to."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beastwright.core.errors import FileError
from beastwright.core.files import read_json
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions, Orientation
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.mesh_asset.scenery_choices import SceneryChoices
from beastwright.core.mesh_asset.vertex_groups import VertexGroups
from beastwright.core.scenery.piece import RECOGNISED, Kind
from beastwright.core.scenery.scenery import Scenery
from beastwright.core.vectors import UP, Floats, Ints
from beastwright.rig.binding.align import Placement
from beastwright.rig.binding.binding import Binding
from beastwright.rig.binding.weight_transfer import transfer_weights
from beastwright.rig.importers.gltf_document import GltfDocument
from beastwright.rig.importers.gltf_omissions import omissions
from beastwright.rig.importers.project_files import Consent, Project
from beastwright.rig.importers.read_mesh import read_solid
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights, normalise, strongest
from beastwright.rig.skinned_mesh import build_skinned_mesh

_PAINTED_FROM = 0.01  # the sum of a vertex's differences from its automatic weights
_KINDS: dict[str, Kind] = {kind.title(): kind for kind in RECOGNISED}


class _Object(NamedTuple):
    name: str
    vertices: int
    scenery: bool


class _Export(NamedTuple):
    asset: MeshAsset
    objects: list[_Object]
    """The first is the creature. Any other is a lower level of detail, or scenery."""
    rows: Ints
    """Each vertex has its place among those of all the objects."""
    parents: dict[str, str]
    """These are the joints in order, each with its parent."""
    joints: Ints
    values: Floats


def recover_bound(path: Path, genome: Genome) -> PackedBinding | None:
    """Read a GLB, a glTF or a `.weights.json`. Return None for a static export, whose mesh is not in the bind pose."""
    try:
        skin = _obj_skin(path) if path.suffix.lower() == ".json" else _gltf_skin(path)
        return None if skin is None else _bound(genome, skin)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise FileError(f"The weights in {path} do not match its mesh. Bind the mesh to the creature again.") from error


def _bound(genome: Genome, export: _Export) -> PackedBinding:
    import_options = ImportOptions(up="+y", facing="+z", unit="m")
    guide = build_skinned_mesh(genome)
    if not export.parents.keys() <= set(guide.skeleton.names):  # The groups keep the helper and face joints.
        groups = VertexGroups(tuple(export.parents), export.joints, export.values)
        rows = export.rows.clip(max=len(export.joints) - 1)  # Scenery comes last, and has no weights.
        export = export._replace(asset=replace(export.asset, groups=groups.taking(rows)))
    scenery, rows = _divided(export, import_options.scenery)
    skeleton, automatic = guide.skeleton, transfer_weights(guide, scenery.body)
    stored = normalise(_known_joints(export.parents, skeleton)[export.joints[rows]], export.values[rows])
    count = len(skeleton.names)
    stored = _unmerged(stored, automatic, _nearest_kept(skeleton, set(export.parents)))
    painted = (abs(stored.table(count) - automatic.table(count)).sum(axis=1) > _PAINTED_FROM)[:, None]
    weights = Weights(
        np.where(painted, stored.joints, automatic.joints), np.where(painted, stored.values, automatic.values)
    )
    placement = Placement(Orientation(), 1.0, (0.0, 0.0, 0.0))
    return (
        Binding(scenery, import_options, placement, guide.body, skeleton, automatic, 0.0).with_weights(weights).packed()
    )


def _divided(export: _Export, choices: SceneryChoices) -> tuple[Scenery, Ints]:
    """Return the mesh without its lower levels of detail, and the row of weights for each vertex of its body."""
    asset, rows, objects = export.asset, export.rows, export.objects
    ends, numbers = np.cumsum([each.vertices for each in objects]), np.cumsum([each.scenery for each in objects])
    if rows.max() + 1 != ends[-1]:
        raise ValueError
    owners = ends.searchsorted(rows[asset.faces[:, 0]], side="right")
    if not (kept := (owners == 0) | (numbers[owners] > 0)).all():
        asset, vertices = asset.keeping(kept)
        rows, owners = rows[vertices], owners[kept]
    kinds = [_KINDS.get(each.name.rpartition("_")[2], "prop") for each in objects if each.scenery]
    scenery = Scenery.none_in(asset, choices)
    if kinds:
        labels = np.where(owners, numbers[owners], len(kinds) + 1).astype(np.uint8)
        scenery = Scenery(asset, choices, labels, (*kinds, "body"), UP)
    return scenery, rows[scenery.body_vertices]


def _known_joints(parents: dict[str, str], skeleton: Skeleton) -> Ints:
    """A wrapped skin is exported with helper and face joints. Each stands for its nearest ancestor in the rig."""
    numbers = {name: number for number, name in enumerate(skeleton.names)}
    for name, parent in parents.items():
        if name not in numbers:
            numbers[name] = numbers[parent]
    return np.array([numbers[name] for name in parents])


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


def _gltf_skin(path: Path) -> _Export | None:
    gltf = GltfDocument(Project(path, Consent(), materials=False))
    if not gltf.document.get("skins"):
        return None
    nodes = [gltf.item("nodes", joint) for joint in gltf.item("skins", 0)["joints"]]
    above = {gltf.item("nodes", child)["name"]: node["name"] for node in nodes for child in node.get("children", ())}
    attributes = [primitive["attributes"] for primitive in gltf.item("meshes", 0)["primitives"]]
    blocks = dict.fromkeys((each["JOINTS_0"], each["WEIGHTS_0"]) for each in attributes)
    joints, values = (np.concatenate([gltf.numbers(block[column]) for block in blocks]) for column in range(2))
    objects = [
        _Object(node["name"], _vertex_count(gltf, node["mesh"]), "skin" not in node)
        for node in gltf.document["nodes"]
        if ("skin" in node and node["mesh"] == 0) or node.get("extras") == {"beastwright": "scenery"}
    ]
    asset = read_solid(path)
    rig_notes = omissions(gltf.document)  # they say that the rig is left out, and here it is recovered
    asset = replace(asset, notes=tuple(note for note in asset.notes if note not in rig_notes))
    parents = {node["name"]: above.get(node["name"], "") for node in nodes}
    return _Export(asset, objects, np.arange(len(asset.positions)), parents, joints.astype(int), values.astype(float))


def _vertex_count(gltf: GltfDocument, mesh: int) -> int:
    blocks = {primitive["attributes"]["POSITION"] for primitive in gltf.item("meshes", mesh)["primitives"]}
    return sum(int(gltf.item("accessors", block)["count"]) for block in blocks)


def _obj_skin(path: Path) -> _Export | None:
    rig = read_json(path, (b'"beastwright.weights"',))
    if "joints" not in rig:
        return None
    asset = read_solid(path.with_name(path.name[: -len(".weights.json")] + ".obj"))
    objects = [_Object(**each) for each in rig.get("objects", ())] or [_Object("", len(rig["vertex_joints"]), False)]
    parents = {joint["name"]: rig["joints"][joint["parent"]]["name"] for joint in rig["joints"]}
    joints, values = np.array(rig["vertex_joints"]), np.array(rig["vertex_weights"], float)
    return _Export(asset, objects, asset.origins, parents, joints, values)
