"""The controls that turn an imported mesh."""

from PySide6.QtCore import Qt

from beastwright.app.window.modes.bind.import_options import ImportOptionsForm
from beastwright.core.mesh_asset.import_options import ImportOptions


def test_buttons_add_to_the_turn_and_a_typed_angle_replaces_its_own(qtbot):
    turns = []
    qtbot.addWidget(form := ImportOptionsForm(lambda turn: turns.append(turn)))
    form.show_options(ImportOptions(turn=(10, 0, 0)))
    for title in ("Turn 90°", "Reverse", "Flip"):
        qtbot.mouseClick(form.steps[title], Qt.MouseButton.LeftButton)
    assert turns[:2] == [(100, 0, 0), (-80, 0, 0)] and abs(turns[2][2]) == 180
    form.show_options(ImportOptions(turn=(-80, 0, 0)))
    field = form.angles[1].fields[0]
    field.selectAll()
    qtbot.keyClicks(field, "12")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert turns[3:] == [(-80, 12, 0)]
