import json

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from beastwright.app.window.dialogs.export import ExportDialog
from beastwright.rig.export_options import PRESETS
from tests.support.widgets import choose


@pytest.fixture
def opened(qtbot):
    qtbot.addWidget(parent := QWidget())
    settings = QSettings("settings.ini", QSettings.Format.IniFormat)

    def dialog(meshed=()):
        return ExportDialog(parent, {"Wolf": [1]}, dict(meshed), "mesh", ["walk_loop"], None, settings)

    dialog.settings = settings
    return dialog


def test_each_preset_gives_its_own_options_and_is_remembered(opened):
    for key, preset in PRESETS.items():
        dialog = opened()
        choose(dialog.preset, key)
        assert (dialog.preset.currentData(), dialog.choices()[2]) == (key, preset.options)
        dialog.accept()
        assert opened().preset.currentData() == key


def test_stl_is_static_and_leaves_the_other_formats_options_alone(opened):
    dialog = opened()
    choose(dialog.preset, "blender")
    dialog.accept()
    choose(dialog.format, "stl")
    options = dialog.choices()[2]
    assert (options.format, options.static, options.texture, options.clips) == ("stl", True, False, ())
    assert all(
        field.isHidden()
        for field in (dialog.model.motion, dialog.model.texture, dialog.model.joints, dialog.model.source)
    )
    assert not dialog.model.triangles.isHidden() and not dialog.replace.isHidden()
    dialog.accept()
    dialog = opened()
    assert dialog.format.currentData() == "stl"
    choose(dialog.format, "glb")
    assert dialog.choices()[2] == PRESETS["blender"].options


def test_an_earlier_release_s_setting_does_not_keep_textures_off(opened):
    opened.settings.setValue("export/options", json.dumps({"format": "glb", "texture": False, "max_joints": 64}))
    dialog = opened()
    assert (dialog.choices()[2].texture, dialog.choices()[2].max_joints) == (True, 64)
    dialog.model.texture.click()
    choose(dialog.model.subdivide, 2)
    choose(dialog.model.lods, 3)
    dialog.accept()
    options = opened().choices()[2]
    assert (options.texture, options.subdivide, options.lods) == (False, 2, 3)


def test_controls_that_do_not_apply_to_the_geometry_are_disabled(opened):
    dialog = opened(meshed={1: False})
    fields = dialog.model.texture, dialog.model.subdivide, dialog.model.triangles, dialog.model.lods
    for geometry, enabled in {"mesh": "0000", "skin": "1111", "solid": "0111", "proxy": "1011"}.items():
        choose(dialog.surface, geometry)
        assert "".join(str(int(field.isEnabled())) for field in fields) == enabled
    retopologised = opened(meshed={1: True})
    choose(retopologised.surface, "mesh")
    assert retopologised.model.texture.isEnabled() and retopologised.model.lods.isEnabled()


def test_stl_starts_from_the_solid_and_a_picture_never_has_it(opened):
    dialog = opened()
    choose(dialog.model.lods, 3)
    choose(dialog.format, "stl")
    assert (dialog.choices()[2].geometry, dialog.choices()[2].lods) == ("solid", 1)
    choose(dialog.surface, "skin")
    assert dialog.choices()[2].geometry == "skin"
    choose(dialog.surface, "solid")
    choose(dialog.format, "glb")
    assert (dialog.choices()[2].geometry, dialog.choices()[2].lods) == ("skin", 3)
    choose(dialog.surface, "solid")
    choose(dialog.format, "png")
    assert dialog.choices()[2].geometry == "skin"


def test_the_dialog_starts_on_its_first_control(opened):
    dialog = opened()
    dialog.show()
    assert dialog.focusWidget() is dialog.scope


def test_a_changed_preset_keeps_its_name_and_a_concept_sheet_leaves_it_for_the_next_export(opened):
    dialog = opened()
    choose(dialog.preset, "unity-fbx")
    dialog.model.triangles.show_value(8000)
    assert dialog.preset.currentText() == "Unity, as FBX, with changes"
    dialog.accept()
    choose(dialog.format, "png")
    assert dialog.preset.currentText() == "Custom"
    dialog.accept()
    options = opened().choices()[2]
    assert (options.format, options.max_triangles) == ("fbx", 8000)
