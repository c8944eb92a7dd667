"""The controls that turn an imported mesh."""

from PySide6.QtCore import Qt

from beastwright.app.window.modes.bind.import_options import ImportOptionsForm
from beastwright.core.mesh_asset.import_options import ImportOptions, Orientation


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


def test_it_says_when_a_mesh_was_found_at_an_angle_whatever_the_artist_adds(qtbot):
    qtbot.addWidget(form := ImportOptionsForm(lambda turn: None))
    options = ImportOptions(turn=(10, 5, 0))
    form.show_options(options, Orientation().turned((30, 0, 0)).turned(options.turn))
    assert form.found.isVisibleTo(form) and "+y up, facing +z, turned 30°" in form.found.text()
    form.show_options(options, Orientation().turned(options.turn))
    assert not form.found.isVisibleTo(form)
