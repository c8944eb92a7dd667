"""Skins, rigs and writes a creature."""

from os import PathLike
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.files import write_atomically
from beastwright.rig.figure import build_figure
from beastwright.rig.formats import gltf, obj
from beastwright.rig.formats.destination import Destination
from beastwright.rig.formats.options import Exported, ExportOptions
from beastwright.rig.formats.texture import bake_texture
from beastwright.rig.reduce import fit_posture, with_fewer_joints
from beastwright.rig.takes import Programme, Take


def export_creature(creature: Creature, folder: str | PathLike[str], options: ExportOptions | None = None) -> Exported:
    """Skin, rig and write one creature into a folder."""
    options = options or ExportOptions()
    return write_export(creature, Destination(Path(folder)).path(creature, options.format), options)


def write_export(creature: Creature, path: Path, options: ExportOptions) -> Exported:
    figure = whole = build_figure(creature.genome, options.geometry)
    if options.max_joints is not None:
        figure = with_fewer_joints(figure, options.max_joints)
    texture = bake_texture(figure.mesh) if options.texture else None
    clips: tuple[str, ...] = ()
    if options.format == "obj":
        for suffix, content in obj.obj_files(creature, figure, texture, path.stem).items():
            write_atomically(path.with_name(path.stem + suffix), content)
    else:
        encode = gltf.glb_bytes if options.format == "glb" else gltf.gltf_bytes
        programme = Programme(creature, options, whole.body)
        clips, solved = programme.names, programme.takes()
        fitted = (Take(name, fit_posture(posture, whole.skeleton, figure.skeleton)) for name, posture in solved)
        write_atomically(path, encode(creature, figure, texture, fitted))
    return Exported(path, len(figure.skeleton.names), len(figure.mesh.faces), clips)
