"""Shows a creature being fitted to a reference mesh."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QProgressBar, QWidget

from beastwright.app.tasks import mesh_binding
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.bind.import_options import ImportOptionsForm
from beastwright.app.window.services.background_job import Job
from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, check_box, dialog_buttons, label, row, stack
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.creature import Creature
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.mesh_asset.import_options import ImportOptions

if TYPE_CHECKING:
    from beastwright.core.fitting.search import Match

_SIDE = 256
_KEY = "From the side, front and top. Blue is the mesh alone, and orange the creature. The head belongs on the left."
_REFERENCE, _BOTH = "#4d86d9", "#dfe2e7"


class FitDialog(QDialog):
    kept = Signal(object, object)
    """It carries the creature, and the import options if the mesh is to be bound to it."""

    def __init__(self, parent: QWidget, context: AppContext, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Fit to {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context, self._path, self._import_options = context, path, ImportOptions()
        self.match: Match | None = None
        self._job: Job | None = None
        self._picture, self.status, self._progress = QLabel(), ElidedLabel("title"), QProgressBar(textVisible=False)
        self._picture.setFixedSize(3 * _SIDE, _SIDE)
        self._progress.setFixedHeight(6)
        self.import_form = ImportOptionsForm(self._correct)
        starts: dict[str | None, str] = {None: "The nearest ordinary animal"}
        starts.update({name: name.capitalize() for name in archetype_names()})
        self.archetype = ComboBox("Start from", starts, "Choose one for a body such as a hydra's or an octopus's.")
        self.archetype.currentIndexChanged.connect(self._start)
        self.binding = check_box("Bind the mesh to it", "So that the mesh itself walks.")
        self.binding.setChecked(True)
        buttons, self.keep = dialog_buttons(self, "Keep")
        self.keep.setToolTip("Add the best match so far to the pool.")
        key = label(_KEY, "quiet")
        start = row(label("Start from"), self.archetype)
        stack(
            self,
            self.status,
            self._picture,
            self._progress,
            key,
            start,
            self.import_form,
            self.binding,
            buttons,
            spacing=8,
        )
        context.jobs.changed.connect(self._refresh)
        self._start()

    def done(self, result: int) -> None:
        self._context.jobs.changed.disconnect(self._refresh)
        self._stop()
        super().done(result)
        if result and (match := self.match):
            import_options = ImportOptions(up=match.axes.up, facing=match.axes.facing, unit=self._import_options.unit)
            self.kept.emit(
                Creature(self._path.stem[:100], match.genome), import_options if self.binding.isChecked() else None
            )

    def _correct(self, **changes: Any) -> None:
        self._import_options = self._import_options.corrected(**changes)
        self._start()

    def _stop(self) -> None:
        if self._job and self._job in self._context.jobs.running:
            self._job.cancel(quietly=True)
            self._context.jobs.changed.emit()

    def _start(self) -> None:
        path, import_options, scheduler = self._path, self._import_options, self._context.scheduler
        archetype = self.archetype.currentData()

        def steps() -> Iterator["Match"]:
            from beastwright.core.fitting.search import fit

            target = scheduler.submit(mesh_binding.read_target, path, import_options).result()
            yield from fit(target, import_options, scheduler.map, archetype)

        self._stop()
        self.match, self._job = None, None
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
        match = self.match = job.results[-1] if job.results else None
        self.keep.setEnabled(match is not None)
        self._progress.setRange(0, match.steps if match else 1)
        if match is None:
            self.status.setText("Looking for the nearest archetypes…")
            self._progress.setValue(0)
            self.import_form.show_options(self._import_options)
            return
        self._progress.setValue(len(job.results) if running else match.steps)
        self.status.setText(f"{match.overlap:.0%} overlap, from the {match.archetype}{'…' if running else ''}")
        self.import_form.show_options(self._import_options, *match.axes, f"{match.genome.root['size']:.3g} m in all")
        colours = [QColor(name).rgb() for name in (COLOURS["field"], _REFERENCE, COLOURS["accent"], _BOTH)]
        pixels = np.array(colours, np.uint32)[np.hstack(list(match.reference + 2 * match.body))[::-1]].copy()
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32)
        self._picture.setPixmap(QPixmap.fromImage(image.scaled(self._picture.size())).copy())
