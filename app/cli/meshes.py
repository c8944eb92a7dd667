"""The `bind` command, which puts an artist's mesh on a creature's rig."""

import os
import shlex
import subprocess
from argparse import ArgumentTypeError, Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beastwright.app.cli.flags import (
    CREATURE_HELP,
    SKIN_FLAGS,
    add_command,
    add_rig_flags,
    add_skin_flags,
)
from beastwright.app.cli.inputs import existing_pool, export_options, only_creature, optional_pool, read_before_creating
from beastwright.app.cli.mesh_flags import add_mesh_flags, import_options
from beastwright.app.cli.output import ending_of, say, say_contents
from beastwright.app.cli.scenery import say_scenery
from beastwright.core.creature import Creature
from beastwright.core.errors import FileError, quoted
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.additions import PackedCreature
from beastwright.rig.export_options import FORMATS

if TYPE_CHECKING:
    from beastwright.core.mesh_asset.mesh_asset import MeshAsset

_BIND = "bind"


def bind(options: Namespace) -> None:
    from beastwright.core.mesh_asset.serialisation import pack_mesh
    from beastwright.core.scenery.find import find_scenery
    from beastwright.rig.binding.binding import bind
    from beastwright.rig.binding.lost_paint import lost_touch_ups
    from beastwright.rig.binding.pose_choice import pose_to_try
    from beastwright.rig.exporters.export import write_export

    ending = ending_of(options.out, "a rig", *FORMATS)
    choices = export_options(
        options, format=ending, geometry="mesh", **{flag: getattr(options, flag) for flag in SKIN_FLAGS}
    )
    said = replace(import_options(options), pose=options.sculpted_in, retopologise=options.retopologise)
    choices.check_installed()
    if options.out.exists() and options.mesh.exists() and options.out.samefile(options.mesh):
        raise FileError(f"{options.out} is the mesh itself, which would be lost. Choose another name.")
    creature = only_creature(read_before_creating([options.creature], options.pool), options.creature)
    earlier = creature.bound or _mesh_in_pool(creature, options.pool)
    pose_to_try(creature.animation, said)  # An unknown pose is refused before the mesh is read.
    asset = _read(options.mesh, options.allow_folder)
    with ThreadPoolExecutor(1) as background:
        packing = background.submit(pack_mesh, asset)
        scenery = find_scenery(asset, said)
        say_scenery(options.mesh.name, scenery)
        binding = bind(creature.genome, scenery, said, animation=creature.animation)
    binding = binding.with_paint_of(earlier, creature.genome)
    if options.pool and not options.discard_touch_ups and (lost := lost_touch_ups(earlier, binding, creature.genome)):
        raise FileError(
            f"{options.mesh.name} does not lie over {lost:,} painted vertices of the mesh that it would replace. "
            "Correct its axes, or add --discard-touch-ups."
        )
    say(f"{options.mesh.name}: {binding.placement}. --up, --facing, --turn and --unit correct that.")
    if binding.pose:
        carried = f"carried from the pose {quoted(binding.pose.title)} to the bind pose"
        say(f"{options.mesh.name}: {carried}. --sculpted-in {_BIND} leaves it as it is.")
    for note in binding.notes:
        say(f"{options.mesh.name}: {note}")
    with optional_pool(options.pool, create=True) as pool:
        packed = binding.packed(packing.result())
        done = write_export(replace(creature, bound=packed), options.out, choices, binding, named=True)
        if pool:
            with pool.transaction():
                pool.documents.set_mesh(pool.additions.adopt([replace(creature, bound=None)])[0], packed)
    print(done.path)
    say_contents(done)


def _mesh_in_pool(creature: Creature, path: Path | None) -> PackedBinding | None:
    with optional_pool(existing_pool(path)) as pool:
        twin = pool.additions.twin(PackedCreature.of(creature), by_id=True) if pool else None
        return pool.meshes.of(twin) if pool and twin else None


def _read(path: Path, allowed: list[Path]) -> "MeshAsset":
    from beastwright.rig.importers.project_files import Consent, OutsideProjectError
    from beastwright.rig.importers.read_mesh import read_solid

    consent = Consent(allowed)
    try:
        asset = read_solid(path, consent)
    except OutsideProjectError as error:
        raise FileError(f"{error} Or add {_allowing(consent.withheld)}.") from error
    for note in asset.notes:
        say(f"{path.name}: {note}")
    if consent.withheld:
        say(f"{path.name} names these files outside its project, which were left out:")
        for file in consent.withheld:
            say(f"  {file}")
        say(f"To put them in the export and the pool, add {_allowing(consent.withheld)}")
    return asset


def _allowing(files: list[Path]) -> str:
    """Return the flags that allow these files, quoted for this system's shell."""
    words = [
        word for folder in dict.fromkeys(file.parent for file in files) for word in ("--allow-folder", str(folder))
    ]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def add_commands(group: Any) -> None:
    binding = add_command(
        group, "bind", bind, "Put your own mesh on a creature's rig.", "bind Gorax.creature my.obj --out my.glb"
    )
    binding.add_argument("creature", metavar="CREATURE", help=CREATURE_HELP)
    binding.add_argument(
        "--out", type=Path, required=True, metavar="FILE.glb", help="or any other format that export writes"
    )
    binding.add_argument("--pool", type=Path, help="look the name up in this pool, and keep the mesh there")
    binding.add_argument(
        "--allow-folder",
        type=_folder,
        action="append",
        default=[],
        metavar="DIR",
        help="also take files that the mesh names from this folder, which is outside its project (repeatable)",
    )
    binding.add_argument(
        "--discard-touch-ups", action="store_true", help="replace the pool's mesh even if painted weights are lost"
    )
    binding.add_argument(
        "--sculpted-in",
        type=lambda name: "" if name == _BIND else name,
        metavar="POSE",
        help=f"the creature's pose that the mesh is in, or {_BIND} (default: guessed)",
    )
    binding.add_argument(
        "--retopologise",
        action="store_true",
        help="wrap the creature's quad skin onto the mesh, and bake the mesh to it",
    )
    add_skin_flags(binding)
    add_rig_flags(binding)
    add_mesh_flags(binding)


def _folder(text: str) -> Path:
    folder = Path(text).expanduser()
    if not text or not folder.is_dir():
        raise ArgumentTypeError(f"{text!r} is not a folder")
    return folder
