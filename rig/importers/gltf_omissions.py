"""Names the parts of a glTF file that are not read."""

from collections.abc import Iterable, Iterator
from typing import Any

from beastwright.core.errors import quoted
from beastwright.core.mesh_asset.specular_glossiness import SPECULAR_GLOSSINESS
from beastwright.rig.importers.gltf_compression import DRACO, MESHOPT
from beastwright.rig.importers.gltf_format import TRIANGLES
from beastwright.rig.importers.omission_notes import left_out
from beastwright.rig.importers.scene_rules import LOWER_LODS, OWN_CLIPS, OWN_RIG, lower_lods

ATTRIBUTES = ("POSITION", "NORMAL", "TANGENT", "COLOR_0", *(f"TEXCOORD_{number}" for number in range(8)))
INSTANCING = "EXT_mesh_gpu_instancing"
_READ = {DRACO, *MESHOPT, INSTANCING, "KHR_mesh_quantization", "KHR_texture_transform", "EXT_texture_webp"}
_TITLES = {"KHR_lights_punctual": "lights", "KHR_materials_variants": "material variants"}
_LISTS = {"skins": OWN_RIG, "animations": OWN_CLIPS, "cameras": "cameras"}


def omissions(document: dict[str, Any], more: Iterable[str] = ()) -> tuple[str, ...]:
    return left_out([*_parts(document), *more])


def _parts(document: dict[str, Any]) -> Iterator[str]:
    yield from (title for key, title in _LISTS.items() if document.get(key))
    if any(lower_lods([str(node.get("name")) for node in document.get("nodes", ())])):
        yield LOWER_LODS
    if len(document.get("scenes", ())) > 1:
        yield "its other scenes"
    for primitive in (primitive for mesh in document["meshes"] for primitive in mesh["primitives"]):
        for name in (name for target in primitive.get("targets") or () for name in target):
            if name not in ("POSITION", "NORMAL"):
                yield f"the attribute {quoted(name)} of shape keys"
        if primitive.get("mode", TRIANGLES) < TRIANGLES:
            yield "points and lines"
        for name in primitive["attributes"]:
            if name not in ATTRIBUTES and not name.startswith(("JOINTS_", "WEIGHTS_")):
                yield f"the vertex attribute {quoted(name)}"
    for material in document.get("materials", ()):
        if "specularGlossinessTexture" in material.get("extensions", {}).get(SPECULAR_GLOSSINESS, ()):
            yield "the exact colours of specular maps (they become metal and roughness)"
    kept = _READ | {name for material in document.get("materials", ()) for name in material.get("extensions", ())}
    for name in document.get("extensionsUsed", ()):
        if name not in kept:
            yield _TITLES.get(name, f"the extension {quoted(name)}")
