"""One attempt to bind a file, with the questions that the artist may be asked on the way."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from beastwright.app.tasks import mesh_binding
from beastwright.app.tasks.mesh_binding import BindConsent, BindResult
from beastwright.app.window.modes.bind.confirmations import ask_about_files, ask_about_touch_ups
from beastwright.app.window.services.background_job import Job
from beastwright.core.creature import Creature
from beastwright.core.mesh_asset.import_options import ImportOptions

_Outcome = BindResult | list[Path]


@dataclass
class BindRequest:
    window: QWidget
    creature: Callable[[], Creature]
    """It gives the creature as it is now, with its mesh."""
    path: Path
    import_options: ImportOptions
    run: Callable[[int, Callable[[], _Outcome], Callable[[_Outcome], None]], Job]
    """It starts a task on so many bytes, and passes on the result."""
    keep: Callable[[BindResult], None]
    ended: Callable[[bool], None] | None
    """It is called with False if there is nothing to keep."""
    _consent: BindConsent = field(default_factory=BindConsent)

    def start(self) -> None:
        size = 0
        with suppress(OSError):  # The reader reports the problem.
            size = self.path.stat().st_size
        task = partial(mesh_binding.bind_file, self.creature(), self.path, self.import_options, self._consent)
        job = self.run(size, task, self._confirm)
        job.ended.connect(lambda: self._end(None, False) if job.cancelled or job.error else None)

    def _confirm(self, outcome: _Outcome) -> None:
        if isinstance(outcome, list):
            ask_about_files(self.window, self.path, outcome, partial(self._files_answered, outcome))
        elif outcome.lost_touch_ups:
            ask_about_touch_ups(self.window, self.path, outcome.lost_touch_ups, partial(self._end, outcome))
        else:
            self._end(outcome, True)

    def _files_answered(self, files: Sequence[Path], yes: bool) -> None:
        """It starts again with each answer, because a material file that is allowed may name more files."""
        allowed, declined = self._consent
        self._consent = BindConsent((*allowed, *files), declined) if yes else BindConsent(allowed, (*declined, *files))
        self.start()

    def _end(self, result: BindResult | None, wanted: bool) -> None:
        if result and wanted:
            self.keep(result)
        elif self.ended:
            self.ended(False)
