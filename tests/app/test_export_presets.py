from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from beastwright.app.window.dialogs.export import ExportDialog
from beastwright.rig.export_options import PRESETS
from tests.support.widgets import choose


def test_each_preset_gives_its_own_options_and_is_remembered(qtbot):
    qtbot.addWidget(parent := QWidget())
    settings = QSettings("settings.ini", QSettings.Format.IniFormat)

    def opened():
        return ExportDialog(parent, {"Wolf": [1]}, set(), "skin", ["walk_loop"], None, settings)

    for key, preset in PRESETS.items():
        dialog = opened()
        choose(dialog.preset, key)
        assert (dialog.preset.currentData(), dialog.choices()[2]) == (key, preset.options)
        dialog.accept()
        assert opened().preset.currentData() == key


def test_stl_is_static_and_leaves_the_other_formats_options_alone(qtbot):
    qtbot.addWidget(parent := QWidget())
    settings = QSettings("settings.ini", QSettings.Format.IniFormat)

    def opened():
        return ExportDialog(parent, {"Wolf": [1]}, set(), "skin", ["walk_loop"], None, settings)

    dialog = opened()
    choose(dialog.preset, "blender")
    dialog.accept()
    choose(dialog.format, "stl")
    options = dialog.choices()[2]
    assert (options.format, options.static, options.texture, options.clips) == ("stl", True, False, ())
    assert all(field.isHidden() for field in (dialog.motion, dialog.texture, dialog.joints, dialog.source))
    assert not dialog.triangles.isHidden() and not dialog.replace.isHidden()
    dialog.accept()
    dialog = opened()
    assert dialog.format.currentData() == "stl"
    choose(dialog.format, "glb")
    assert dialog.choices()[2] == PRESETS["blender"].options
