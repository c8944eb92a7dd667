"""What a command may replace in a folder, and what an export gives away."""

import json
import stat
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from pxr import Sdf, Usd

from beastwright.app.cli import main
from beastwright.core import Pool, load_archetype, load_creature, save_creature
from beastwright.core.animation import Animation, Clip
from beastwright.core.marks import Mark
from beastwright.rig import read_creature
from beastwright.rig.binding.binding import open_bound
from tests.support.creatures import stylised
from tests.support.pools import bound_to, files_in
from tests.support.readers import Glb
from tests.support.sculpts import png

pytestmark = pytest.mark.usefixtures("small_textures")
QUICK = ["--geometry", "proxy", "--no-texture"]
ANIMATION = Animation({"jaw": (0.1,)}, {"Secret": {"jaw": (0.3,)}}, {"Nod": Clip({0: {}, 5: {"jaw": (0.2,)}}, 5)})
WOLF = stylised("wolf")


@pytest.fixture
def run(capsys):
    """Gives the names of the files that a command wrote, and what else it said."""

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        out, said = capsys.readouterr()
        return [Path(line).name for line in out.splitlines()], said

    save_creature(WOLF, "plain.creature")
    save_creature(replace(WOLF, animation=ANIMATION), "posed.creature")
    return run


@pytest.fixture
def export(run):
    def export(source, kind, *flags):
        clips = [] if kind == "obj" or {"--clips", "--static"} & set(flags) else ["--clips", "idle"]
        return run("export", source, "--format", kind, *QUICK, *clips, *flags, "--out", "rigs")

    return export


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["glb", "gltf", "obj", "usd"])
def test_an_untouched_export_is_replaced_and_a_read_only_one_is_not(export, kind):
    assert (
        export("plain.creature", kind)[0] == export("plain.creature", kind, "--max-joints", 20)[0] == [f"Wolf.{kind}"]
    )
    Path(f"rigs/Wolf.{kind}").chmod(0o444)
    before = files_in("rigs")
    names, said = export("plain.creature", kind)
    assert names == [f"Wolf-2.{kind}"] and f"Wolf.{kind} is read-only, so this one is Wolf-2.{kind}" in said
    assert before.items() <= files_in("rigs").items()


def moved_vertex(path):
    data = path.read_bytes()
    path.write_bytes(data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])


def gained_prim(path):
    stage = Usd.Stage.Open(str(path))
    stage.DefinePrim("/Wolf/Saddle", "Xform")
    stage.GetRootLayer().Save()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "name", "edit"),
    [
        ("glb", "Wolf.glb", moved_vertex),
        ("gltf", "Wolf.gltf", lambda path: path.write_text(path.read_text().replace("Wolf_skin", "fur"))),
        ("obj", "Wolf.mtl", lambda path: path.write_text("newmtl mine")),
        ("obj", "Wolf.weights.json", lambda path: path.write_text(path.read_text().replace("1.0,", "0.9,", 1))),
        ("usd", "Wolf.usd", gained_prim),
        ("usd", "Wolf.idle_loop.usd", gained_prim),
        ("usd", "Wolf.shot.usd", lambda path: path.write_text("#usda 1.0")),
    ],
)
def test_an_export_that_has_been_edited_is_kept(export, kind, name, edit):
    flags = [] if kind == "obj" else ["--clips", "idle,walk"]
    export("plain.creature", kind, *flags)
    edit(Path("rigs") / name)
    before = files_in("rigs")
    names, said = export("plain.creature", kind, *flags)
    assert names == [f"Wolf-2.{kind}"] and f"{name} has been changed" in said
    assert before.items() <= files_in("rigs").items()


@pytest.mark.slow
def test_a_painted_usd_texture_is_kept_even_when_the_file_is_named(run):
    mesh = bound_to(WOLF, Path("sculpt.obj"))[0]
    bind = ["bind", "plain.creature", mesh, "--clips", "none", "--out", "rigs/Wolf.usd"]
    run(*bind)
    [texture] = Path("rigs/Wolf.textures").iterdir()
    texture.write_bytes(png("blue"))
    before = files_in("rigs")
    assert texture.name in run(*bind, status=1)[1]
    assert run("export", "plain.creature", *QUICK, "--clips", "none", "--format", "usd", "--out", "rigs")[0] == [
        "Wolf-2.usd"
    ]
    assert before.items() <= files_in("rigs").items()


def test_replacing_a_usd_export_leaves_no_clip_of_the_old_skeleton(export):
    export("plain.creature", "usd", "--clips", "idle,walk,run")
    export("plain.creature", "usd", "--clips", "idle,walk", "--max-joints", 20)
    assert set(files_in("rigs")) == {"Wolf.usd", "Wolf.idle_loop.usd", "Wolf.walk_loop.usd"}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["glb", "usd"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["posed.creature", "--clips", "Nod"], ["plain.creature"]),
        (["posed.creature", "--clips", "Nod"], ["posed.creature", "--clips", "none"]),
        (["plain.creature", "--set", "jaw=0.2"], ["plain.creature", "--set", "jaw=0.1"]),
        (["plain.creature"], ["plain.creature", "--no-source"]),
    ],
)
def test_an_export_is_replaced_only_by_one_with_all_of_its_work(export, kind, first, second):
    export(first[0], kind, *first[1:])
    names, said = export(second[0], kind, *second[1:])
    assert names == [f"Wolf-2.{kind}"] and "that would be lost" in said
    assert export(first[0], kind, *first[1:], "--max-joints", 20)[0] == [f"Wolf.{kind}"]


@pytest.mark.slow
def test_a_creature_file_that_gained_a_clip_or_a_key_of_the_users_is_kept(run):
    generate = ["generate", "--seed", 1, "--count", 2, "--out", "beasts"]
    first, second = names = run(*generate)[0]
    assert run(*generate)[0] == names
    run("pool", "add", "p.pool", "beasts")
    run("simulate", f"beasts/{first}", "--behaviour", "ragdoll", "--seconds", 0.1, "--out", f"beasts/{first}")
    document = json.loads(Path("beasts", second).read_text())
    Path("beasts", second).write_text(json.dumps(document | {"comment": "for act two"}, indent=1) + "\n")
    before = files_in("beasts")
    numbered = sorted(name.replace(".", "-2.") for name in names)
    assert sorted(run(*generate)[0]) == sorted(run("pool", "extract", "p.pool", "--out", "beasts")[0]) == numbered
    assert before.items() <= files_in("beasts").items() and load_creature(f"beasts/{first}").animation.clips


def test_a_baked_export_is_kept(run, export):
    run("simulate", "plain.creature", "--behaviour", "ragdoll", "--seconds", 0.1, "--out", "rigs/Wolf.glb")
    assert export("plain.creature", "glb")[0] == ["Wolf-2.glb"]
    assert read_creature("rigs/Wolf.glb").animation.clips


@pytest.mark.slow
def test_a_bound_export_is_kept_and_exports_again_with_its_sculpt(run):
    mesh = bound_to(WOLF, Path("sculpt.obj"))[0]
    run("bind", "plain.creature", mesh, "--clips", "none", "--out", "rigs/Wolf.glb")
    before, triangles = files_in("rigs"), mesh.read_text().count("\nf ")
    assert run("export", "plain.creature", *QUICK, "--clips", "none", "--out", "rigs")[0] == ["Wolf-2.glb"]
    names, said = run("export", "rigs/Wolf.glb", "--max-joints", 40, "--clips", "none", "--out", "rigs")
    assert names == ["Wolf-2.glb"] and "Wolf.glb is being read" in said
    assert len(trimesh.load_mesh("rigs/Wolf-2.glb").faces) == triangles
    assert before.items() <= files_in("rigs").items()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "file", "cap"), [("glb", "glb", 999), ("gltf", "gltf", 30), ("obj", "weights.json", 999)]
)
def test_a_bound_export_brings_its_sculpt_and_painted_weights_into_a_pool_once(run, kind, file, cap):
    bound = bound_to(WOLF, Path("sculpt.obj"))[1]
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([replace(WOLF, bound=bound)])
    run("export", "Wolf", "--pool", "a.pool", "--format", kind, "--max-joints", cap, "--clips", "none", "--out", ".")
    for name in ("a.pool", "b.pool", "b.pool"):
        assert run("pool", "add", name, f"Wolf.{file}")[0] == ["Wolf"]
    with Pool("b.pool") as pool:
        ours, theirs = (open_bound(each, WOLF.genome) for each in (bound, pool.with_mesh(1).bound))
    assert theirs.placed.positions[theirs.asset.faces] == pytest.approx(
        ours.placed.positions[ours.asset.faces], abs=1e-5
    )
    assert theirs.asset.materials.pictures[0].data == png("red")
    tables = [
        each.skinned_mesh().weights.table(len(each.skeleton.names)).toarray()[each.asset.faces]
        for each in (ours, theirs)
    ]
    # A capped file holds only the sum of the weights of each joint and of those that were merged into it.
    kept = {node["name"] for node in json.loads(Path("Wolf.gltf").read_text())["nodes"]} if cap < 999 else None
    heirs = list(range(len(ours.skeleton.names)))
    for joint, name in enumerate(ours.skeleton.names):
        if kept and name not in kept:
            heirs[joint] = heirs[ours.skeleton.parents[joint]]
    assert np.abs((tables[0] - tables[1]) @ np.eye(len(heirs))[heirs]).max() < 0.02
    assert np.abs(tables[0] - tables[1]).mean() < 1e-3
    assert ours.skinned_mesh().weights.joints[0, 0] == ours.skeleton.names.index("head") and theirs.paint


def test_a_named_file_is_replaced_through_its_link_with_its_permissions_unless_it_is_read_only(run):
    bake = ["simulate", "plain.creature", "--behaviour", "ragdoll", "--seconds", 0.1, "--out", "link.creature"]
    Path("link.creature").symlink_to(target := Path("posed.creature"))
    target.chmod(0o400)
    assert "read-only" in run(*bake, status=1)[1] and load_creature(target).animation == ANIMATION
    target.chmod(0o600)
    run(*bake)
    assert Path("link.creature").is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert load_creature(target).animation != ANIMATION


@pytest.mark.parametrize(
    ("kind", "flags", "held"),
    [
        ("glb", ["--clips", "none"], Animation()),
        ("gltf", ["--clips", "Nod,walk"], Animation(clips=ANIMATION.clips)),
        ("usd", ["--clips", "Nod,idle"], Animation(clips=ANIMATION.clips)),
        ("obj", [], Animation()),
        ("glb", ["--static"], Animation(ANIMATION.pose)),
    ],
)
def test_an_export_holds_only_the_clips_that_were_asked_for_and_no_marks(export, kind, flags, held):
    save_creature(replace(WOLF, animation=ANIMATION, mark=Mark(5, ("Secret",), "Secret")), "marked.creature")
    export("marked.creature", kind, *flags)
    for name, content in files_in("rigs").items():
        assert b"Secret" not in content
        if not name.endswith((".obj", ".mtl")):
            creature = read_creature(Path("rigs", name))
            assert (creature.animation, creature.mark) == (held, Mark())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["glb", "gltf", "obj", "usd"])
def test_no_source_leaves_the_genes_out(run, export, kind):
    export("posed.creature", kind, "--no-source")
    for name, content in files_in("rigs").items():
        text = Sdf.Layer.OpenAsAnonymous(f"rigs/{name}").ExportToString().encode() if kind == "usd" else content
        assert b"torso.girth" not in text and b"genome" not in text
    holder = "rigs/Wolf.weights.json" if kind == "obj" else f"rigs/Wolf.{kind}"
    assert "holds no genome" in run("breed", holder, status=1)[1]
    assert kind != "glb" or Glb(holder).nodes


@pytest.mark.slow
def test_binding_again_in_a_pool_keeps_painted_weights_or_refuses(run):
    mesh, bound = bound_to(WOLF, Path("sculpt.obj"))
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([replace(WOLF, bound=bound)])
        bind = ["bind", "plain.creature", mesh, "--pool", "a.pool", "--clips", "none", "--out", "bound.glb"]
        assert "--discard-touch-ups" in run(*bind, "--unit", "mm", status=1)[1] and pool.with_mesh(1).bound == bound
        run(*bind)
        assert pool.with_mesh(1).bound.paint and len(pool.entries()) == 1
        run(*bind, "--unit", "mm", "--discard-touch-ups")
        assert not pool.with_mesh(1).bound.paint


def test_replace_gives_an_edited_creature_the_same_name_but_spares_an_edited_file(export):
    export("posed.creature", "glb", "--clips", "Nod")
    assert "Wolf.glb holds clips that would be lost" in export("plain.creature", "glb")[1]
    assert export("plain.creature", "glb", "--replace")[0] == ["Wolf.glb"]
    moved_vertex(Path("rigs/Wolf.glb"))
    assert export("plain.creature", "glb", "--replace")[0] == ["Wolf-2.glb"]


@pytest.mark.slow
def test_a_named_file_keeps_its_mesh_marks_and_another_creatures_clips_unless_told_otherwise(run):
    mesh, bound = bound_to(WOLF, Path("sculpt.obj"))
    run("bind", "plain.creature", mesh, "--clips", "none", "--out", "bound.glb")
    save_creature(replace(WOLF, bound=bound), "bound.creature")
    save_creature(replace(WOLF, mark=Mark(note="Hero")), "marked.creature")
    save_creature(replace(load_archetype("bear"), animation=ANIMATION), "bear.creature")
    bake, before = ["simulate", "plain.creature", "--behaviour", "ragdoll", "--seconds", 0.1, "--out"], files_in(".")
    for name, words in (
        ("bound.glb", "mesh"),
        ("bound.creature", "mesh"),
        ("marked.creature", "notes"),
        ("bear.creature", "clips"),
    ):
        assert words in run(*bake, name, status=1)[1]
    assert "--replace" in run("fit", mesh, "--out", "posed.creature", status=1)[1] and files_in(".") == before
    run(*bake, "bear.creature", "--replace")
    run(*bake, "bear.creature", "--drop", 1)
