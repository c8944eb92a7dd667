"""Opens, saves, renders and exports the stage, and keeps a working copy so that nothing is lost."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from beastwright.app.state.stage_session import StageSession
from beastwright.app.tasks.stage_export import STEPS, StageExporter, traced_roads
from beastwright.app.window.saved_settings import export_folder
from beastwright.app.window.services.background_job import Job, one_step
from beastwright.app.window.stage.autosave import AutosavedStage, WorkingCopy, digest_of, read_snapshot
from beastwright.app.window.stage.controller import StageController
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import message_box
from beastwright.core.errors import BeastwrightError
from beastwright.core.stage.stage import Stage
from beastwright.core.stage.stage_file import EXAMPLE, save_stage

_AUTOSAVE_MS = 1000
_PICTURES = "Pictures (*.png *.jpg *.jpeg *.webp *.bmp *.gif *.tif *.tiff *.PNG *.JPG);;All files (*)"
_KINDS = {"png": "Pictures", "webp": "Animated WebP", "gif": "Animated GIF", "glb": "glTF scenes"}
_BUTTON = QMessageBox.StandardButton


class StageFileActions(QObject):
    def __init__(self, window: QWidget, stage_controller: StageController, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._controller, self._settings = window, stage_controller, settings
        self._session, self._context = stage_controller.stage_session, stage_controller.context
        self._copy = copy = WorkingCopy()
        self.destroyed.connect(lambda: copy.release())
        self._digest: str | None = None
        self._autosaved: AutosavedStage | None = None
        self._autosaving: Job | None = None
        self._autosave = QTimer(self, singleShot=True, interval=_AUTOSAVE_MS)
        self._autosave.timeout.connect(self._start_autosave)
        stage_controller.changed.connect(self.schedule_autosave)

    def resume(self) -> None:
        """Reopens the last stage. A working copy that cannot be read is set aside, and never written over."""
        try:
            snapshot = self._copy.read()
        except BeastwrightError as error:
            snapshot = AutosavedStage(Stage())
            self._context.failed.emit(
                f"{error} The last stage's working copy has been kept as {self._copy.set_aside()}."
            )
        self._begin(snapshot)
        if others := self._copy.others:
            self._controller.refused.emit(f"Another window left an unsaved stage in {others[0]}.")

    def schedule_autosave(self) -> None:
        """Further changes do not put it off, so that a long spell of painting is kept as it goes."""
        if not self._autosave.isActive():
            self._autosave.start()

    def flush(self) -> None:
        """Writes the working copy now. If it cannot be written, unsaved work has to be saved or given up."""
        self._autosave.stop()
        if job := self._autosaving:
            job.wait()
            self._autosaving = self._autosaved = None
        if self._autosaved == self._snapshot() and self._copy.path.is_file():
            return
        try:
            self._autosaved = self._copy.write(self._snapshot())
        except BeastwrightError as error:
            while self._session.modified:
                text = f"{error}\n\nThe changes to this stage will be lost unless you save it."
                if self._question(text, _BUTTON.Save | _BUTTON.Discard, _BUTTON.Save) == _BUTTON.Discard:
                    break
                self.save(asking=True)

    def new(self) -> None:
        if self._may_replace():
            self._begin(AutosavedStage(Stage()))

    def choose(self) -> None:
        for path in prompts.files_to_open(
            self._window, "Open Stage", self._folder(), "Stages (*.stage);;All files (*)"
        ):
            self.open(path)

    def open(self, path: Path) -> None:
        def finish(snapshots: list[AutosavedStage]) -> None:
            [snapshot], digest = snapshots, self._digest
            if not self._may_replace():
                return
            if snapshot.path == self._session.path and digest != self._digest:
                return  # the answer was Save, so the file now holds what is on show
            self._begin(AutosavedStage(snapshot.stage) if snapshot.path == EXAMPLE.resolve() else snapshot)

        self._context.jobs.run("Opening", one_step(read_snapshot, path), 0, finish)

    def save(self, asking: bool = False) -> bool:
        stage_session, path = self._session, self._session.path
        if path and not asking and path.exists() and digest_of(path) != self._digest:
            text = f"{path} has changed on disk since this stage was opened or saved. Save under another name?"
            box = message_box(self._window, text)
            save_as = box.addButton("Save As…", QMessageBox.ButtonRole.AcceptRole)
            replace = box.addButton("Replace It", QMessageBox.ButtonRole.DestructiveRole)
            box.addButton(_BUTTON.Cancel)
            box.setDefaultButton(save_as)
            box.exec()
            box.deleteLater()
            if box.clickedButton() not in (save_as, replace):
                return False
            asking = box.clickedButton() is save_as
        if asking or not path:
            path = self._ask("Save Stage", "stage", "Stages")
        if not path or not self._context.run_edit(save_stage, stage_session.stage, path):
            return False
        stage_session.path, stage_session.saved, self._digest = path.resolve(), stage_session.stage, digest_of(path)
        self._controller.do()
        self._context.announced.emit(f"Saved {path}")
        return True

    def write(self, ending: str, at: float) -> None:
        if path := self._ask("Export Stage" if ending == "glb" else "Render Stage", ending, _KINDS[ending]):
            stage, scheduler = self._session.stage, self._context.scheduler
            steps = StageExporter(stage, scheduler, scheduler.worker_count).write(path, at=min(at, stage.seconds))
            title = "Exporting" if ending == "glb" else "Rendering"
            self._context.jobs.run(title, steps, STEPS, lambda _: self._context.announced.emit(f"Saved {path}"))

    def choose_layout(self) -> None:
        for path in prompts.files_to_open(self._window, "Load a Layout", self._folder(), _PICTURES):
            self.lay_out(path)

    def lay_out(self, path: Path) -> None:
        task = partial(traced_roads, path, self._session.stage.terrain.size, self._session.record("road"))
        self._context.run_in_worker("Tracing", 0, task, partial(self._controller.do, StageSession.lay_out))

    def _begin(self, snapshot: AutosavedStage) -> None:
        self._digest = snapshot.digest
        self._controller.scene_builder.stop()
        self._controller.do(StageSession.begin, snapshot.stage, snapshot.path, not snapshot.modified)

    def _snapshot(self) -> AutosavedStage:
        return AutosavedStage(self._session.stage, self._session.path, self._digest, self._session.modified)

    def _question(self, text: str, buttons: QMessageBox.StandardButton, default: QMessageBox.StandardButton) -> int:
        box = message_box(self._window, text)
        box.setStandardButtons(buttons)
        box.setDefaultButton(default)
        answer = box.exec()
        box.deleteLater()
        return answer

    def _may_replace(self) -> bool:
        if not self._session.modified:
            return True
        buttons = _BUTTON.Save | _BUTTON.Discard | _BUTTON.Cancel
        answer = self._question("Save the changes to this stage first?", buttons, _BUTTON.Save)
        return self.save() if answer == _BUTTON.Save else answer == _BUTTON.Discard

    def _folder(self) -> Path:
        path = self._session.path
        usual = path.parent if path else export_folder(self._settings)
        return Path(str(self._settings.value("stage/folder", str(usual)))).expanduser()

    def _ask(self, title: str, ending: str, kind: str) -> Path | None:
        name = self._session.path.stem if self._session.path else "Stage"
        path = prompts.file_to_save(self._window, title, self._folder() / f"{name}.{ending}", kind)
        if path is None:
            return None
        self._settings.setValue("stage/folder", str(path.parent))
        if path.suffix.lower() != f".{ending}":  # the dialog has asked about the name as it was typed
            path = path.with_name(f"{path.name}.{ending}")
            buttons = _BUTTON.Yes | _BUTTON.No
            if path.exists() and self._question(f"{path} exists. Replace it?", buttons, _BUTTON.No) != _BUTTON.Yes:
                return None
        return path

    def _start_autosave(self) -> None:
        if self._autosaving:
            self._autosave.start()
        elif (snapshot := self._snapshot()) != self._autosaved:
            self._autosaving = Job(self, one_step(self._copy.write, snapshot))
            self._autosaving.finished.connect(self._finish_autosave)
            self._autosaving.start()

    def _finish_autosave(self) -> None:
        if isinstance(job := self.sender(), Job):
            job.wait()
            job.deleteLater()
            if job is not self._autosaving:
                return
            self._autosaving = None
            if job.error:
                self._controller.refused.emit(f"The working copy was not kept, so save the stage. {job.error}")
            else:
                self._autosaved = job.results[0]
