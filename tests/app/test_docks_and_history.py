"""Locks, taste, the pool's tools, the family tree and Insight, in the real window."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from beastwright.app.window import pool_jobs
from beastwright.core import Pool, load_archetype
from beastwright.core.marks import Mark
from tests.support.creatures import rolled
from tests.support.widgets import array_of

LEFT = Qt.MouseButton.LeftButton
NAMES = [
    "antelope", "ape", "bat", "bear", "beetle", "bird", "boar", "bull", "crocodile", "deer", "dragon", "fish", "frog",
    "giraffe", "horse", "ogre", "panther", "raptor", "sauropod", "scorpion", "serpent", "spider", "toad", "wasp",
    "wolf",
]  # fmt: skip
"""These 25 fill one grid."""


@pytest.fixture
def own_creatures():
    return list(map(load_archetype, NAMES))


def roots(artist):
    return [artist.document.pool.creature(member.id).genome.root for member in artist.document.members]


def listed(artist):
    return [entry.name for entry in artist.window.pool.list.entries]


def test_picks_teach_locks_hold_and_favourites_stay(artist):
    panel = artist.window.steering
    artist.press("S")
    artist.until(lambda: "nothing yet" in panel.learned.text())
    artist.click(NAMES.index("giraffe"), NAMES.index("sauropod"))
    artist.press("Shift+P")
    artist.until(lambda: "longer necks" in panel.learned.text())
    panel.cards[artist.document.pool.find("Giraffe").id].padlocks["head"].click()
    artist.press("Space")
    notes = [cell.label.note for cell in artist.grid.cells]
    assert (artist.document.members[0].name, notes[0], notes.count("surprise"), len(notes)) == ("Sauropod", "♥", 3, 25)
    assert all(root.many("head") == load_archetype("giraffe").genome.root.many("head") for root in roots(artist)[1:])
    panel.reset.click()
    artist.until(lambda: "nothing yet" in panel.learned.text())
    artist.press("Ctrl+Z")
    artist.until(lambda: "longer necks" in panel.learned.text())

    panel.guided.click()
    artist.click(5)
    parent = roots(artist)[5]
    panel.only.menu().aboutToShow.emit()
    next(action for action in panel.only.menu().actions() if action.text() == "Tail").trigger()
    artist.press("Space")
    assert {root.with_parts(tail=()) == parent.with_parts(tail=()) for root in roots(artist)} == {True}
    assert not artist.document.generation.surprises and roots(artist)[0] != roots(artist)[1]


def test_marks_filters_likeness_the_trash_and_a_merge(artist):
    window, pool = artist.window, artist.document.pool
    window.pool.search.setText("legless")
    assert listed(artist) == ["Serpent", "Fish"]
    window.pool.list.selectAll()
    artist.qtbot.mouseClick(window.marks.stars[3], LEFT)
    artist.enter(window.marks.tags, "wet, <b>")
    artist.qtbot.keyClicks(window.marks.note, "For the river")
    artist.click(NAMES.index("frog"))  # the note is kept for those that it was typed for
    assert pool.marks.of(pool.find("Fish").id) == Mark(4, ("<b>", "wet"), "For the river")
    window.pool.search.clear()
    artist.press("Ctrl+2", "L")
    assert listed(artist)[:2] == ["Frog", "Toad"] and artist.grid.cells[NAMES.index("frog")].label.note == "2★"
    red, green, blue = array_of(window.pool.list.viewport().grab(QRect(6, 4, 24, 16)).toImage()).T
    assert red[(red > green + 50) & (blue >= green)].max() > 200  # Its stars are light, on the dark thumbnail.
    artist.press("Del")
    window.pool.order.setCurrentText("Trash")
    window.pool.list.selectAll()
    assert listed(artist) == ["Frog"] and not window.commands["view"].isEnabled()
    window.commands["restore"].trigger()
    assert listed(artist) == [] and pool.find("Frog")

    with Pool("b.pool", create=True) as other:
        other.add_generation(rolled(3))
    pool_jobs.merge_pool(window.context, Path("b.pool"))
    artist.settle()
    assert (len(pool.entries()), len(artist.document.members)) == (28, 3)
    artist.press("Ctrl+Z")
    pool_jobs.back_up_pool(window.context, Path("c.pool"))
    artist.settle()
    with Pool("c.pool") as backup:
        assert len(backup.entries()) == 25


def test_the_tree_traces_and_branches_and_insight_follows_the_mouse(artist):
    artist.document.history.set("Count", count=6)
    artist.click(NAMES.index("wolf"), NAMES.index("spider"))
    artist.press("Space")
    artist.click(2)
    artist.press("Y")
    tree, wolf = artist.window.tool_windows.tree, artist.document.pool.find("Wolf")
    canvas = tree.canvas
    assert [len(row.members) for row in canvas.family.rows] == [2, 6]
    assert set(tree.descent.names) == {"From Wolf", "From Spider"} and tree.descent.contributions[0].part == "Torso"
    at = canvas.point_of(wolf.id)
    wheel = QPointF(at), QPointF(at), QPoint(), QPoint(0, -240), Qt.MouseButton.NoButton
    QApplication.sendEvent(
        canvas, QWheelEvent(*wheel, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    )
    assert canvas.zoom < 0.8 and (canvas.point_of(wolf.id) - at).manhattanLength() < 3
    artist.qtbot.mouseClick(canvas, LEFT, pos=at)
    artist.document.history.set("Lock", locks={"leg": artist.document.pool.find("Spider").id})
    tree.branch.click()
    artist.focus()
    artist.settle()
    assert (artist.document.position, artist.document.generation.parents) == (3, (wolf,))
    assert artist.document.pool.parentage.names(artist.document.members[0].id) == ["Wolf"]

    artist.press("Shift+Y")
    window = artist.window.tool_windows.insight
    artist.until(lambda: window.insight)
    insight = window.insight
    assert window.width() < artist.window.width()
    assert insight.numbers == [1, 2, 3] and insight.diversity[2] < insight.diversity[0] / 1.5
    assert np.allclose(insight.correlations[:3, :3], np.corrcoef(insight.features[:, :3].T), atol=1e-4)
    window.matrix.scene().sigMouseMoved.emit(window.matrix.getViewBox().mapViewToScene(QPointF(1, 4)))
    assert window.scatter.getPlotItem().titleLabel.text.startswith("Leg thickness against bulk: r = ")
    place = insight.places[insight.entries.index(wolf)]
    window.map.scene().sigMouseMoved.emit(window.map.getViewBox().mapViewToScene(QPointF(*place)))
    assert window.caption.text() == "Wolf"
