"""Reads the meshes of a glTF scene as one. trimesh would re-encode the pictures and drop much of each material."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.materials import Materials, TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.mesh_asset.specular_glossiness import as_metallic_roughness
from beastwright.core.mesh_asset.strip_paths import file_stem, plain_name, without_paths
from beastwright.core.mesh_asset.texture_mapping import with_texture_numbers
from beastwright.core.mesh_asset.vertex_groups import VertexGroups
from beastwright.core.triangles import safe_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.importers.gltf_document import GltfDocument, uri_name
from beastwright.rig.importers.gltf_format import FAN, STRIP, TRIANGLES
from beastwright.rig.importers.gltf_morphs import MorphReader
from beastwright.rig.importers.gltf_omissions import ATTRIBUTES, INSTANCING, omissions
from beastwright.rig.importers.gltf_polygons import with_polygons
from beastwright.rig.importers.images import picture_of
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.scene_rules import lower_lods

_KEPT = {"POSITION": (0, 0, 0), "NORMAL": (0, 1, 0), "TANGENT": (1, 0, 0, 1), "COLOR_0": (1, 1, 1, 1)}
"""Each value is the default for a primitive that lacks the attribute."""
_Vertices = dict[str, Floats]


def read_gltf(project: Project) -> MeshAsset | None:
    path = project.mesh
    try:
        return _scene(GltfDocument(project))
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise FileError(f"{path} is damaged or is not a glTF file. Export it again.") from error


def _scene(gltf: GltfDocument) -> MeshAsset | None:
    world_matrices = dict(_nodes(gltf))
    lower = lower_lods([str(gltf.item("nodes", index).get("name")) for index in world_matrices])
    drawn = [
        (index, _instances(gltf, node), primitive)
        for index, is_lower in zip(world_matrices, lower, strict=True)
        if not is_lower
        if "mesh" in (node := gltf.item("nodes", index))
        if node.get("extras") != {"beastwright": "obstacles"}  # They belong to a baked clip, not to the creature.
        for primitive in gltf.item("meshes", node["mesh"])["primitives"]
        if primitive.get("mode", TRIANGLES) >= TRIANGLES and "POSITION" in primitive["attributes"]
    ]
    counts = [
        len(instances) * gltf.item("accessors", primitive.get("indices", primitive["attributes"]["POSITION"]))["count"]
        for _, instances, primitive in drawn
    ]
    check_size(gltf.path, sum(counts) // 3)
    blocks: list[_Vertices] = []
    faces: list[Ints] = []
    submeshes: list[Submesh] = []
    shared: dict[str, tuple[int, int, bool]] = {}
    total, morphs = 0, MorphReader(gltf)
    for index, instances, primitive in drawn:
        for number, instance in enumerate(instances):
            key = repr((index, number, primitive["attributes"], primitive.get("targets")))
            if key not in shared:
                matrices = _matrices(gltf, primitive["attributes"], index, instance, world_matrices)
                vertices, for_normals, mirrored = _vertices(gltf, primitive["attributes"], matrices)
                span = range(total, total := total + len(vertices["POSITION"]))
                check_size(gltf.path, vertices=total)
                shared[key] = span.start, len(span), mirrored
                blocks.append(vertices)
                morphs.add(gltf.item("nodes", index), primitive, span, matrices[:, :, :3], for_normals)
            start, count, mirrored = shared[key]
            if len(triangles := _faces(gltf, primitive, count)):
                faces.append(triangles[:, :: -1 if mirrored else 1] + start)
                done = submeshes[-1].stop if submeshes else 0
                submeshes.append(Submesh(done, done + len(triangles), primitive.get("material")))
    if not faces:
        return None
    asset = with_polygons(_joined(gltf, blocks, np.concatenate(faces), submeshes, morphs), gltf.document)
    return replace(asset, groups=_vertex_groups(gltf, total))


def _vertex_groups(gltf: GltfDocument, count: int) -> VertexGroups | None:
    """The Blender add-on writes them, in a file of one mesh. Another program that has saved the file may spoil them."""
    with suppress(LookupError, TypeError, ValueError):
        [mesh] = gltf.document["meshes"]
        fields = mesh["extras"]["beastwright_groups"]
        groups, weights = (np.nan_to_num(gltf.numbers(fields[key])) for key in ("groups", "weights"))
        return VertexGroups(tuple(map(str, fields["names"])), groups.astype(int), weights.clip(0, 1)).checked(count)
    return None


def _nodes(gltf: GltfDocument) -> Iterator[tuple[int, Floats]]:
    nodes, scenes = gltf.document.get("nodes", []), gltf.document.get("scenes")
    children = {child for node in nodes for child in node.get("children", ())}
    orphans = [index for index in range(len(nodes)) if index not in children]
    roots = scenes[gltf.document.get("scene", 0)].get("nodes", []) if scenes else orphans
    waiting, seen = [(root, np.eye(4)) for root in reversed(roots)], set()
    while waiting:
        index, above = waiting.pop()
        if index not in seen:
            seen.add(index)
            node, local = gltf.item("nodes", index), np.eye(4)
            local[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
            world = above @ (np.array(node["matrix"], float).reshape(4, 4).T if "matrix" in node else local)
            yield index, world
            waiting += [(child, world) for child in reversed(node.get("children", []))]


def _instances(gltf: GltfDocument, node: Any) -> Floats:
    """Returns a matrix (n, 4, 4) in the node's space for each instance of its mesh."""
    attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
    given = {name: gltf.numbers(index) for name, index in attributes.items()}
    matrices = np.tile(np.eye(4), (max(map(len, given.values()), default=1), 1, 1))
    linear = Rotation.from_quat(given.get("ROTATION", (0, 0, 0, 1))).as_matrix()
    matrices[:, :3, :3] = linear * given.get("SCALE", np.ones((1, 3)))[:, None]
    matrices[:, :3, 3] = given.get("TRANSLATION", 0)
    return matrices


def _matrices(
    gltf: GltfDocument, attributes: dict[str, int], node: int, instance: Floats, world_matrices: dict[int, Floats]
) -> Floats:
    """Returns matrices (1 or v, 3, 4) to world space. A skinned mesh is posed by its joints."""
    if (skin := gltf.item("nodes", node).get("skin")) is not None and {"JOINTS_0", "WEIGHTS_0"} <= attributes.keys():
        return _skinning(gltf, gltf.item("skins", skin), attributes, world_matrices)
    return (world_matrices[node] @ instance)[None, :3]


def _vertices(
    gltf: GltfDocument, attributes: dict[str, int], matrices: Floats
) -> tuple[_Vertices, Floats | None, bool]:
    """Returns the attributes in world space, the matrices that took any normals there, and whether they mirror."""
    found = {name: gltf.numbers(attributes[name]).astype(float) for name in ATTRIBUTES if name in attributes}
    found |= {name: np.nan_to_num(found[name]).clip(-1e6, 1e6) for name in found if name != "POSITION"}
    if len({len(rows) for rows in found.values()}) > 1:
        raise ValueError
    linear, for_normals = matrices[:, :, :3], None
    signs = np.where(np.linalg.det(linear) < 0, -1, 1)[:, None]
    found["POSITION"] = (linear @ found["POSITION"][..., None])[..., 0] + matrices[:, :, 3]
    if "NORMAL" in found:
        cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
        normals = (cofactors @ found["NORMAL"][..., None])[..., 0]
        scales = signs / length(normals)[:, None]
        found["NORMAL"], for_normals = safe_normals(np.nan_to_num(normals * scales)), cofactors * scales[..., None]
    if "TANGENT" in found:
        tangents = np.nan_to_num((linear @ found["TANGENT"][:, :3, None])[..., 0])
        found["TANGENT"] = np.hstack([safe_normals(tangents), np.where(found["TANGENT"][:, 3:4] < 0, -signs, signs)])
    return found, for_normals, bool(signs.mean() < 0)


def _skinning(gltf: GltfDocument, skin: Any, attributes: dict[str, int], world_matrices: dict[int, Floats]) -> Floats:
    matrices = np.array([world_matrices.get(joint, np.eye(4)) for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        matrices = (
            matrices @ gltf.numbers(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)[: len(matrices)]
        )
    sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
    joints, amounts = (np.hstack([gltf.numbers(attributes[kind + n]) for n in sets]) for kind in ("JOINTS", "WEIGHTS"))
    amounts = np.nan_to_num(amounts.astype(float), posinf=0, neginf=0)
    points, weighted = np.nan_to_num(gltf.numbers(attributes["POSITION"])), amounts.sum(axis=1) > 0
    if weighted.any() and not weighted.all():  # A vertex with no weight moves with the nearest that has some.
        nearest = np.flatnonzero(weighted)[KDTree(points[weighted]).query(points[~weighted])[1]]
        joints[~weighted], amounts[~weighted] = joints[nearest], amounts[nearest]
    amounts += 1e-12
    amounts /= amounts.sum(axis=1, keepdims=True)
    return np.asarray(sum(amounts[:, i, None, None] * matrices[joints[:, i], :3] for i in range(joints.shape[1])))


def _faces(gltf: GltfDocument, primitive: Any, count: int) -> Ints:
    indices = gltf.numbers(primitive["indices"])[:, 0].astype(int) if "indices" in primitive else np.arange(count)
    if len(indices) and not 0 <= indices.min() <= indices.max() < count:
        raise FileError(f"{gltf.path} has a face that uses a vertex that is not there. Export it again.")
    steps = np.arange(max(len(indices) - 2, 0))
    corners = {
        TRIANGLES: np.arange(len(indices) // 3 * 3).reshape(-1, 3),
        STRIP: np.column_stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2]),
        FAN: np.column_stack([0 * steps, steps + 1, steps + 2]),
    }[primitive.get("mode", TRIANGLES)]
    return np.asarray(indices[corners])


def _joined(
    gltf: GltfDocument, blocks: list[_Vertices], faces: Ints, submeshes: list[Submesh], morphs: MorphReader
) -> MeshAsset:
    def column(name: str, default: tuple[float, ...]) -> Floats:
        rows = [np.tile(np.array(default, float), (len(block["POSITION"]), 1)) for block in blocks]
        for filled, block in zip(rows, blocks, strict=True):
            if name in block:
                filled[:, : block[name].shape[1]] = block[name]
        return np.concatenate(rows)

    present = {name for block in blocks for name in block}
    kept = {name: column(name, default) for name, default in _KEPT.items() if name in present}
    if "NORMAL" in kept and not all("NORMAL" in block for block in blocks):
        lacking = np.concatenate([np.full(len(block["POSITION"]), "NORMAL" not in block) for block in blocks])
        kept["NORMAL"][lacking] = safe_normals(np.nan_to_num(vertex_normals(kept["POSITION"], faces)))[lacking]
    whole = all({"NORMAL", "TANGENT"} <= block.keys() for block in blocks)
    colours = kept.get("COLOR_0")
    if colours is not None:
        colours = colours[:, : 3 if (colours[:, 3] == 1).all() else 4].clip(0, 1)
    sets = max((int(name[-1]) + 1 for name in present if name.startswith("TEXCOORD")), default=0)
    notes = list(omissions(gltf.document, morphs.dropped))
    materials = _materials(gltf, notes)
    for submesh in submeshes:
        if submesh.material is not None:
            gltf.item("materials", submesh.material)
        materials.plain(submesh.material)
    uvs = tuple(column(f"TEXCOORD_{number}", (0, 0)) for number in range(max(sets, bool(materials.pictures))))
    return MeshAsset(
        gltf.path.stem,
        kept["POSITION"],
        faces,
        tuple(submeshes),
        normals=kept.get("NORMAL"),
        tangents=kept["TANGENT"] if whole else None,
        uvs=uvs,
        colours=colours,
        materials=materials,
        notes=tuple(notes),
        morphs=morphs.morphs(),
    )


def _materials(gltf: GltfDocument, notes: list[str]) -> Materials:
    """Materials are kept as written, without file paths and without references to pictures that cannot be read."""
    pictures: list[TextureImage] = []
    sources: dict[int, int] = {}
    images = gltf.document.get("images", []) if gltf.project.materials else []
    for index, image in enumerate(images):
        uri = image.get("uri", "data:")
        file = None if uri.startswith("data:") else uri_name(uri)
        name = plain_name(str(image.get("name") or (file_stem(file) if file else f"picture{index}")))
        if picture := picture_of(name, gltf.image(index)):
            sources[index] = len(pictures)
            pictures.append(picture)
        else:
            notes.append(gltf.project.note("texture", file or name))
    textures: list[dict[str, int]] = []
    numbers: dict[int, int] = {}
    for index, texture in enumerate(gltf.document.get("textures", [])):
        offered = [holder.get("source") for holder in (texture, *texture.get("extensions", {}).values())]
        if usable := [sources[source] for source in offered if source in sources]:
            numbers[index] = len(textures)
            textures.append({"source": usable[0]} | {key: texture[key] for key in ("sampler",) if key in texture})
    each = tuple(with_texture_numbers(material, numbers.get) for material in gltf.document.get("materials", []))
    materials = Materials(each, tuple(textures), tuple(gltf.document.get("samplers", [])), tuple(pictures))
    return as_metallic_roughness(without_paths(materials))
