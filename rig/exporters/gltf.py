"""Writes a creature as glTF 2.0, in one binary or one text file."""

from beastwright.rig.exporters.export_data import ExportData, ExportFiles
from beastwright.rig.exporters.gltf_writer import GltfWriter
from beastwright.rig.importers.embedded_creature import GENERATOR_WITHOUT_SOURCE
from beastwright.rig.importers.export_record import sealed

_LARGE_FILE = 8e6  # A file that might have more bytes than this, without its pictures, gets `short_rotations`.


def glb_files(export_data: ExportData, stem: str) -> ExportFiles:
    return ExportFiles({f"{stem}.glb": sealed(*_build_writer(export_data).glb_pieces())})


def gltf_files(export_data: ExportData, stem: str) -> ExportFiles:
    return ExportFiles({f"{stem}.gltf": sealed(_build_writer(export_data).gltf())})


def _build_writer(export_data: ExportData) -> GltfWriter:
    (name, _, skin_data, source, record, *_), file = export_data, GltfWriter()
    # No joint's name ends in _mesh or _LOD0, so these names are unique whatever the creature is called.
    # The ending also keeps Godot from reading a name such as Big_col as an import hint.
    meshes = export_data.meshes(f"{name}_mesh")
    clips, stored = list(skin_data.sampled_clips if skin_data else ()), meshes
    if any(clip.world_pose.morphs is not None for clip in clips):
        # Blender keeps an animated node as an empty, and makes an object with the mesh's name, which has to be free.
        stored = [each._replace(name=f"{name}_skin{each.name.removeprefix(name)}") for each in meshes]
    scenery = export_data.scenery_meshes()
    numbers = file.add_meshes([*stored, *scenery])
    nodes = [{"name": each.name, "mesh": mesh} for each, mesh in zip([*meshes, *scenery], numbers, strict=True)]
    nodes, static = (
        nodes[: len(meshes)],
        [node | {"extras": {"beastwright": "scenery"}} for node in nodes[len(meshes) :]],
    )
    obstacles = {}
    if skin_data:
        file.roots.append(0)
        skin = file.add_skin(name, skin_data.skeleton)
        if export_data.rig:
            file.lists["skins"][skin]["extras"] = {"beastwright": export_data.rig}
        nodes = [node | {"skin": skin} for node in nodes]
        pictures = export_data.asset.materials.pictures
        key_bytes = sum(4 * clip.world_pose.rotations.size for clip in clips)
        file.short_rotations = file.size - sum(len(each.data) for each in pictures) + key_bytes > _LARGE_FILE
        for animation, clip in enumerate(clips):
            file.add_animation(clip.name, [(0, skin_data.skeleton, *skin_data.keys(clip))], clip.events)
            if clip.world_pose.morphs is not None:
                first = len(skin_data.skeleton.names)
                file.add_morph_weights(range(first, first + len(nodes)), clip.world_pose.morphs)
            if clip.obstacles:
                obstacles[animation] = clip.obstacles
    file.roots += [file.add("nodes", node) for node in (*nodes, *static)]
    if obstacles:
        file.add_obstacles(obstacles)
    file.asset["extras"] = record.to_fields()
    if source:
        file.extras = {"beastwright": source}
    else:
        file.asset["generator"] = GENERATOR_WITHOUT_SOURCE
    return file
