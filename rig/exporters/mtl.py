"""Writes the MTL file of an OBJ, and its pictures. Colours in an MTL are linear, as Blender reads them."""

from collections.abc import Iterator, Sequence

from beastwright.core.mesh_asset.materials import DIELECTRIC, SimpleMaterial
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats
from beastwright.rig.exporters.flatten_materials import flat_colour
from beastwright.rig.exporters.flatten_pictures import FlatMaps, opacity_of

_KEYS = {
    "colour": "map_Kd", "opacity": "map_d", "roughness": "map_Pr", "metal": "map_Pm", "normal": "map_Bump",
    "emission": "map_Ke",
}  # fmt: skip
_ENDINGS = {slot: f".{slot}" for slot in ("roughness", "metal", "opacity")}


def mtl_files(materials: Sequence[tuple[str, MeshAsset, int | None]], stem: str) -> dict[str, bytes]:
    """Each material is given as its name, a mesh that uses it, and its index there."""
    files, lines, flat_maps = dict[str, bytes](), [], FlatMaps()
    for name, asset, index in materials:
        material, maps = asset.materials.plain(index), flat_maps.of(asset, index)
        lines += [f"newmtl {name}", *_numbers(material, flat_colour(asset, index), [_KEYS[each.slot] for each in maps])]
        for slot, source, picture, clamped in maps:
            base = (f"{stem}.{source}" if source else stem) + _ENDINGS.get(slot, "")
            file = base + picture.suffix
            if files.get(file, picture.data) != picture.data:
                file = f"{base}.{len(files)}{picture.suffix}"
            files[file] = picture.data
            words = [_KEYS[slot]]
            if clamped:
                words.append("-clamp on")
            if slot == "normal":  # Blender takes a missing strength for 0.
                words.append(f"-bm {material.normal_scale:.4f}")
            lines.append(" ".join([*words, file]))
    return files | {f"{stem}.mtl": "".join(f"{line}\n" for line in lines).encode()}


def _numbers(material: SimpleMaterial, colour: Floats, mapped: list[str]) -> Iterator[str]:
    specular = min(0.5 * material.reflectance / DIELECTRIC, 1)
    yield _line("Kd", [1, 1, 1] if "map_Kd" in mapped else colour[:3].tolist())
    yield _line("Ks", [specular] * 3)
    yield f"Ns {1000 * (1 - material.roughness) ** 2:.0f}"  # the inverse of how Blender reads it
    yield _line("d", [1 if "map_d" in mapped else float(opacity_of(material, colour[3]))])
    yield "illum 2"
    if material.metal and "map_Pm" not in mapped:
        yield _line("Pm", [material.metal])
    if "map_Ke" in mapped:
        yield _line("Ke", [max(*material.emission, 1)] * 3)
    elif any(material.emission) and material.emission_map is None:
        yield _line("Ke", material.emission)


def _line(key: str, numbers: Sequence[float]) -> str:
    return " ".join([key, *(f"{number:.4f}" for number in numbers)])
