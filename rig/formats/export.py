"""Skins, rigs and writes a creature."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.files import write_atomically
from beastwright.core.sculpt.sculpt import Sculpt
from beastwright.core.vectors import Floats
from beastwright.rig.binding.binding import Binding, open_bound
from beastwright.rig.figure import Figure
from beastwright.rig.formats import gltf, obj
from beastwright.rig.formats.cargo import Cargo, Rigging
from beastwright.rig.formats.coat import dressed
from beastwright.rig.formats.destination import Destination
from beastwright.rig.formats.options import Exported, ExportOptions
from beastwright.rig.formats.packages import check_packages
from beastwright.rig.reduce import fit_posture, with_fewer_joints
from beastwright.rig.stance import resting_pose
from beastwright.rig.takes import Programme, Take


def export_creature(creature: Creature, folder: str | PathLike[str], options: ExportOptions | None = None) -> Exported:
    """Skin, rig and write one creature into a folder."""
    options = options or ExportOptions()
    return write_export(creature, Destination(Path(folder)).path(creature, options.format, options.ending), options)


def write_export(creature: Creature, path: Path, options: ExportOptions, binding: Binding | None = None) -> Exported:
    """With a `binding`, its mesh is written whatever the creature has."""
    check_packages(options)
    if binding is None and creature.bound and options.geometry == "mesh":
        binding = open_bound(creature.bound, creature.genome)
    whole, sculpt = (binding.figure(), binding.placed) if binding else dressed(creature, options)
    programme = Programme(creature, options, whole.body)
    clips = () if options.static or options.format == "obj" else programme.names
    if options.static:
        cargo, joints = Cargo(creature, _frozen(sculpt, whole, programme), None), 0
    else:
        figure = whole if options.max_joints is None else with_fewer_joints(whole, options.max_joints)
        takes = (Take(name, fit_posture(each, whole.skeleton, figure.skeleton)) for name, each in programme.takes())
        cargo = Cargo(creature, sculpt, Rigging(figure.skeleton, figure.weights, takes))
        joints = len(figure.skeleton.names)
    for name, content in _writer(options)(cargo, path.stem).items():
        write_atomically(path if name == f"{path.stem}.{options.format}" else path.parent / name, content)
    return Exported(path, joints, len(sculpt.faces), clips)


def _frozen(sculpt: Sculpt, figure: Figure, programme: Programme) -> Sculpt:
    """A creature that has never been posed stands as it does in the grid."""
    skeleton, posture = figure.skeleton, programme.current()
    moves: Floats = (
        skeleton.moves(posture)
        if posture
        else skeleton.world(resting_pose(figure.body, skeleton)) @ skeleton.inverse_bind
    )
    return sculpt.moved(figure.weights.blend(moves))


def _writer(options: ExportOptions) -> Callable[[Cargo, str], dict[str, bytes]]:
    """It gives each file's content by its name."""
    if options.format == "usd":
        from beastwright.rig.formats.usd import usd_files

        return usd_files
    return {"glb": gltf.glb_files, "gltf": gltf.gltf_files, "obj": obj.obj_files}[options.format]
