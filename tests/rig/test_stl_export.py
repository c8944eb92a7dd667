"""An STL is the posed mesh, and is replaced only when nothing would be lost."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from beastwright.app.cli import main
from beastwright.core import load_archetype, save_creature
from beastwright.core.animation import Animation
from beastwright.core.errors import BeastwrightError
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.importers.embedded_creature import read_source
from tests.support.creatures import stylised
from tests.support.pools import bound_to
from tests.support.readers import welded

WOLF = stylised("wolf")
POSED = replace(WOLF, animation=Animation({"jaw": (0.3,)}))


def export(creature, **options):
    return export_creature(creature, "out", ExportOptions(**{"format": "stl", "geometry": "proxy"} | options))


@pytest.mark.slow
def test_it_is_the_static_solid_and_is_watertight():
    done, glb = export(POSED, geometry=None), export(POSED, geometry="solid", format="glb", static=True)
    assert (done.path.name, done.joints, done.clips, done.notes) == ("Wolf_posed.stl", 0, (), ())
    mesh = trimesh.load_mesh(done.path, process=False)
    assert np.array_equal(mesh.triangles, trimesh.load_mesh(glb.path, process=False).triangles)
    assert (surface := welded(mesh.vertices, mesh.faces)).is_volume and surface.body_count == 1
    normals = np.fromfile(done.path, [("normal", "<f4", 3), ("rest", "V38")], offset=84)["normal"]
    assert np.percentile((normals * trimesh.triangles.normals(mesh.triangles)[0]).sum(axis=1), 1) > 0.99


@pytest.mark.slow
def test_the_command_writes_the_solid_unless_the_skin_is_asked_for():
    save_creature(WOLF, "wolf.creature")
    for flags, one_piece in (([], True), (["--geometry", "skin"], False)):
        assert main(["export", "wolf.creature", "--format", "stl", "--subdivide", "0", *flags, "--out", "."]) == 0
        mesh = trimesh.load_mesh("Wolf_posed.stl", process=False)
        assert (welded(mesh.vertices, mesh.faces).body_count == 1) == one_piece


def test_it_holds_no_clip_and_no_creature():
    with pytest.raises(BeastwrightError, match="cannot hold a clip"):
        ExportOptions(format="stl", clips=["walk"])
    with pytest.raises(BeastwrightError, match="holds no genome"):
        read_creature(export(WOLF).path)


def test_only_an_unchanged_file_with_no_other_work_is_replaced():
    assert [export(each).path.stem for each in (WOLF, POSED, POSED, WOLF)] == ["Wolf_posed"] * 3 + ["Wolf_posed-2"]
    assert export(replace(load_archetype("horse"), name="Wolf")).path.stem == "Wolf_posed-3"
    path = Path("out/Wolf_posed.stl")
    content = path.read_bytes()
    foreign = trimesh.creation.box().export(file_type="stl")
    for changed in (content[:-9] + b"changed!!", content[:30] + b"\xff" + content[31:], content[:20], foreign):
        path.write_bytes(changed)
        assert export(POSED).path != path and path.read_bytes() == changed


@pytest.mark.slow
def test_a_file_of_a_bound_mesh_is_kept_from_one_without_it():
    creature = replace(POSED, bound=bound_to(WOLF, Path("sculpt.obj"))[1], parents=("Gombur", "Tallis"))
    done = export(creature, geometry="mesh")
    source, whole = read_source(done.path), read_source(export(creature, geometry="mesh", format="glb").path)
    assert source.bound
    assert source.record.work == {item for item in whole.record.work if not item.startswith(("parent", "source"))}
    assert export(creature, geometry="mesh").path == done.path != export(creature).path


@pytest.mark.slow
def test_the_command_takes_a_preset_and_controls_and_replaces_when_told(capsys):
    save_creature(WOLF, "wolf.creature")
    line = ["export", "wolf.creature", "--preset", "unreal", "--format", "stl", "--geometry", "proxy", "--out", "."]
    for flags in (["--set", "jaw=0.3"], [], ["--replace"]):
        assert main([*line, *flags]) == 0
    out, said = capsys.readouterr()
    assert out.split() == ["Wolf_posed.stl", "Wolf_posed-2.stl", "Wolf_posed.stl"] and "holds poses" in said
    assert main(["info", "Wolf_posed.stl"]) == 0
