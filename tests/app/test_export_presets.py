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
