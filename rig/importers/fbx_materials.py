"""Reads the materials of an FBX scene, from the inputs that ufbx finds in each program's shaders."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from beastwright.core.mesh_asset.materials import CLAY
from beastwright.core.mesh_asset.texture_mapping import CLAMP, REPEAT
from beastwright.rig.importers import fbx_scene as plain
from beastwright.rig.importers.fbx_format import CREATOR, CREATOR_FOR_UNREAL
from beastwright.rig.importers.material_builder import FileMaterial
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.texture_maps import Folder, MapFile, PictureSource, Tiling, mapping_from_below

_SLOTS = {
    "colour": ("base_color",),
    "opacity": ("opacity", "transparency_color", "transparency_factor"),
    "roughness": ("roughness", "glossiness"),
    "metal": ("metalness",),
    "emission": ("emission_color",),
    "normal": ("normal_map", "bump"),
    "occlusion": ("ambient_occlusion",),
}
_UNUSED_MAPS = {
    "specular_color": "specular maps",
    "specular_factor": "specular maps",
    "displacement_map": "displacement maps",
}
_CLASSIC_SHADERS = ("UNKNOWN", "FBX_LAMBERT", "FBX_PHONG")


class _Embedded(NamedTuple):
    name: str
    content: bytes

    def names(self, name: str) -> bool:
        return name == self.name

    def read(self, name: str) -> bytes | None:
        return self.content


class FbxSurfaces:
    def __init__(self, project: Project, scene: plain.UfbxScene, dropped: list[str]) -> None:
        self._folder, self._scene, self._dropped = Folder(project, project.mesh.parent), scene, dropped

    def surface(self, number: int, uv_sets: Sequence[str]) -> FileMaterial:
        """Returns a material as it is on a mesh whose UV sets have these names."""
        material = self._scene.materials[number]
        inputs, classic = dict(material.inputs), material.shader in _CLASSIC_SHADERS
        # We put roughness and metal into Phong's inputs as Blender does.
        if ours := self._scene.creator in (CREATOR, CREATOR_FOR_UNREAL):
            inputs["metalness"] = inputs["reflection_factor"]

        def amount(name: str, default: float) -> float:
            return fmean(inputs[name].value or [default])

        def colour(name: str, default: Sequence[float], factor: float) -> tuple[float, ...]:
            return tuple(factor * each for each in ((inputs[name].value or list(default)) * 3)[:3])

        diffuse, glow = amount("base_factor", 1), amount("emission_factor", 1)
        factors = {"emission": glow, "normal": amount("bump_factor", 1) or 1}
        maps = []
        for slot, names in _SLOTS.items() if self._folder.project.materials else ():
            for name in [name for name in names if inputs[name].textures][:1]:
                glossy = name == "glossiness" or (name == "roughness" and classic and not ours)
                green_down = slot == "normal" and self._scene.creator == CREATOR_FOR_UNREAL
                file, factor = self._map_file(inputs[name].textures, uv_sets), factors.get(slot, 1)
                maps.append((slot, file._replace(factor=(factor, factor, factor), inverted=glossy or green_down)))
        self._dropped += [what for name, what in _UNUSED_MAPS.items() if inputs[name].textures]
        if not classic and amount("transmission_factor", 0) > 0:
            self._dropped.append("refraction")
        clear = amount("transparency_color", 0) * amount("transparency_factor", 0)
        opacity = amount("Opacity", 1 - clear) if classic else amount("opacity", 1)
        return FileMaterial(
            material.name,
            colour=colour("base_color", CLAY, diffuse),
            opacity=opacity if 0 < opacity < 1 else 1,  # Programs disagree on which end is solid.
            roughness=amount("roughness", FileMaterial("").roughness),
            metal=amount("metalness", 0),
            emission=colour("emission_color", (0, 0, 0), glow),
            maps=tuple(maps),
            double_sided=material.double_sided,
        )

    def _map_file(self, textures: list[int], uv_sets: Sequence[str]) -> MapFile:
        if len(textures) > 1:
            self._dropped.append("all but the first picture of a layered texture")
        texture = self._scene.textures[textures[0]]
        source: PictureSource = _Embedded(texture.names[0], texture.content) if texture.content else self._folder
        uv_set = uv_sets.index(texture.uv_set) if texture.uv_set in uv_sets else 0
        across, down = (CLAMP if clamped else REPEAT for clamped in texture.clamped)
        scale, rotation = list(texture.scale), texture.rotation
        if self._scene.creator.startswith("Blender"):  # It writes the inverse of each, and radians for degrees.
            scale, rotation = [1 / (each or 1) for each in scale], -math.degrees(rotation)
        tiling = Tiling(mapping_from_below(texture.offset, scale, rotation, uv_set), (across, down))
        return MapFile(source, next(filter(source.names, texture.names), texture.names[0]), tiling)
