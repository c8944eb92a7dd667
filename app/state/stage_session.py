"""A stage that is being worked on: what is selected, the brush, and what can be undone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from beastwright.app.state.undo import UndoStack
from beastwright.core.anatomy.dials.expression import true_size
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.stage import prop_brush as brushes
from beastwright.core.stage.prop_brush import USUAL_SIZES, PropBrush
from beastwright.core.stage.stage import LIMITS, Herd, Road, Stage, View, place_of

_MOST_STEPS = 200
_SEEDS = 10_000
_LISTS = {"road": "roads", "herd": "herds"}


@dataclass
class _StageCommand:
    """A stage is immutable, so undo and redo both swap the one on show with the one that the command holds."""

    label: str
    swap: Callable[[Stage], Stage]
    other: Stage

    def undo(self) -> None:
        self.other = self.swap(self.other)

    redo = undo


class StageSession:
    selected: dict[str, int]
    """It maps `road` or `herd` to the number of the selected one."""
    point: int | None

    def __init__(self, rng: Generator, creature: Creature) -> None:
        self._rng = rng
        self.brush = PropBrush()
        self._sizes = dict(USUAL_SIZES)
        self._next: dict[str, Any] = {"road": Road(()), "herd": Herd(creature, 0, 0, 1)}
        self.begin(Stage(), None)
        self.set_creature(creature)

    def begin(self, stage: Stage, path: Path | None, saved: bool = True) -> None:
        self.stage, self.path, self.saved = stage, path, stage if saved else None
        self.history = UndoStack[_StageCommand](_MOST_STEPS)
        self.shot: View | None = None
        """It is where the camera was before it framed something."""
        self._merging = False
        self.deselect()

    @property
    def modified(self) -> bool:
        """Looking around is no change, but choosing another lens is."""
        if self.saved is None or self.saved.view.lens != self.stage.view.lens:
            return True
        return replace(self.saved, view=self.stage.view) != self.stage

    def change(self, label: str, **parts: Any) -> None:
        """All changes until `settle` are one step to undo."""
        if (stage := replace(self.stage, **parts)) != self.stage:
            if not self._merging:
                self.history.push(_StageCommand(label, self._swap, self.stage))
            self.stage, self._merging = stage, True

    def settle(self) -> None:
        self._merging = False

    def set_view(self, view: View) -> None:
        self.stage = replace(self.stage, view=view)

    def undo(self) -> None:
        self.history.undo()

    def redo(self) -> None:
        self.history.redo()

    def _swap(self, stage: Stage) -> Stage:
        """Shows another stage from the same camera, and returns the one that it replaces."""
        now = self.stage
        self.stage, self._merging = replace(stage, view=now.view), False
        if (len(stage.roads), len(stage.herds)) != (len(now.roads), len(now.herds)):
            self.deselect()
        elif self.point is not None and self.point >= len(self.record("road").points):
            self.point = len(self.record("road").points) - 1
        return now

    def deselect(self) -> None:
        self.selected, self.point = {}, None

    def select(self, name: str, number: int, point: int | None = None) -> None:
        self.selected, self.point = {name: number}, point

    def record(self, name: str) -> Any:
        """Returns the stage, one of its parts or the brush. With no road or herd selected, it is the next one."""
        if name in _LISTS:
            return getattr(self.stage, _LISTS[name])[self.selected[name]] if name in self.selected else self._next[name]
        return getattr(self if name in ("stage", "brush") else self.stage, name)

    def adjust(self, label: str, name: str, **values: Any) -> None:
        if name == "stage":
            self.change(label, **values)
            return
        record = self.record(name)._replace(**values)
        if name == "brush":
            self.brush, self._sizes[record.kind] = record, record.size
        elif name == "view":
            self.set_view(record)
        elif name not in _LISTS:
            self.change(label, **{name: record})
        elif name in self.selected:
            self._splice(label, name, record)
        else:
            self._next[name] = record

    def reseed(self, label: str, name: str) -> None:
        self.adjust(label, name, seed=(self.record(name).seed + int(self._rng.integers(1, _SEEDS))) % _SEEDS)

    def delete(self, name: str) -> None:
        self._splice(f"Delete {name.title()}", name)
        self.deselect()

    def _splice(self, label: str, name: str, *records: Any) -> None:
        number, old = self.selected[name], getattr(self.stage, _LISTS[name])
        self.change(label, **{_LISTS[name]: (*old[:number], *records, *old[number + 1 :])})

    def _append(self, label: str, name: str, record: Any, point: int | None = None) -> None:
        old = getattr(self.stage, _LISTS[name])
        self.change(label, **{_LISTS[name]: (*old, record)})
        self.select(name, len(old), point)

    def add_point(self, place: complex, before: int | None = None) -> None:
        """By default it lengthens the selected road at its selected end, or else starts a road."""
        road: Road = self.record("road")
        if before is None and ("road" not in self.selected or _is_ring(road) or self.point not in _ends(road)):
            self._append("Start Road", "road", road._replace(points=(_point(place),)), 0)
            return
        if before is None:
            before = len(road.points) if self.point == len(road.points) - 1 else 0
        self.adjust("Add Point", "road", points=(*road.points[:before], _point(place), *road.points[before:]))
        self.point = before

    def move_point(self, place: complex) -> None:
        road = self.record("road")
        moved = _ends(road) if _is_ring(road) and self.point in _ends(road) else (self.point,)
        points = tuple(_point(place) if number in moved else point for number, point in enumerate(road.points))
        self.adjust("Move Point", "road", points=points)

    def closes_ring(self, number: int, point: int) -> bool:
        """Tells whether that point is the far end of the road that is being drawn."""
        road = self.record("road")
        drawing = self.selected.get("road") == number and len(road.points) > 2 and not _is_ring(road)
        return drawing and (self.point, point) == (len(road.points) - 1, 0)

    def close_ring(self) -> None:
        points = self.record("road").points
        self.adjust("Close Ring", "road", points=(*points, points[0]))

    def delete_point(self) -> None:
        road, gone = self.record("road"), self.point or 0
        ring = _is_ring(road)
        points = list(road.points[: -1 if ring else None])
        del points[gone % len(points)]
        if points:
            self.adjust("Delete Point", "road", points=(*points, *points[: ring and len(points) > 2]))
            self.point = max(min(gone - 1, len(points) - 1), 0)
        else:
            self.delete("road")

    def lay_out(self, roads: tuple[Road, ...]) -> None:
        self.change("Load Layout", roads=roads)
        self.deselect()

    def set_creature(self, creature: Creature) -> None:
        """The brush and the next herd take the creature. A stage uses only its name and genes."""
        creature = Creature(creature.name, creature.genome)
        size = self._sizes["creature"] = float(np.clip(round(true_size(creature.genome.root), 2), *LIMITS["herd.size"]))
        self._next["herd"] = self._next["herd"]._replace(creature=creature, size=size)
        self.brush = self.brush._replace(creature=creature, size=self._sizes[self.brush.kind])
        self.selected.pop("herd", None)

    def set_brush_kind(self, kind: str) -> None:
        self.brush = self.brush._replace(kind=kind, size=self._sizes[kind])

    def paint(self, place: complex) -> None:
        self.change("Paint", props=brushes.painted(self.stage, self.brush, place, self._rng).props)

    def erase(self, place: complex) -> None:
        self.change("Erase", props=brushes.erased(self.stage, self.brush, place).props)

    def reset(self) -> None:
        self.change("Reset", props=brushes.reset(self.stage, self.brush).props)

    def take_scattered(self, before: Stage, after: Stage) -> None:
        if before.props != self.stage.props:
            raise BeastwrightError("The props changed while others were being scattered. Scatter again.")
        self.change("Scatter", props=after.props)

    def add_herd(self, place: complex) -> None:
        """The new herd faces across the picture."""
        (x, z), turn = _point(place), round(self.stage.view.yaw + 1.2, 2)
        herd = self._next["herd"]._replace(x=x, z=z, turn=turn, seed=int(self._rng.integers(_SEEDS)))
        self._append("Add Herd", "herd", herd)

    def move_herd(self, place: complex) -> None:
        self.adjust("Move Herd", "herd", **dict(zip("xz", _point(place), strict=True)))

    def aim_herd(self, place: complex) -> None:
        self.adjust("Turn Herd", "herd", turn=round(float(np.angle(place - place_of(self.record("herd")))), 3))


def _point(place: complex) -> tuple[float, float]:
    return round(float(place.imag), 2), round(float(place.real), 2)


def _ends(road: Road) -> tuple[int, int]:
    return 0, len(road.points) - 1


def _is_ring(road: Road) -> bool:
    return len(road.points) > 3 and road.points[0] == road.points[-1]
