"""Paints a rig's handles and the gizmo over the viewport."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beastwright.core.vectors import Floats, unit
from beastwright.viewer.tools.gizmo import AXIS_COLOURS, Gizmo, GizmoAxis
from beastwright.viewer.tools.rig_handles import SIDE_COLOURS, RigHandle
from beastwright.viewer.widgets.overlays.base import INK, Overlay, polyline

_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]) * 1.3


class HandleMarker(NamedTuple):
    rig_handle: RigHandle
    at: Floats
    tether: Floats
    """This is where the joint that the handle acts on appears."""
    pole: bool
    far: bool

    @property
    def tethered(self) -> bool:
        return (
            self.rig_handle.move is not None
            and bool(self.rig_handle.chain)
            and math.dist(self.tether, self.at) > self.radius
        )

    @property
    def radius(self) -> float:
        return (4.5 if self.rig_handle.fine else 7.0) - self.far


class PoseOverlay(Overlay):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.marks: list[HandleMarker] = []
        self.gizmo: Gizmo | None = None
        self.bones: Floats | None = None
        """This is the line through the selected chain's joints."""
        self.lit: RigHandle | GizmoAxis | None = None
        self.hint = ""

    def redraw(self) -> None:
        """Repaint only around the handles, because a software driver uploads every pixel that changes."""
        lines = [*(self.gizmo.lines.values() if self.gizmo else ()), *([] if self.bones is None else [self.bones])]
        lines += [np.array([mark.at, mark.tether if mark.tethered else mark.at]) for mark in self.marks]
        hints = [self.hint_box(self.hint, mark.at) for mark in self.marks if mark.rig_handle == self.lit]
        self.repaint_around([*hints, *(polyline(line).boundingRect() for line in lines)])

    def paintEvent(self, event: QPaintEvent) -> None:
        selected = self.gizmo.rig_handle if self.gizmo else None
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(255, 255, 255, 170), 1.5))
            painter.drawPolyline(polyline(self.bones))
            for mark in self.marks:
                if mark.rig_handle != selected:
                    self._paint_mark(painter, mark, False)
            for gizmo_axis, line in self.gizmo.lines.items() if self.gizmo else ():
                self._paint_axis(painter, gizmo_axis, line)
            for mark in self.marks:
                if mark.rig_handle == selected:
                    self._paint_mark(painter, mark, True)
                if mark.rig_handle == self.lit and self.hint:
                    self.paint_hint(painter, self.hint, mark.at)

    def _paint_mark(self, painter: QPainter, mark: HandleMarker, selected: bool) -> None:
        """A disc moves, a square only turns, and a diamond is a pole. The root lies flat."""
        lit, colour, at = mark.rig_handle == self.lit, QColor(SIDE_COLOURS[mark.rig_handle.side]), QPointF(*mark.at)
        radius = mark.radius + 2 * lit + selected
        painter.setOpacity(0.7 if mark.far and not (lit or selected) else 1)
        if mark.tethered:
            painter.setPen(QPen(colour, 1.2, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(*mark.tether), at)
        painter.setPen(QPen(QColor("white"), 2) if lit or selected else QPen(INK, 1.3))
        painter.setBrush(colour.lighter(125) if lit else colour)
        if mark.pole:
            painter.drawPolygon(polyline(mark.at + radius * _DIAMOND))
        elif mark.rig_handle.move is None:
            painter.drawRoundedRect(QRectF(at, at).adjusted(*(0.85 * radius * np.array([-1, -1, 1, 1]))), 2, 2)
        elif mark.rig_handle.chain:
            painter.drawEllipse(at, radius, radius)
        else:
            painter.drawEllipse(at, radius + 3, radius + 3 if mark.rig_handle.label == "Body" else radius - 2)
        painter.setOpacity(1)

    def _paint_axis(self, painter: QPainter, gizmo_axis: GizmoAxis, line: Floats) -> None:
        colour = QColor("white") if gizmo_axis == self.lit else QColor(AXIS_COLOURS[gizmo_axis.axis])
        width = 3.2 if gizmo_axis == self.lit else 2.2
        for pen in (QPen(QColor(0, 0, 0, 90), width + 1.6), QPen(colour, width)):
            painter.setPen(pen)
            painter.drawPolyline(polyline(line))
        if not gizmo_axis.turns:
            way = unit(line[1] - line[0])
            aside = 5.5 * np.array([-way[1], way[0]])
            painter.setPen(QPen(QColor(0, 0, 0, 110), 1))
            painter.setBrush(colour)
            painter.drawPolygon(polyline(line[1] + np.array([4 * way, aside - 10 * way, -aside - 10 * way])))
