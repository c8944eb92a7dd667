"""The window's side of the link with Blender: starting it, and sculpts that cannot simply be bound."""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PySide6.QtWidgets import QApplication, QMessageBox

from beastwright.app.blender_addon import inbox
from beastwright.app.blender_addon.glb import Glb
from beastwright.app.blender_addon.mesh_arrays import MeshArrays
from beastwright.app.blender_addon.write_mesh import add_polygons
from beastwright.app.state.sculpt_inbox import owners_in
from beastwright.app.system import blender_program, user_paths
from beastwright.app.tasks.addon_zip import addon_zip
from beastwright.app.window.blender import actions
from beastwright.app.window.widgets import prompts
from beastwright.core import Pool
from beastwright.core.genetics.genome import Genome
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.importers.embedded_creature import read_creature
from beastwright.rig.importers.gltf_format import SCULPT_KEY
from tests.support.creatures import stored


def send(creature):
    """Post a ball as the creature's sculpt, with the add-on's own writer."""
    ball = trimesh.creation.icosphere(1, 0.3)
    faces, glb = (
        np.array(ball.faces),
        Glb({"asset": {"version": "2.0"}, "extras": {SCULPT_KEY: creature.to_document()}}),
    )
    mesh = MeshArrays(np.array(ball.vertices), np.full(len(faces), 3), faces.ravel(), np.full(len(faces), -1), {})
    add_polygons(glb, creature.name, mesh, np.arange(faces.size).reshape(-1, 3))
    return inbox.post(creature.name, glb.to_bytes())


def answer(artist, button):
    """Press a button of the question that appears, and return the question."""
    artist.until(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
    box = QApplication.activeModalWidget()
    text = box.text()
    next(each for each in box.buttons() if each.text() == button).click()
    return text


def resized(creature):
    return replace(creature, genome=Genome.from_genes(creature.genome.genes() | {"size": 0.77}))


def test_a_sculpt_is_never_lost_or_bound_to_a_namesake(artist):
    own = artist.document.pool.creature(artist.document.members[0].id)
    namesake = send(replace(resized(own), id="another"))
    assert "not in this pool" in answer(artist, "Not Now")

    reshaped = send(resized(own))
    assert "has been reshaped" in answer(artist, "Set Aside")
    [kept] = (user_paths.sculpt_inbox() / "not bound").iterdir()
    assert inbox.take_answer(reshaped) == f"The sculpt was not bound. It is kept as {kept}"

    damaged = inbox.post("Damaged", b"glTF")
    assert "cut short" in artist.complaint() and (kept.parent / damaged.name).read_bytes() == b"glTF"
    assert inbox.take_answer(namesake) is None and not artist.document.meshed

    artist.quit()
    artist.focus = lambda: None  # The question takes the focus.
    artist.start()
    answer(artist, "Add It and Bind")
    artist.until(lambda: not namesake.exists())
    [owner] = artist.document.meshed
    assert artist.document.pool.creature(owner).id == "another" and "is bound to" in inbox.take_answer(namesake)


def test_creatures_with_one_id_are_told_apart_by_their_shapes(tmp_path):
    first = replace(stored("usual")[0], id="same")
    with Pool(tmp_path / "a.pool", create=True) as pool:
        pool.add_generation([first, replace(resized(first), name="Resized")], "added")
        assert [each.name for each in owners_in(pool, resized(first))] == ["Resized"]
        assert [each.name for each in owners_in(pool, replace(first, name="Earlier"))] == [first.name]


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for Blender is a shell script.")
def test_send_to_blender_asks_for_the_program_once_and_starts_it_on_the_creature(artist, tmp_path, monkeypatch):
    program, log, asked = tmp_path / "my blender", tmp_path / "arguments", []
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" "$BEASTWRIGHT_HOME" > "{log}.part" && mv "{log}.part" "{log}"')
    program.chmod(0o755)
    monkeypatch.setattr(blender_program, "find_blender", lambda: None)
    monkeypatch.setattr(actions, "ExportOptions", partial(ExportOptions, subdivide=0, texture=False, clips=[]))
    monkeypatch.setattr(prompts, "files_to_open", lambda *_: asked.append(1) or [program])
    artist.grid.set_current(1)
    for _ in range(2):
        log.unlink(missing_ok=True)
        artist.press("Ctrl+Shift+B")
        artist.until(log.exists)
    *_, addon, glb, home = log.read_text().splitlines()
    assert read_creature(glb).id == artist.document.pool.creature(artist.document.members[1].id).id
    assert Path(addon).read_bytes() == addon_zip() and Path(home) == user_paths.home() and len(asked) == 1

    monkeypatch.setattr(prompts, "file_to_save", lambda *_: tmp_path / "saved.zip")
    artist.window.commands["addon"].trigger()
    assert "Preferences" in artist.complaint() and (tmp_path / "saved.zip").read_bytes() == addon_zip()


def test_blender_is_started_without_our_python_and_libraries(monkeypatch):
    ours = {"PYTHONPATH": "x", "QT_PLUGIN_PATH": "x", "OMP_NUM_THREADS": "1"}
    given = {"PATH": os.pathsep.join(["/venv/bin", "/usr/bin"]), "LD_LIBRARY_PATH": "/studio", "OCIO": "studio.ocio"}
    for name, value in (ours | given).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "prefix", "/venv")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    found = blender_program.blender_environment(Path("/links/blender"))
    assert found.keys().isdisjoint(ours) and found["PATH"].split(os.pathsep) == ["/links", "/usr/bin"]
    assert (found["LD_LIBRARY_PATH"], found["OCIO"]) == ("/studio", "studio.ocio")


def test_the_newest_installed_blender_is_found(tmp_path, monkeypatch):
    programs = [tmp_path / "Blender Foundation" / f"Blender {each}" / "blender.exe" for each in ("4.9", "4.10", "3.6")]
    for program in programs:
        program.parent.mkdir(parents=True)
        program.touch(0o755)
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    monkeypatch.setattr(blender_program.shutil, "which", lambda _: None)
    monkeypatch.setattr(sys, "platform", "win32")
    assert blender_program.find_blender() == programs[1]
