"""Skins, rigs and writes a creature."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.sculpt.sculpt import MeshAsset
from beastwright.core.vectors import Floats
from beastwright.rig.binding.binding import Binding, open_bound
from beastwright.rig.figure import SkinnedMesh
from beastwright.rig.formats import gltf, obj
from beastwright.rig.formats.cargo import ExportData, SkinData
from beastwright.rig.formats.coat import build_export_mesh
from beastwright.rig.formats.contents import export_path, exported_part, record_of
from beastwright.rig.formats.destination import Destination, write_files
from beastwright.rig.formats.godot import godot_clip_names, godot_name
from beastwright.rig.formats.losses import losses
from beastwright.rig.formats.options import GLTF_FORMATS, Exported, ExportOptions
from beastwright.rig.formats.packages import check_packages
from beastwright.rig.reduce import fit_pose, with_fewer_joints
from beastwright.rig.stance import resting_pose
from beastwright.rig.takes import ExportClips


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
    whole, sculpt = (
        (binding.figure(), binding.placed) if binding else build_export_mesh(replace(creature, name=name), options)
    )
    programme, part = ExportClips(creature, options, whole.body), exported_part(creature, options, whole.body)
    clips = () if options.static or options.format == "obj" else programme.names
    written = godot_clip_names(programme.names) if for_godot else {clip: clip for clip in programme.names}
    rigging, joints = None, 0
    if options.static:
        sculpt = _frozen(sculpt, whole, programme)
    else:
        figure = whole if options.max_joints is None else with_fewer_joints(whole, options.max_joints)
        takes = (
            take._replace(
                name=written[take.name],
                posture=fit_pose(take.posture, whole.skeleton, figure.skeleton),
            )
            for take in programme.takes()
        )
        rigging, joints = SkinData(figure.skeleton, figure.weights, takes), len(figure.skeleton.names)
    record = record_of(part, options)
    cargo = ExportData(name, sculpt, rigging, part.to_document() if options.source else None, record)
    write_files(path, _writer(options)(cargo, path.stem), None if named else record.work)
    return Exported(
        path, joints, len(sculpt.faces), tuple(written[clip] for clip in clips), losses(sculpt, options.format)
    )


def _frozen(sculpt: MeshAsset, figure: SkinnedMesh, programme: ExportClips) -> MeshAsset:
    """A creature that has never been posed stands as it does in the grid."""
    skeleton, posture = figure.skeleton, programme.current()
    moves: Floats = (
        skeleton.moves(posture)
        if posture
        else skeleton.world(resting_pose(figure.body, skeleton)) @ skeleton.inverse_bind
    )
    return sculpt.moved(figure.weights.blend(moves))


def _writer(options: ExportOptions) -> Callable[[ExportData, str], dict[str, bytes]]:
    """It gives each file's content by its name."""
    if options.format == "usd":
        from beastwright.rig.formats.usd import usd_files

        return partial(usd_files, maya=options.for_maya)
    return {"glb": gltf.glb_files, "gltf": gltf.gltf_files, "obj": obj.obj_files}[options.format]
