"""Drives the Design view through its real widgets."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from beastwright.core import Creature
from beastwright.viewer.tools.design_handles import PartRef, point_along
from tests.support.creatures import made_of

LEFT = Qt.MouseButton.LeftButton
# No archetype, so that retouching one never moves what these tests aim at.
PLAIN = Creature("Plain", made_of({"leg.1.place": 0.9, "tail.length": 1.5}).genome)


def click_part(qtbot, panel, key):
    tree, item = panel.outliner.tree, panel.outliner.items[key]
    tree.scrollToItem(item)
    qtbot.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
    QApplication.processEvents()


class DesignDriver:
    """An artist with the first of a few creatures open in the Design view."""

    def __init__(self, artist, *creatures):
        self.artist, self.qtbot = artist, artist.qtbot
        self.panel, self.viewport = (
            artist.central_view.modes["design"].panel,
            artist.central_view.playback_page.viewport,
        )
        self.palette = artist.central_view.modes["design"].palette
        artist.window.context.run_edit(artist.document.adding.add, creatures)
        artist.settle()
        self.id = artist.document.members[0].id
        artist.press("Right", "D")
        self.refined()
        QApplication.processEvents()  # the viewport makes room for the panel, which moves what is under the mouse

    @property
    def design(self):
        return self.artist.central_view.modes["design"].controller.design

    @property
    def genes(self):
        return self.artist.document.pool.creature(self.id).genome.genes()

    def changed(self):
        return {key for key, value in self.genes.items() if PLAIN.genome.genes().get(key) != value}

    def refined(self, after=None):
        self.artist.until(lambda: self.viewport.model not in (None, after) and self.viewport.model.bones)

    def trait(self, label):
        return next(control for trait, control in self.panel.traits.items() if trait.label == label).row

    def select(self, key):
        click_part(self.qtbot, self.panel, key)

    def add(self, title):
        """Click an entry of the palette."""
        self.qtbot.mouseClick(self.palette.list.viewport(), LEFT, pos=self.entry(title))

    def entry(self, title):
        [item] = self.palette.list.findItems(title, Qt.MatchFlag.MatchExactly)
        self.palette.list.scrollToItem(item)
        return self.palette.list.visualItemRect(item).center()

    def pixel(self, key, along=0.5):
        point = point_along(PartRef(key).landmark(self.viewport.model.landmarks), along)
        return self.viewport.camera.pixels(point[None], self.viewport.view_size)[0]

    def handle(self, drag_kind):
        return next(handle for handle in self.viewport.handles if handle.drag_kind is drag_kind)

    def drag_kind(self, drag_kind, by):
        start, before = point(self.handle(drag_kind).at), self.viewport.model
        self.qtbot.mousePress(self.viewport, LEFT, pos=start)
        self.qtbot.mouseMove(self.viewport, start + point(by))
        self.artist.until(lambda: self.viewport.model is not before)
        self.qtbot.mouseRelease(self.viewport, LEFT, pos=start + point(by))
        self.refined(before)


def point(pixel):
    return QPointF(*pixel).toPoint()
