"""Opens, saves, renders and exports the stage, and keeps a working copy so that nothing is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from beastwright.app import places
from beastwright.app.stagework import STEPS, StageJob, traced_roads
from beastwright.app.staging import Staging
from beastwright.app.window import dialogs
from beastwright.app.window.jobs import Job
from beastwright.app.window.stage.bench import Bench
from beastwright.core.errors import BeastwrightError
from beastwright.core.stage.stage import Stage
from beastwright.core.stage.storage import EXAMPLE, load_stage, save_stage

_AUTOSAVE_MS = 1000
_PICTURES = "Pictures (*.png *.jpg *.jpeg *.webp *.bmp *.gif *.tif *.tiff *.PNG *.JPG);;All files (*)"
_KINDS = {"png": "Pictures", "webp": "Animated WebP", "gif": "Animated GIF", "glb": "glTF scenes"}
_ANSWER = QMessageBox.StandardButton


class StageFiles(QObject):
    def __init__(self, window: QWidget, bench: Bench, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._bench, self._settings = window, bench, settings
        self._staging, self._studio = bench.staging, bench.studio
        self._kept: Stage | None = None
        self._keeping: Job | None = None
        self._autosave = QTimer(self, singleShot=True, interval=_AUTOSAVE_MS)
        self._autosave.timeout.connect(self._keep)
        bench.changed.connect(self._autosave.start)

    def resume(self) -> None:
        """As it was left. A working copy that cannot be read is set aside, and never written over."""
        name, modified = self._settings.value("stage/path"), self._settings.value("stage/modified", True, bool)
        path, copy = Path(str(name)) if name else None, places.working_stage()
        try:
            self._kept = (
                load_stage(path if path and not modified and path.is_file() else copy) if copy.exists() else Stage()
            )
            self._bench.do(Staging.begin, self._kept, path, not (modified and copy.exists()))
        except BeastwrightError as error:
            aside = copy.replace(copy.with_name(f"Unreadable {copy.stat().st_mtime_ns}.stage"))
            self._studio.failed.emit(f"{error} The last stage's working copy has been kept as {aside}.")
            self._bench.do(Staging.begin, Stage(), None)

    def flush(self) -> None:
        """Write the working copy now."""
        for _ in range(2):
            if self._keeping:
                self._keeping.wait()
            self._keep()
        self._autosave.stop()

    def new(self) -> None:
        if self._may_replace():
            self._begin(Stage(), None)

    def choose(self) -> None:
        for path in dialogs.files_to_open(
            self._window, "Open Stage", self._folder(), "Stages (*.stage);;All files (*)"
        ):
            self.open(path)

    def open(self, path: Path) -> None:
        def then(stages: list[Stage]) -> None:
            if self._may_replace():
                self._begin(stages[0], None if path.resolve() == EXAMPLE.resolve() else path.resolve())

        self._studio.run("Opening", map(load_stage, [path]), 0, then)

    def save(self, asking: bool = False) -> bool:
        staging = self._staging
        if not (path := self._ask("Save Stage", "stage", "Stages") if asking or not staging.path else staging.path):
            return False
        if saved := self._studio.attempt(save_stage, staging.stage, path):
            staging.path, staging.saved = path, staging.stage
            self._bench.do()
            self._studio.announced.emit(f"Saved {path}")
        return saved

    def write(self, ending: str, at: float) -> None:
        if path := self._ask("Export Stage" if ending == "glb" else "Render Stage", ending, _KINDS[ending]):
            path = path if path.suffix.lower() == f".{ending}" else path.with_name(f"{path.name}.{ending}")
            job, models = partial(StageJob, self._staging.stage), self._studio.models
            steps = job(models.workers, models.count).write(path, at=min(at, self._staging.stage.seconds))
            doing = "Exporting" if ending == "glb" else "Rendering"
            self._studio.run(doing, steps, STEPS, lambda _: self._studio.announced.emit(f"Saved {path}"))

    def choose_layout(self) -> None:
        for path in dialogs.files_to_open(self._window, "Load a Layout", self._folder(), _PICTURES):
            self.lay_out(path)

    def lay_out(self, path: Path) -> None:
        then: Callable[[object], None] = partial(self._bench.do, Staging.lay_out)
        size, like = self._staging.stage.terrain.size, self._staging.record("road")
        self._studio.run_apart("Tracing", 0, then, traced_roads, path, size, like)

    def _begin(self, stage: Stage, path: Path | None) -> None:
        self._bench.crew.stop()
        self._bench.do(Staging.begin, stage, path)

    def _may_replace(self) -> bool:
        if not self._staging.modified:
            return True
        answers = _ANSWER.Save | _ANSWER.Discard | _ANSWER.Cancel
        answer = QMessageBox.question(self._window, "Stage", "Save the changes to this stage first?", answers)
        return self.save() if answer == _ANSWER.Save else answer == _ANSWER.Discard

    def _folder(self) -> Path:
        path = self._staging.path
        usual = path.parent if path else self._settings.value("export/folder", Path.home())
        return Path(str(self._settings.value("stage/folder", str(usual)))).expanduser()

    def _ask(self, title: str, ending: str, kind: str) -> Path | None:
        name = self._staging.path.stem if self._staging.path else "Stage"
        if path := dialogs.file_to_save(self._window, title, self._folder() / f"{name}.{ending}", kind):
            self._settings.setValue("stage/folder", str(path.parent))
        return path

    def _keep(self) -> None:
        staging = self._staging
        if self._keeping and self._keeping.isRunning():
            self._autosave.start()
            return
        self._settings.setValue("stage/path", str(staging.path or ""))
        self._settings.setValue("stage/modified", staging.modified)
        self._settings.sync()
        if staging.stage != self._kept:
            self._kept = staging.stage
            self._keeping = Job("Keeping", map(save_stage, [self._kept], [places.working_stage()]), 0, lambda _: None)
            self._keeping.setParent(self)
            self._keeping.finished.connect(self._reap)
            self._keeping.start()

    def _reap(self) -> None:
        if isinstance(job := self.sender(), Job):
            job.wait()
            job.deleteLater()
            self._keeping = None if job is self._keeping else self._keeping
            if job.error:
                self._bench.refused.emit(f"The working copy was not kept, so save the stage. {job.error}")
