"""Names the parts of a mesh and its materials that an OBJ, FBX, USD or STL file cannot hold."""

from collections.abc import Callable, Iterator

from beastwright.core.errors import quoted
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import CLAMP
from beastwright.rig.exporters.flatten_materials import leaves_picture, main_mapping, used_materials, varying_channels
from beastwright.rig.exporters.flatten_pictures import is_clamped

_SPECULAR = "KHR_materials_specular"
_WRITTEN = (_SPECULAR, "KHR_materials_ior", "KHR_materials_emissive_strength")


def obj_losses(asset: MeshAsset) -> tuple[str, ...]:
    shape_keys = ("Left out of the OBJ: shape keys. GLB, glTF and USD keep them.",) if asset.morphs else ()
    return _note(asset, "OBJ", _from_obj) + shape_keys


def fbx_losses(asset: MeshAsset) -> tuple[str, ...]:
    return _note(asset, "FBX", _from_flat_maps)


def usd_losses(asset: MeshAsset) -> tuple[str, ...]:
    return _note(asset, "USD", _from_usd)


def stl_losses(asset: MeshAsset) -> tuple[str, ...]:
    held = {"vertex colours": asset.colours is not None, "UVs": asset.uvs, "materials": asset.materials.each}
    parts = ", ".join(part for part, present in (held | {"shape keys": asset.morphs}).items() if present)
    return (f"Left out of the STL: {parts}. GLB, glTF and USD keep them.",) if parts else ()


def _note(asset: MeshAsset, title: str, find: Callable[[MeshAsset, int | None], Iterator[str]]) -> tuple[str, ...]:
    lost = [part for index in used_materials(asset) for part in (*find(asset, index), *_from_both(asset, index))]
    parts = ", ".join(dict.fromkeys(lost))
    return (f"Left out of the {title}: {parts}. A GLB keeps the materials whole.",) if parts else ()


def _from_both(asset: MeshAsset, material: int | None) -> Iterator[str]:
    textures, (colour_varies, alpha_varies) = asset.textures(material), varying_channels(asset, material)
    if "colour" in textures and colour_varies:
        yield "the blend of vertex colours with a texture"
    if "colour" in textures and alpha_varies and asset.materials.plain(material).see_through:
        yield "vertex alpha"
    if any(texture.pixelated for texture in textures.values()):
        yield "nearest-pixel filtering"
    extensions = {} if material is None else asset.materials.each[material].get("extensions", {})
    specular = extensions.get(_SPECULAR, {})
    if any(key.endswith("Texture") for key in specular):
        yield "specular maps"
    if len(set(specular.get("specularColorFactor", ()))) > 1:
        yield "specular tint"
    yield from (f"the material extension {quoted(name)}" for name in extensions if name not in _WRITTEN)


def _from_obj(asset: MeshAsset, material: int | None) -> Iterator[str]:
    yield from _from_flat_maps(asset, material)
    if len(asset.uvs) > 1:
        yield "all UV sets but one"
    if asset.materials.plain(material).see_through and varying_channels(asset, material)[1]:
        yield "vertex alpha"


def _from_flat_maps(asset: MeshAsset, material: int | None) -> Iterator[str]:
    plain, mapping = asset.materials.plain(material), main_mapping(asset, material)
    for slot, texture in asset.textures(material).items():
        if slot == "occlusion":
            yield "the occlusion map"
        elif texture.mapping != mapping:
            yield f"the {slot} map (it has UVs of its own)"
        elif (
            CLAMP in texture.wrap
            and not is_clamped(asset, material, texture)
            and leaves_picture(asset, material, mapping)
        ):
            yield "clamping of a texture that also tiles"
    if plain.double_sided:
        yield "double-sidedness"


def _from_usd(asset: MeshAsset, material: int | None) -> Iterator[str]:
    plain = asset.materials.plain
    if not plain(material).double_sided and any(plain(other).double_sided for other in used_materials(asset)):
        yield "one-sidedness (the whole mesh is double-sided)"
