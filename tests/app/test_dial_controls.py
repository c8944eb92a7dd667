"""The dials in the Design view, and the push in the Parents panel."""

import pytest

from tests.support.designer import LEFT, PLAIN, DesignDriver


def test_a_dial_is_one_step_of_undo_resets_exactly_and_shows_in_the_size(artist):
    designer = DesignDriver(artist, PLAIN)
    age, size = designer.panel.dials["age"], designer.panel.page.controls["size"].row.fields[0]
    assert not age.reset.isEnabled()
    artist.drag(age.row.slider, age.row.slider.point_of(0.5).toPoint(), (-200, 0))
    assert designer.changed() == {"age"} and size.value() == pytest.approx(0.56)
    artist.enter(size, "1.4")
    assert designer.genes["size"] == 5
    artist.enter(size, "0.56")
    artist.qtbot.mouseClick(age.reset, LEFT)
    assert designer.genes == PLAIN.genome.genes() and size.value() == 2
    artist.press("Ctrl+Z")
    assert designer.genes["age"] == 0 and age.row.fields[0].value() == 0
    designer.select("head")
    assert not age.isVisible()


def test_pushes_add_up_show_and_turn_only_the_next_children(artist):
    push = artist.window.parents.push

    def choose(text):
        menu = push.button.menu()
        menu.popup(push.mapToGlobal(push.rect().center()))
        [action] = (action for action in menu.actions() if action.text() == text)
        artist.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    artist.window.context.run_edit(artist.document.adding.add, [PLAIN])
    artist.settle()
    artist.click(0)
    for text in ("Gentler", "Meaner", "Younger", "Bulkier", "Bulkier", "Much More So"):
        choose(text)
    assert push.summary.text() == "much meaner, younger"
    artist.focus()
    artist.press("Ctrl+Z")
    assert artist.document.settings.push == {"menace": 0.25, "age": -0.25}
    artist.window.commands["breed"].trigger()
    artist.settle()
    child = artist.document.pool.creature(artist.document.members[0].id).genome.root
    assert child["menace"] > 0.6 and child["age"] < 0.4 and push.summary.text() == "as they are"
