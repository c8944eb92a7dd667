"""Shows a creature being fitted to a reference mesh."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QLineF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QLayout, QProgressBar, QSizePolicy, QWidget

from beastwright.app.tasks import mesh_fitting
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.bind.import_options import ImportOptionsForm
from beastwright.app.window.modes.bind.scenery_list import SceneryList
from beastwright.app.window.services.background_job import Job
from beastwright.app.window.widgets.basic import (
    ComboBox,
    ElidedLabel,
    check_box,
    dialog_buttons,
    label,
    row,
    scrolling_stack,
    stack,
)
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.app.window.widgets.scrolling_body import ScrollingBody
from beastwright.app.window.widgets.slider_row import row_title
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.genetics.schema import GENES
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.fitting.match import STEPS, Match

if TYPE_CHECKING:
    from beastwright.rig.fitting.target import Subject

_SIDE, _GUTTER = 256, 16
_KEY = "From the side, front and top. Blue is the mesh alone, and orange the creature. The head belongs on the left."
_REFERENCE, _BOTH, _BONES = "#4d86d9", "#dfe2e7", "#30343c"


class FitDialog(QDialog):
    kept = Signal(object, object)
    """It carries the creature, and the import options if the mesh is to be bound to it."""

    def __init__(self, parent: QWidget, context: AppContext, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Fit to {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context, self._path, self._import_options = context, path, ImportOptions()
        self.match: Match | None = None
        self._subject: Subject | None = None
        self._job: Job | None = None
        self._metres: float | None = None  # The artist has given this size.
        self._picture, self.status, self._progress = QLabel(), ElidedLabel("title"), QProgressBar(textVisible=False)
        self._picture.setFixedSize(3 * _SIDE, _SIDE)
        self._picture.setAccessibleName("The mesh and the creature")
        self._progress.setAccessibleName("Progress")
        self._progress.setStyleSheet("max-height: 6px")
        self.import_form = ImportOptionsForm(self._correct)
        self.scenery = SceneryList(self)
        self.scenery.chosen.connect(lambda choices: self._correct(scenery=choices))
        starts: dict[str | None, str] = {None: "Any animal"}
        starts.update({name: name.capitalize() for name in archetype_names()})
        self.archetype = ComboBox("Start from", starts, "The creature keeps this one's limbs and heads.")
        self.archetype.currentIndexChanged.connect(self._start)
        self.binding = check_box("Bind the mesh to it", "So that the mesh itself walks.")
        self.binding.setChecked(True)
        buttons, self.keep = dialog_buttons(self, "Keep")
        self.keep.setToolTip("Add the best match so far to the pool.")
        self.size_field = NumberField(*GENES["size"].limits, 0.05, 2, " m")
        self.size_field.setFixedWidth(self.fontMetrics().horizontalAdvance("00.00 m") + 24)
        self.size_field.setAccessibleName("Size")
        self.size_field.setToolTip("Type the animal's real size. The mesh is scaled to it.")
        self.size_field.edited.connect(self._resize)
        about_size = ElidedLabel("quiet")
        about_size.setText("along its longest side")
        start, size = row(row_title("Start from"), self.archetype), row(row_title("Size"), self.size_field, about_size)
        choices = scrolling_stack(start, size, self.scenery, spacing=3)
        for column in (self.import_form, choices):
            column.setFixedWidth((3 * _SIDE - _GUTTER) // 2)
        choices.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)  # The form sets the height.
        columns, foot = row(self.import_form, choices, spacing=_GUTTER), row(self.binding, buttons)
        shown = self.status, self._picture, self._progress, label(_KEY, "quiet")
        choices.setObjectName("body")
        body = QWidget()  # It is filled last, because Qt restyles all that a widget holds when it gets a parent.
        stack(self, ScrollingBody(body), foot, spacing=8).setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        stack(body, *shown, columns, spacing=8).setContentsMargins(0, 0, 0, 0)
        self.archetype.setFocus()
        context.jobs.changed.connect(self._refresh)
        self._start()

    def done(self, result: int) -> None:
        self.size_field.interpretText()
        self._context.jobs.changed.disconnect(self._refresh)
        self._stop()
        super().done(result)
        if result and self.match and self._subject:
            import_options = self._import_options.with_orientation(self._subject.orientation)
            creature = self.match.creature(self._path.stem[:100])
            self.kept.emit(creature, import_options if self.binding.isChecked() else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A number's field gives up the focus on Enter, and that Enter does not also press Keep."""
        if self.focusWidget() or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _correct(self, **changes: Any) -> None:
        self._import_options = self._import_options.corrected(**changes)
        if "unit" in changes:
            self._metres = None
        self._start()

    def _resize(self, metres: float) -> None:
        """A size replaces the unit, so that binding scales the mesh to the creature. The search goes on as it was."""
        self._metres, self._import_options = metres, self._import_options.corrected(unit=None)
        self._refresh()

    def _stop(self) -> None:
        if self._job and self._job in self._context.jobs.running:
            self._job.cancel(quietly=True)
            self._context.jobs.changed.emit()

    def _start(self) -> None:
        path, import_options, scheduler = self._path, self._import_options, self._context.scheduler
        archetype = self.archetype.currentData()

        def steps() -> Iterator["Subject | Match | None"]:
            from beastwright.rig.fitting.search import fit_in_small_steps

            yield (subject := scheduler.submit(mesh_fitting.read_subject, path, import_options).result())
            yield from fit_in_small_steps(subject.target, scheduler.map, archetype)

        self._stop()
        self.match, self._subject, self._job = None, None, None
        self._job = self._context.jobs.run("Fitting", steps())
        self._picture.clear()
        self._refresh()

    def _refresh(self) -> None:
        if (job := self._job) is None:
            return
        running = job in self._context.jobs.running
        if job.error and not running:
            self.reject()
            return
        subject, *matches = list(job.results) or [None]
        match = mesh_fitting.resized(matches[-1], self._metres) if matches else None
        self._subject, self.match = subject, match
        self.keep.setEnabled(match is not None)
        self._progress.setRange(0, 1 + STEPS)
        self._progress.setValue(len(job.results))
        metres = float(match.genome.root["size"]) if match else self._metres
        self.size_field.setEnabled(metres is not None)
        self.size_field.setSpecialValueText("" if metres else "…")
        if not self.size_field.hasFocus():
            self.size_field.show_value(metres or self.size_field.minimum())
        unit = f"{metres:.3g} m in all" if metres else ""
        self.import_form.show_options(self._import_options, subject.orientation if subject else None, unit)
        if subject:
            self.scenery.show_pieces(subject.pieces, self._import_options.scenery)
        if match:
            self.status.setText(f"{match}{'…' if running else ''}")
            self._picture.setPixmap(
                _picture_of(match.reference + 2 * match.body, match.bones, self.devicePixelRatioF())
            )
        elif subject:
            self.status.setText("Trying bodies and poses…")
            self._picture.setPixmap(
                _picture_of(subject.target.silhouettes.masks.astype(int), (), self.devicePixelRatioF())
            )
        else:
            self.status.setText("Reading the mesh…")


def _picture_of(cover: Ints, all_bones: Iterable[Floats], ratio: float) -> QPixmap:
    """Draw the silhouettes side by side, with the bones over them. In `cover` the mesh counts 1, and the creature 2."""
    colours = [QColor(name).rgb() for name in (COLOURS["field"], _REFERENCE, COLOURS["accent"], _BOTH)]
    pixels = np.array(colours, np.uint32)[np.hstack(list(cover))[::-1]].copy()
    image = QImage(pixels.data, 3 * _SIDE, _SIDE, QImage.Format.Format_RGB32).copy()
    picture = QPixmap.fromImage(image.scaledToHeight(round(ratio * _SIDE), Qt.TransformationMode.SmoothTransformation))
    picture.setDevicePixelRatio(ratio)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(_BONES), 1.3))
        for view, bones in enumerate(all_bones):
            ends = bones * (1, -1) + (view * _SIDE, _SIDE)
            painter.drawLines([QLineF(*bone) for bone in ends.reshape(-1, 4).tolist()])
    return picture
