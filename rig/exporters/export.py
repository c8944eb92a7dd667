"""Skins, rigs and writes a creature."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from beastwright.core import malloc
from beastwright.core.anatomy.build import build_body
from beastwright.core.creature import Creature
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats, perpendicular_to, unit
from beastwright.rig.baking.export_mesh import build_export_meshes
from beastwright.rig.baking.triangle_budget import FEWEST_IN_LOD
from beastwright.rig.binding.binding import Binding, open_bound
from beastwright.rig.binding.group_weights import on_exported
from beastwright.rig.display_pose import build_display_pose
from beastwright.rig.export_options import FORMATS, GLTF_FORMATS, SUBDIVISIONS, TEXTURE_SIZE, Exported, ExportOptions
from beastwright.rig.exported_joints import names_helpers
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.exporters.export_data import ExportData, ExportFiles, LowerLod, SkinData
from beastwright.rig.exporters.godot_names import godot_clip_names, godot_name
from beastwright.rig.exporters.included_work import export_path, exported_part, record_of
from beastwright.rig.exporters.output_paths import Destination, write_files
from beastwright.rig.exporters.rig_description import describe_rig
from beastwright.rig.exporters.shared_materials import with_shared_materials
from beastwright.rig.helper_joints import HelperJoints
from beastwright.rig.joint_reduction import fit_pose, lost_limbs, with_fewer_joints
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh

Levels = list[tuple[SkinnedMesh, MeshAsset]]
_AS_IMPORTED = "A bound mesh keeps its own triangles and textures, in one level of detail, unless it is retopologised."


def export_creature(creature: Creature, folder: str | PathLike[str], options: ExportOptions | None = None) -> Exported:
    """Skins, rigs and writes one creature into a folder."""
    options = options or ExportOptions()
    path = export_path(Destination(Path(folder)), creature, options)
    return write_export(creature, path, options)


def write_export(
    creature: Creature, path: Path, options: ExportOptions, binding: Binding | None = None, named: bool = False
) -> Exported:
    """`binding` saves opening the creature's bound mesh. A path that the artist has `named` is always replaced."""
    options.check_installed()
    malloc.reuse_freed_memory()
    if binding is None and creature.bound and options.geometry == "mesh":
        binding = open_bound(creature.bound, creature.genome)
    for_godot = options.for_godot and options.format in GLTF_FORMATS
    name = godot_name(creature.name) if for_godot else creature.name
    body = binding.body if binding else build_body(creature.genome)
    export_clips, part = ExportClips(creature, options, body), exported_part(creature, options, body)
    held = export_clips.current() if options.static else None
    levels, scenery = _meshes(name, export_clips.rigged, binding, options, held)
    as_imported = binding is not None and binding.retopology is None
    clips = () if options.static or not FORMATS[options.format].holds_clips else export_clips.names
    written = godot_clip_names(export_clips.names) if for_godot else {clip: clip for clip in export_clips.names}
    skin_data, joints, notes = None, 0, tuple[str, ...]()
    if options.static:
        levels = [(each, _posed_asset(asset, each, held)) for each, asset in levels]
    else:
        morphs = partial(_morph_weights, *levels[0])  # A rig with fewer joints no longer has the face.
        helped = names_helpers(levels[0][1], levels[0][0]) if as_imported else options.geometry != "proxy"
        levels, fitted, notes = _rigged(levels, options, helped)
        sampled_clips = (
            clip._replace(name=written[clip.name], world_pose=fitted(pose)._replace(morphs=morphs(pose)))
            for clip in export_clips.sample_all()
            for pose in [clip.world_pose]
        )
        skeleton = levels[0][0].skeleton
        skin_data, joints = SkinData(skeleton, levels[0][0].weights, sampled_clips), len(skeleton.names)
    record, source = record_of(part, options), part.to_document() if options.source else None
    asset, lower_lods = levels[0][1], tuple(LowerLod(asset, each.weights) for each, asset in levels[1:])
    rig = (
        describe_rig(export_clips.rigged, skin_data.skeleton) if skin_data and options.format in GLTF_FORMATS else None
    )
    export_data = ExportData(name, asset, skin_data, source, record, options, lower_lods, scenery, rig)
    module, function = FORMATS[options.format].writer.rsplit(".", 1)
    files: ExportFiles = resolve_name(f"beastwright.rig.exporters.{module}:{function}")(export_data, path.stem)
    write_files(path, files.by_name, None if named else record.work)
    if as_imported:  # What a format leaves out of a generated mesh is always the same, so that is not reported.
        notes = files.notes + notes
        if _reshapes(options, len(asset.faces)):
            notes += (_AS_IMPORTED,)
    elif len(levels) < options.lods:
        notes += (
            f"Levels of detail stop after {len(levels)}, because the next would have under {FEWEST_IN_LOD} triangles.",
        )
    clips, counts = tuple(written[clip] for clip in clips), tuple(len(lod.asset.faces) for lod in lower_lods)
    return Exported(path, joints, len(asset.faces), clips, notes, counts)


def _reshapes(options: ExportOptions, triangles: int) -> bool:
    """Return whether the options ask for another mesh than one with so many triangles and its own textures."""
    texture = options.texture or FORMATS[options.format].shape_only  # Such a format turns it off by itself.
    asked = options.subdivide, texture, options.texture_size, options.lods
    return asked != (SUBDIVISIONS, True, TEXTURE_SIZE, 1) or triangles > (options.max_triangles or triangles)


def _meshes(
    name: str, rigged: RiggedBody, binding: Binding | None, options: ExportOptions, held: WorldPose | None
) -> tuple[Levels, tuple[MeshAsset, ...]]:
    """Return the levels of detail and the unbound scenery, which all have the same materials."""
    if binding is None:
        return build_export_meshes(name, rigged, options, held), ()
    if binding.retopology:
        levels = binding.retopology.export_meshes(name, options, held)
    else:
        skin, placed = binding.skinned_mesh(), binding.placed
        played = {morph.name: morph for morph in skin.face.morphs} if skin.face else {}
        levels = [(skin, replace(placed, morphs=tuple(played.get(each.name, each) for each in placed.morphs)))]
    if binding.scenery.body is binding.asset:
        return levels, ()
    assets = with_shared_materials([*(asset for _, asset in levels), *binding.placed_scenery])
    return [(each, asset) for (each, _), asset in zip(levels, assets, strict=False)], tuple(assets[len(levels) :])


def _morph_weights(skin: SkinnedMesh, asset: MeshAsset, pose: WorldPose) -> Floats | None:
    """Return the weights (frames, keys) of the mesh's shape keys. An artist's own key stays at its default."""
    if not (skin.face and asset.morphs) or pose.morphs is None:
        return None
    played = dict(zip((morph.name for morph in skin.face.morphs), pose.morphs.T, strict=True))
    return np.column_stack([played.get(key.name, np.full(len(pose.morphs), key.weight)) for key in asset.morphs])


def _helped_weights(helpers: HelperJoints, skin: SkinnedMesh, asset: MeshAsset) -> Weights:
    weights = helpers.weights(skin.mesh.positions, skin.weights, skin.face)
    if asset.groups is None:
        return weights
    return on_exported(asset.groups, skin.body, skin.skeleton, skin.weights, helpers.skeleton).over(weights)


def _rigged(
    levels: Levels, options: ExportOptions, helped: bool
) -> tuple[Levels, Callable[[WorldPose], WorldPose], tuple[str, ...]]:
    """Return the meshes on the exported skeleton, a function that fits poses to it, and notes for the artist.

    Helper joints are added if the joint cap has room for all of them, and then so are those of the face.
    """
    full, cap = levels[0][0], options.max_joints
    for face_chains in (full.face.chains if full.face else (), ()) if helped else ():
        helpers = HelperJoints(full.body, full.skeleton, face_chains)
        if cap is None or len(helpers.skeleton.names) <= cap:
            weights = (_helped_weights(helpers, *level) for level in levels)
            levels = [
                (replace(each, skeleton=helpers.skeleton, weights=own), asset)
                for (each, asset), own in zip(levels, weights, strict=True)
            ]
            return levels, helpers.pose, ()
    levels = levels if cap is None else [(with_fewer_joints(each, cap, full), asset) for each, asset in levels]
    reduced = levels[0][0]
    return levels, partial(fit_pose, whole=full.skeleton, reduced=reduced.skeleton), lost_limbs(full.body, reduced.body)


def _posed_asset(asset: MeshAsset, skinned_mesh: SkinnedMesh, held: WorldPose | None) -> MeshAsset:
    """A creature that has never been posed stands as it does in the grid."""
    skeleton = skinned_mesh.skeleton
    world_pose = held or build_display_pose(skinned_mesh.body, skeleton)
    if skinned_mesh.face and asset.normals is not None:
        positions, normals = skinned_mesh.face.deformed(
            asset.positions, asset.normals, world_pose.morphs, world_pose.face_turns
        )
        tangents = asset.tangents
        if tangents is not None:
            tangents = np.column_stack([perpendicular_to(tangents[:, :3], unit(normals)), tangents[:, 3]])
        played = {morph.name for morph in skinned_mesh.face.morphs}
        others = tuple(morph for morph in asset.morphs if morph.name not in played)
        asset = replace(asset, positions=positions, normals=unit(normals), tangents=tangents, morphs=others)
    return asset.moved(skinned_mesh.weights.blend(skeleton.skin_matrices(world_pose)))
