"""The `info` command, which describes a creature or a mesh."""

import json
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import add_command
from beastwright.app.cli.inputs import Inputs, optional_pool
from beastwright.app.cli.part_list import ListedPart, list_parts, summary
from beastwright.core.anatomy.facial_features import faces_of
from beastwright.core.creature import Creature
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.face_joints import face_chains
from beastwright.rig.importers.embedded_creature import NoCreatureError
from beastwright.rig.rigged_body import build_rigged_body


def info(options: Namespace) -> None:
    from beastwright.rig.importers.export_contents import read_contents

    path = Path(options.file)
    try:
        with optional_pool(options.pool) as pool:
            is_mesh = path.suffix.lower() in (".obj", ".stl", ".ply") and not (pool and pool.find(options.file))
            if is_mesh:
                facts = _mesh_facts(path)
            else:
                facts = _creature_facts(next(iter(Inputs([options.file], pool, meshes=False))))
    except NoCreatureError:
        facts = _mesh_facts(path)
    contents = read_contents(path) if "genes" in facts and os.path.isfile(path) else None  # noqa: PTH113
    own = contents._asdict() if contents else {}
    if options.json:
        print(json.dumps(facts | own, indent=1))
        return
    for key, value in facts.items():
        if key == "parents":
            shown = ", ".join(value) or "none"
        elif key == "parts":
            shown = summary([ListedPart(**part) for part in value])
        elif key in own and len(own[key]) != len(value):
            shown = f"{len(own[key])} in this file, and {len(value)} in the creature that it came from"
        elif key == "pieces":
            shown = "\n  ".join([str(len(value)), *value])
        else:
            shown = str(len(value) if isinstance(value, dict | list) else value)
        print(f"{key}: {shown}")


def _mesh_facts(path: Path) -> dict[str, Any]:
    from beastwright.core.scenery.find import find_scenery
    from beastwright.core.skin.mesh import face_areas
    from beastwright.rig.importers.read_mesh import read_mesh

    asset = read_mesh(path, materials=False)
    facts = {"triangles": len(asset.faces), "area": float(face_areas(asset.positions, asset.faces).sum())}
    pieces = [f"{piece.number}: {piece}" for piece in find_scenery(asset, ImportOptions()).pieces]
    return facts | {"pieces": pieces} if pieces else facts


def _creature_facts(creature: Creature) -> dict[str, Any]:
    from beastwright.rig.helper_joints import HelperJoints  # The window starts without scipy.

    rigged = build_rigged_body(creature.genome)
    rig = rigged.control_rig
    faces = [each.chain for each in face_chains(rigged.body, faces_of(rigged.body))]
    controls = [
        {
            "name": control.name,
            "kind": control.kind.value,
            "joint": rig.skeleton.names[control.joint],
            "unit": control.kind.unit,
            "limits": None if control.kind.unit == "m" else control.limits[:, : control.kind.size].round(4).tolist(),
        }
        for control in rig.controls
    ]
    return {
        "name": creature.name,
        "parents": list(creature.parents),
        "genes": creature.genome.genes(),
        "parts": [part._asdict() for part in list_parts(creature.genome)],
        "joints": list(HelperJoints(rigged.body, rig.skeleton, faces).skeleton.names),
        "morphs": rig.face.morphs,
        "controls": controls,
        "clips": ClipLibrary(rigged.clip_generator, creature.animation).names,
    }


def add_commands(group: Any) -> None:
    info_parser = add_command(group, "info", info, "Describe a creature or a mesh.", "info Gorax.glb --json")
    info_parser.add_argument("file", metavar="FILE", help="a creature's file, a name in --pool, or a mesh")
    info_parser.add_argument("--json", action="store_true", help="print everything, as JSON")
    info_parser.add_argument("--pool", type=Path, help="look names up in this pool")
