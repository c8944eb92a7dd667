from PySide6.QtCore import Qt

from beastwright.app.cli import main
from beastwright.app.window.modes.grid.brief_bar import BriefBar
from beastwright.core import load_creature
from beastwright.core.anatomy.census import census


def shown(bar):
    return [(chip.label.text(), chip.property("state")) for chip in bar.chips]


def test_a_typed_brief_is_explained_obeyed_stored_and_undone(artist, qtbot):
    bar, document = artist.central_view.modes["grid"].brief_bar, artist.document
    artist.press("Ctrl+L")
    assert bar.field.hasFocus()
    for key in "red wolf, 6 legs, <b>, dragn":  # R, W, Space and 6 are shortcuts of the window.
        qtbot.keyClick(artist.window.windowHandle(), key)
    assert len(document.generations) == 1
    understood = [(text, "understood") for text in ("red", "animal: wolf", "6 legs")]
    assert shown(bar) == [*understood, ("b", "unknown"), ("dragn", "unknown")]
    bar.set_unknown_hint("It ranks the rolls.")
    assert shown(bar)[-1] == ("dragn", "free")
    assert "It ranks the rolls." in bar.chips[-1].toolTip()

    qtbot.mouseClick(bar.chips[-1].offer, Qt.MouseButton.LeftButton)
    assert document.settings.brief == "red wolf, 6 legs, <b>, dragon"
    artist.press("Esc")
    assert artist.grid.hasFocus()
    artist.press("Ctrl+Z", "Ctrl+L")
    assert bar.text == document.settings.brief == ""

    qtbot.keyClicks(bar.field, "wolf with wings, six legs")
    qtbot.mouseClick(bar.chips[1].cross, Qt.MouseButton.LeftButton)
    assert bar.text == "wolf, six legs"
    artist.press("Return")
    assert artist.grid.hasFocus()
    assert not document.parents
    assert {census(document.pool.creature(each.id).genome.root)["leg"] for each in document.members} == {6}

    artist.click(0)
    bar.start_typing()
    artist.enter(bar.field, "eight legs")
    artist.settle()
    assert document.generation.parents
    assert {census(document.pool.creature(each.id).genome.root)["leg"] for each in document.members} == {8}


def test_the_commands_obey_a_brief_and_say_how_they_read_it(tmp_path, capsys):
    def made(*arguments):
        folder = tmp_path / arguments[0]
        assert main([*arguments, "--count", "2", "--seed", "1", "--out", str(folder)]) == 0
        return sorted(folder.iterdir()), capsys.readouterr().err

    rolled, said = made("generate", "--brief", "Wolf, 100 heads, armured, zzyzx")
    assert [census(load_creature(path).genome.root)["head"] for path in rolled] == [9, 9]
    assert said.splitlines() == [
        "Understood: animal: wolf; 9 heads",
        "'100 heads': A creature can have at most 9 heads.",
        "Not understood: 'armured'. Did you mean “armoured”?",
        "Not understood: 'zzyzx'.",
    ]
    bred, said = made("breed", *map(str, rolled), "--brief", "two heads")
    assert [census(load_creature(path).genome.root)["head"] for path in bred] == [2, 2]
    assert said == "Understood: 2 heads\n"


def test_words_that_mean_the_same_share_a_chip_which_removes_them_all(qtbot):
    qtbot.addWidget(bar := BriefBar())
    bar.field.setText("six legs, zorb, antlers, six-legged, Zorb")
    assert [text for text, _ in shown(bar)] == ["6 legs", "zorb", "antlers"]
    bar.chips[0].cross.click()
    assert bar.text == "zorb, antlers, Zorb"
