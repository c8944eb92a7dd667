"""Skins, rigs and writes a creature."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats
from beastwright.rig.animation.clip_library import ExportClips
from beastwright.rig.binding.binding import Binding, open_bound
from beastwright.rig.display_pose import resting_pose
from beastwright.rig.exporters import gltf, obj
from beastwright.rig.exporters.export_data import ExportData, SkinData
from beastwright.rig.exporters.export_mesh import build_export_mesh
from beastwright.rig.exporters.godot_names import godot_clip_names, godot_name
from beastwright.rig.exporters.included_work import export_path, exported_part, record_of
from beastwright.rig.exporters.material_losses import losses
from beastwright.rig.exporters.options import GLTF_FORMATS, Exported, ExportOptions
from beastwright.rig.exporters.output_paths import Destination, write_files
from beastwright.rig.exporters.packages import check_packages
from beastwright.rig.joint_reduction import fit_pose, with_fewer_joints
from beastwright.rig.skinned_mesh import SkinnedMesh


def export_creature(creature: Creature, folder: str | PathLike[str], options: ExportOptions | None = None) -> Exported:
    """Skin, rig and write one creature into a folder."""
    options = options or ExportOptions()
    path = export_path(Destination(Path(folder)), creature, options)
    return write_export(creature, path, options)


def write_export(
    creature: Creature, path: Path, options: ExportOptions, binding: Binding | None = None, named: bool = False
) -> Exported:
    """`binding` saves opening the creature's bound mesh. A path that the artist has `named` is always replaced."""
    check_packages(options)
    if binding is None and creature.bound and options.geometry == "mesh":
        binding = open_bound(creature.bound, creature.genome)
    for_godot = options.for_godot and options.format in GLTF_FORMATS
    name = godot_name(creature.name) if for_godot else creature.name
    whole, asset = (
        (binding.skinned_mesh(), binding.placed)
        if binding
        else build_export_mesh(replace(creature, name=name), options)
    )
    export_clips, part = ExportClips(creature, options, whole.body), exported_part(creature, options, whole.body)
    clips = () if options.static or options.format == "obj" else export_clips.names
    written = godot_clip_names(export_clips.names) if for_godot else {clip: clip for clip in export_clips.names}
    skin_data, joints = None, 0
    if options.static:
        asset = _frozen(asset, whole, export_clips)
    else:
        skinned_mesh = whole if options.max_joints is None else with_fewer_joints(whole, options.max_joints)
        takes = (
            take._replace(
                name=written[take.name],
                world_pose=fit_pose(take.world_pose, whole.skeleton, skinned_mesh.skeleton),
            )
            for take in export_clips.takes()
        )
        skin_data, joints = (
            SkinData(skinned_mesh.skeleton, skinned_mesh.weights, takes),
            len(skinned_mesh.skeleton.names),
        )
    record = record_of(part, options)
    export_data = ExportData(name, asset, skin_data, part.to_document() if options.source else None, record)
    write_files(path, _writer(options)(export_data, path.stem), None if named else record.work)
    return Exported(
        path, joints, len(asset.faces), tuple(written[clip] for clip in clips), losses(asset, options.format)
    )


def _frozen(asset: MeshAsset, skinned_mesh: SkinnedMesh, export_clips: ExportClips) -> MeshAsset:
    """A creature that has never been posed stands as it does in the grid."""
    skeleton, world_pose = skinned_mesh.skeleton, export_clips.current()
    moves: Floats = (
        skeleton.moves(world_pose)
        if world_pose
        else skeleton.world(resting_pose(skinned_mesh.body, skeleton)) @ skeleton.inverse_bind
    )
    return asset.moved(skinned_mesh.weights.blend(moves))


def _writer(options: ExportOptions) -> Callable[[ExportData, str], dict[str, bytes]]:
    """It gives each file's content by its name."""
    if options.format == "usd":
        from beastwright.rig.exporters.usd import usd_files

        return partial(usd_files, maya=options.for_maya)
    return {"glb": gltf.glb_files, "gltf": gltf.gltf_files, "obj": obj.obj_files}[options.format]
