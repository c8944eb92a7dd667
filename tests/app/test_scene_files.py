"""FBX and USD files in the window."""

from pathlib import Path

from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.export_options import PRESETS
from tests.rig.test_fbx_meshes import one_mesh
from tests.rig.test_usd_meshes import layer, mesh
from tests.support.creatures import stylised
from tests.support.readers import ufbx_facts
from tests.support.widgets import choose


def test_a_dropped_export_is_a_creature_and_any_other_file_is_a_mesh_to_fit(artist, monkeypatch):
    fitted, others = [], [one_mesh(), layer(mesh())]
    monkeypatch.setattr(artist.window.files, "_fit", fitted.append)
    for name, kind in [("serpent", "fbx"), ("spider", "usd")]:
        options = ExportOptions(format=kind, geometry="proxy", clips=[], texture=False)
        artist.window.files.drop([export_creature(stylised(name), ".", options).path])
        artist.until(lambda name=name: name.title() in [entry.name for entry in artist.document.members])
    for path in others:
        artist.window.files.drop([path])
    assert fitted == others


def test_the_export_dialog_carries_each_fbx_preset(artist):
    def for_unreal(dialog):
        dialog.folder.setText("out")
        for preset in ("maya-fbx", "unity-fbx", "unreal-fbx"):
            choose(dialog.preset, preset)
            assert dialog.preset.currentText() == PRESETS[preset].title and dialog.model.unreal.isVisible()
            assert (dialog.model.maya.isChecked(), dialog.model.unreal.isChecked()) == (
                preset == "maya-fbx",
                preset == "unreal-fbx",
            )
        dialog.model.texture.click()
        choose(dialog.surface, "proxy")
        for box in dialog.clip_chooser.clips.values():
            box.setChecked(box is dialog.clip_chooser.clips["run_loop"])

    artist.click(0)
    artist.answering(for_unreal, lambda: artist.press("Ctrl+E"))
    [path] = Path("out").glob("*.fbx")
    facts = ufbx_facts(path)
    assert facts["takes"] == ["run_loop"] and b"for Unreal" in path.read_bytes()
