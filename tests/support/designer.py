"""Drives the Design view through its real widgets."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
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
        self.panel = artist.central_view.modes["design"].panel
        self.viewport = artist.central_view.playback_page.viewport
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
        plain = PLAIN.genome.genes()
        return {key for key, value in self.genes.items() if plain.get(key) != value}

    def refined(self, after=None):
        self.artist.until(lambda: self.viewport.model not in (None, after) and self.viewport.model.bones)

    def trait(self, label):
        return next(control for trait, control in self.panel.traits.items() if trait.label == label).row

    def select(self, key):
        click_part(self.qtbot, self.panel, key)

    def add(self, title):
        """Click an entry of the palette."""
        self.qtbot.mouseClick(self.palette.list.viewport(), LEFT, pos=self.entry(title))

    def find(self, text):
        """Select a part by typing its name."""
        self.artist.press("/")
        self.qtbot.keyClicks(QApplication.focusWidget(), text)
        self.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)

    def set(self, gene, value):
        """Type a number for one of the selected part's genes, or pick a choice by its name."""
        control = self.panel.page.controls[gene]
        if control.choices:
            control.choices.setCurrentText(value)
            control.choices.activated.emit(control.choices.currentIndex())
        else:
            self.artist.enter(control.row.fields[0], str(value))

    def hold(self, title, pixel):
        """Drag an entry of the palette to a pixel of the viewport, and keep the button down."""
        entries = self.palette.list.viewport()
        self.qtbot.mousePress(entries, LEFT, pos=self.entry(title))
        self.qtbot.mouseMove(entries, self._from_palette(pixel))

    def drop(self, title, pixel):
        self.hold(title, pixel)
        self.qtbot.mouseRelease(self.palette.list.viewport(), LEFT, pos=self._from_palette(pixel))

    def _from_palette(self, pixel):
        return self.palette.list.viewport().mapFromGlobal(self.viewport.mapToGlobal(point(pixel)))

    def drag_part(self, start, end, modifiers=Qt.KeyboardModifier.NoModifier):
        """QTest's moves carry no modifiers, so the events are made here."""
        steps = (
            (QEvent.Type.MouseButtonPress, start, LEFT, LEFT),
            (QEvent.Type.MouseMove, (start + end) / 2, Qt.MouseButton.NoButton, LEFT),
            (QEvent.Type.MouseMove, end, Qt.MouseButton.NoButton, LEFT),
            (QEvent.Type.MouseButtonRelease, end, LEFT, Qt.MouseButton.NoButton),
        )
        for kind, pixel, button, held in steps:
            at = QPointF(*pixel)
            event = QMouseEvent(kind, at, self.viewport.mapToGlobal(at), button, held, modifiers)
            QApplication.sendEvent(self.viewport, event)

    def built(self):
        """Wait until the viewport shows the stored genome."""
        self.artist.until(lambda: self.artist.window.context.preview.done)

    def entry(self, title):
        [item] = self.palette.list.findItems(title, Qt.MatchFlag.MatchExactly)
        self.palette.list.scrollToItem(item)
        return self.palette.list.visualItemRect(item).center()

    def pixel(self, key, along=0.5):
        point = point_along(PartRef(key).landmark(self.viewport.model.landmarks), along)
        return self.viewport.camera.pixels(point[None], self.viewport.view_size)[0]

    def handle(self, drag_kind):
        return next(handle for handle in self.viewport.handles if handle.drag_kind is drag_kind)

    def drag_handle(self, drag_kind, by):
        start, before = point(self.handle(drag_kind).at), self.viewport.model
        self.qtbot.mousePress(self.viewport, LEFT, pos=start)
        self.qtbot.mouseMove(self.viewport, start + point(by))
        self.artist.until(lambda: self.viewport.model is not before)
        self.qtbot.mouseRelease(self.viewport, LEFT, pos=start + point(by))
        self.refined(before)


def point(pixel):
    return QPointF(*pixel).toPoint()
