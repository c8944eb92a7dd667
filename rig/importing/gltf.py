"""Reads the meshes of a glTF scene as one. trimesh would re-encode the pictures and drop much of each material."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from beastwright.core.errors import FileError
from beastwright.core.sculpt.materials import Materials, Picture
from beastwright.core.sculpt.paths import file_stem, plain_name, without_paths
from beastwright.core.sculpt.sculpt import Patch, Sculpt
from beastwright.core.skin.mesh import sound_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.importing.accessors import Gltf, uri_name
from beastwright.rig.importing.limits import check_size
from beastwright.rig.importing.pictures import picture_of
from beastwright.rig.importing.project import Project

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_KEPT = {"POSITION": (0, 0, 0), "NORMAL": (0, 1, 0), "TANGENT": (1, 0, 0, 1), "COLOR_0": (1, 1, 1, 1)}
"""With what stands in where a primitive lacks one."""
_MOST_UV_SETS = 8
_Vertices = dict[str, Floats]


def read_gltf(project: Project) -> Sculpt | None:
    path = project.mesh
    try:
        gltf = Gltf(project)
        if set(gltf.document.get("extensionsRequired", ())) & set(_COMPRESSIONS):
            raise FileError(f"{path} is compressed with Draco or meshopt. Export it again without compression.")
        return _scene(gltf)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise FileError(f"{path} is damaged or is not a glTF file. Export it again.") from error


def _scene(gltf: Gltf) -> Sculpt | None:
    places = dict(_nodes(gltf))
    drawn = [
        (index, primitive)
        for index in places
        if "mesh" in (node := gltf.item("nodes", index))
        for primitive in gltf.item("meshes", node["mesh"])["primitives"]
        if primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]
    ]
    counts = [gltf.item("accessors", p.get("indices", p["attributes"]["POSITION"]))["count"] for _, p in drawn]
    check_size(gltf.path, sum(counts) // 3)
    blocks: list[_Vertices] = []
    faces: list[Ints] = []
    patches: list[Patch] = []
    shared: dict[str, tuple[int, int, bool]] = {}
    total = 0
    for index, primitive in drawn:
        key = repr((index, primitive["attributes"]))
        if key not in shared:
            vertices, mirrored = _vertices(gltf, primitive["attributes"], index, places)
            shared[key] = total, len(vertices["POSITION"]), mirrored
            blocks.append(vertices)
            check_size(gltf.path, vertices=(total := total + len(vertices["POSITION"])))
        start, count, mirrored = shared[key]
        if len(triangles := _faces(gltf, primitive, count)):
            faces.append(triangles[:, :: -1 if mirrored else 1] + start)
            done = patches[-1].stop if patches else 0
            patches.append(Patch(done, done + len(triangles), primitive.get("material")))
    return _joined(gltf, blocks, np.concatenate(faces), patches) if faces else None


def _nodes(gltf: Gltf) -> Iterator[tuple[int, Floats]]:
    """Those of the scene, with their world matrices."""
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


def _vertices(gltf: Gltf, attributes: dict[str, int], node: int, places: dict[int, Floats]) -> tuple[_Vertices, bool]:
    """In the world, and whether that has mirrored them. A skinned mesh stands as its joints hold it."""
    names = [*_KEPT, *(f"TEXCOORD_{number}" for number in range(_MOST_UV_SETS))]
    found = {name: gltf.numbers(attributes[name]).astype(float) for name in names if name in attributes}
    found |= {name: np.nan_to_num(found[name]).clip(-1e6, 1e6) for name in found if name != "POSITION"}
    if len({len(rows) for rows in found.values()}) > 1:
        raise ValueError
    matrices = places[node][None, :3]
    if (skin := gltf.item("nodes", node).get("skin")) is not None and {"JOINTS_0", "WEIGHTS_0"} <= attributes.keys():
        matrices = _skinning(gltf, gltf.item("skins", skin), attributes, places)
    turns = matrices[:, :, :3]
    signs = np.where(np.linalg.det(turns) < 0, -1, 1)[:, None]
    found["POSITION"] = (turns @ found["POSITION"][..., None])[..., 0] + matrices[:, :, 3]
    if "NORMAL" in found:
        cofactors = np.cross(turns[:, [1, 2, 0]], turns[:, [2, 0, 1]])
        normals = (cofactors @ found["NORMAL"][..., None])[..., 0] * signs
        found["NORMAL"] = sound_normals(np.nan_to_num(normals / length(normals)[:, None]))
    if "TANGENT" in found:
        tangents = np.nan_to_num((turns @ found["TANGENT"][:, :3, None])[..., 0])
        found["TANGENT"] = np.hstack([sound_normals(tangents), np.where(found["TANGENT"][:, 3:4] < 0, -signs, signs)])
    return found, bool(signs.mean() < 0)


def _skinning(gltf: Gltf, skin: Any, attributes: dict[str, int], places: dict[int, Floats]) -> Floats:
    moves = np.array([places.get(joint, np.eye(4)) for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        moves = moves @ gltf.numbers(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)[: len(moves)]
    joints, amounts = gltf.numbers(attributes["JOINTS_0"]), gltf.numbers(attributes["WEIGHTS_0"]) + np.float64(1e-12)
    amounts /= amounts.sum(axis=1, keepdims=True)
    return np.asarray(sum(amounts[:, slot, None, None] * moves[joints[:, slot], :3] for slot in range(4)))


def _faces(gltf: Gltf, primitive: Any, count: int) -> Ints:
    indices = gltf.numbers(primitive["indices"])[:, 0].astype(int) if "indices" in primitive else np.arange(count)
    if len(indices) and not 0 <= indices.min() <= indices.max() < count:
        raise FileError(f"{gltf.path} has a face that uses a vertex that is not there. Export it again.")
    steps = np.arange(max(len(indices) - 2, 0))
    corners = {
        _TRIANGLES: np.arange(len(indices) // 3 * 3).reshape(-1, 3),
        _STRIP: np.column_stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2]),
        _FAN: np.column_stack([0 * steps, steps + 1, steps + 2]),
    }[primitive.get("mode", _TRIANGLES)]
    faces: Ints = indices[corners]
    return faces


def _joined(gltf: Gltf, blocks: list[_Vertices], faces: Ints, patches: list[Patch]) -> Sculpt:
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
        kept["NORMAL"][lacking] = sound_normals(np.nan_to_num(vertex_normals(kept["POSITION"], faces)))[lacking]
    whole = all({"NORMAL", "TANGENT"} <= block.keys() for block in blocks)
    colours = kept.get("COLOR_0")
    if colours is not None:
        colours = colours[:, : 3 if (colours[:, 3] == 1).all() else 4].clip(0, 1)
    sets = max((int(name[-1]) + 1 for name in present if name.startswith("TEXCOORD")), default=0)
    notes: list[str] = []
    materials = _materials(gltf, notes)
    for patch in patches:
        if patch.material is not None:
            gltf.item("materials", patch.material)
        materials.plain(patch.material)
    uvs = tuple(column(f"TEXCOORD_{number}", (0, 0)) for number in range(max(sets, bool(materials.pictures))))
    if any("targets" in primitive for mesh in gltf.document["meshes"] for primitive in mesh["primitives"]):
        notes.append("Its shape keys are left out.")
    return Sculpt(
        gltf.path.stem,
        kept["POSITION"],
        faces,
        tuple(patches),
        normals=kept.get("NORMAL"),
        tangents=kept["TANGENT"] if whole else None,
        uvs=uvs,
        colours=colours,
        materials=materials,
        notes=tuple(notes),
    )


def _materials(gltf: Gltf, notes: list[str]) -> Materials:
    """As they are written, less any paths and any use of a picture that cannot be had."""
    pictures: list[Picture] = []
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

    def renumbered(fields: dict[str, Any]) -> dict[str, Any]:
        kept = {key: renumbered(value) if isinstance(value, dict) else value for key, value in fields.items()}
        for key in [key for key in kept if key.endswith("Texture")]:
            if (use := kept.pop(key))["index"] in numbers:
                kept[key] = use | {"index": numbers[use["index"]]}
        return kept

    each = tuple(map(renumbered, gltf.document.get("materials", [])))
    return without_paths(Materials(each, tuple(textures), tuple(gltf.document.get("samplers", [])), tuple(pictures)))
