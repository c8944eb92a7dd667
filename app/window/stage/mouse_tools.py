"""The mouse tools of the stage, one for each tab of the panel."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from beastwright.app.state.stage_session import StageSession
from beastwright.app.window.stage.controller import StageController
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.stage.roads import knots_of, line_of
from beastwright.core.stage.stage import Herd, place_of
from beastwright.core.vectors import Floats, Places, length
from beastwright.viewer.stage.viewport import MouseTool, StageViewport
from beastwright.viewer.widgets.overlays.base import INK, polyline

_REACH = 11  # pixels
_ACCENT, _PLAIN, _ERASER = QColor(COLOURS["accent"]), QColor("white"), QColor(255, 110, 100)
_FAINT = QColor(255, 255, 255, 110)
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 49))
_EDGE = np.outer([1, 1j, -1, -1j], 1 + 1j * np.linspace(-1, 1, 33)).ravel()
_DAB_SPACING = 0.3  # of the brush's radius
_ARROW = 0.11  # against the camera's distance


class LandTool(MouseTool):
    """Outlines the land. The other tools build on it."""

    def __init__(self, stage_controller: StageController, view: StageViewport) -> None:
        self._controller, self._view, self._session = stage_controller, view, stage_controller.stage_session
        self._dragged: Callable[[StageSession, complex], None] = StageSession.move_point

    def drag(self, pixel: Floats) -> None:
        if (place := self._view.ground_at(pixel)) is not None:
            self._controller.drag(self._dragged, place)

    def release(self) -> None:
        self._controller.do()

    def paint(self, painter: QPainter, hovered: Floats | None) -> None:
        self._trace(painter, _EDGE * self._session.stage.terrain.size / 2, _FAINT)

    def _under(self, places: Places, pixel: Floats | None) -> int | None:
        if pixel is None or not len(places):
            return None
        gaps = np.nan_to_num(length(self._view.project(places) - pixel), nan=np.inf)
        return int(gaps.argmin()) if gaps.min() < _REACH else None

    def _trace(self, painter: QPainter, places: Places, colour: QColor) -> None:
        for hidden, run in groupby(self._view.project(places), lambda pixel: bool(np.isnan(pixel[0]))):
            line = polyline(None if hidden else np.array(list(run)))
            for pen in (QPen(QColor(0, 0, 0, colour.alpha() // 3), 3.5), QPen(colour, 1.6)):
                painter.setPen(pen)
                painter.drawPolyline(line)

    def _dot(self, painter: QPainter, places: Places, colour: QColor, radius: float) -> None:
        painter.setPen(QPen(INK, 1.3))
        painter.setBrush(colour)
        for x, y in self._view.project(places).tolist():
            if np.isfinite(x):
                painter.drawEllipse(QPointF(x, y), radius, radius)
        painter.setBrush(Qt.BrushStyle.NoBrush)


class RoadTool(LandTool):
    _closing = False

    def grab(self, pixel: Floats, control: bool) -> bool:
        places, owners = self._road_points()
        if (knot := self._under(places, pixel)) is None:
            return False
        self._closing = self._session.closes_ring(*owners[knot]) and not control
        self._controller.do(StageSession.select, "road", *owners[knot])
        if control:
            self._controller.do(StageSession.delete_point)
            self._dragged = lambda stage_session, place: None
        return True

    def drag(self, pixel: Floats) -> None:
        self._closing = False
        super().drag(pixel)

    def release(self) -> None:
        self._controller.do(StageSession.close_ring if self._closing else StageSession.settle)
        self._closing, self._dragged = False, StageSession.move_point

    def click(self, pixel: Floats) -> None:
        """On the selected road it adds a point between two others, and on another road it selects that."""
        stage, selected = self._session.stage, self._session.selected.get("road")
        if (place := self._view.ground_at(pixel)) is None:
            self._controller.do(StageSession.deselect)
            return
        for number, road in enumerate(stage.roads):
            line = line_of(road, stage.terrain.size) if selected in (None, number) else None
            if line and (gaps := np.abs(line.places - place)).min() < road.width / 2:
                samples = np.abs(line.places - knots_of(road, stage.terrain.size)[:-1, None]).argmin(axis=1)
                if selected is None:
                    self._controller.do(StageSession.select, "road", number)
                    return
                if 0 < gaps.argmin() < len(gaps) - 1:
                    self._controller.do(StageSession.add_point, place, max(int((samples <= gaps.argmin()).sum()), 1))
                    return
        self._controller.do(StageSession.add_point, place)

    def paint(self, painter: QPainter, hovered: Floats | None) -> None:
        super().paint(painter, hovered)
        stage_session, (places, _) = self._session, self._road_points()
        self._dot(painter, places, _PLAIN, 4)
        if "road" in stage_session.selected:
            road, size = stage_session.record("road"), stage_session.stage.terrain.size
            if line := line_of(road, size):
                self._trace(painter, line.places, _ACCENT)
            self._dot(painter, knots_of(road, size), _PLAIN, 5)
            if stage_session.point is not None:
                self._dot(painter, knots_of(road, size)[[stage_session.point]], _ACCENT, 7)
        if (knot := self._under(places, hovered)) is not None:
            self._dot(painter, places[[knot]], _ACCENT, 7)

    def _road_points(self) -> tuple[Places, list[tuple[int, int]]]:
        """Returns each point's place, road and index. The selected road comes first, so it wins at a junction."""
        stage, selected = self._session.stage, self._session.selected.get("road")
        roads = sorted(enumerate(stage.roads), key=lambda item: item[0] != selected)
        places = np.concatenate([np.zeros(0, complex), *(knots_of(road, stage.terrain.size) for _, road in roads)])
        return places, [(number, point) for number, road in roads for point in range(len(road.points))]


class PaintTool(LandTool):
    _last = 0j

    def grab(self, pixel: Floats, control: bool) -> bool:
        if (place := self._view.ground_at(pixel)) is not None:
            self._dragged = StageSession.erase if control != self._controller.erasing else StageSession.paint
            self._last = place
            self._controller.drag(self._dragged, place)
        return place is not None

    def drag(self, pixel: Floats) -> None:
        """A quick stroke leaves no gaps."""
        if (place := self._view.ground_at(pixel)) is None:
            return
        gap = abs(place - self._last) / self._session.brush.radius
        if gap > _DAB_SPACING:
            dabs, self._last = np.linspace(self._last, place, min(int(gap) + 2, 8))[1:].tolist(), place
            self._controller.drag(lambda stage_session: [self._dragged(stage_session, dab) for dab in dabs])

    def paint(self, painter: QPainter, hovered: Floats | None) -> None:
        super().paint(painter, hovered)
        if hovered is not None and (place := self._view.ground_at(hovered)) is not None:
            self._trace(
                painter, place + self._session.brush.radius * _CIRCLE, _ERASER if self._controller.erasing else _PLAIN
            )


class HerdTool(LandTool):
    def grab(self, pixel: Floats, control: bool) -> bool:
        stage_session = self._session
        if (
            "herd" in stage_session.selected
            and self._under(self._arrow(stage_session.record("herd"))[1:], pixel) is not None
        ):
            self._dragged = StageSession.aim_herd
        elif (number := self._under(self._places(), pixel)) is not None:
            self._dragged = StageSession.move_herd
            self._controller.do(StageSession.select, "herd", number)
        else:
            return False
        return True

    def click(self, pixel: Floats) -> None:
        """A click near a creature selects its herd."""
        if (place := self._view.ground_at(pixel)) is None:
            self._controller.do(StageSession.deselect)
        elif (number := self._herd_at(pixel)) is not None:
            self._controller.do(StageSession.select, "herd", number)
        else:
            self._controller.do(StageSession.add_herd, place)

    def paint(self, painter: QPainter, hovered: Floats | None) -> None:
        super().paint(painter, hovered)
        places, stage_session = self._places(), self._session
        self._dot(painter, places, _PLAIN, 6)
        if "herd" in stage_session.selected:
            arrow = self._arrow(stage_session.record("herd"))
            barbs = arrow[1] + 0.22 * (arrow[0] - arrow[1]) * np.array([1 + 0.6j, 0, 1 - 0.6j])
            for leader in self._controller.members_at(0)[:1]:
                self._trace(painter, np.linspace(arrow[0], leader, 16), _FAINT)
            for line in (arrow, barbs):
                self._trace(painter, line, _ACCENT)
            self._dot(painter, arrow[:1], _ACCENT, 7)
            self._dot(painter, arrow[1:], _ACCENT, 4.5)
        if hovered is not None and (number := self._under(places, hovered)) is not None:
            herd = stage_session.stage.herds[number]
            self._view.overlay.paint_hint(painter, f"{herd.creature.name} × {herd.count}", hovered)

    def _places(self) -> Places:
        return np.array([place_of(herd) for herd in self._session.stage.herds], complex)

    def _arrow(self, herd: Herd) -> Places:
        return np.array([place := place_of(herd), place + _ARROW * self._view.view.distance * np.exp(1j * herd.turn)])

    def _herd_at(self, pixel: Floats) -> int | None:
        view, scene_builder = self._view, self._controller.scene_builder
        camera, near = view.camera, []
        for agent, (_, animation) in scene_builder.on_stage():
            middle = animation.at(view.seconds)[0, :, 3] + (0, 0.25 * animation.size, 0)
            centre, side = camera.pixels(
                middle + np.outer([0, animation.size], camera.axes[0]), (view.width(), view.height())
            )
            gap = float(length(centre - pixel) / max(0.4 * float(length(side - centre)), _REACH))
            if gap < 1 and agent.herd is not None and agent.herd < len(self._session.stage.herds):
                near.append((gap, agent.herd))
        return min(near)[1] if near else None
