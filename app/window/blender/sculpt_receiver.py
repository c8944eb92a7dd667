"""Watches the inbox, and binds each sculpt that Blender sends to its creature."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QFileSystemWatcher, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from beastwright.app.state import sculpt_inbox
from beastwright.app.system import user_paths
from beastwright.app.system.file_lock import FileLock
from beastwright.app.window.central_view import CentralView
from beastwright.app.window.modes.bind.mode import BindMode
from beastwright.app.window.widgets.basic import message_box
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool

_RETRY_MILLISECONDS, _LOCKS = 500, ".locks"
_AS_SENT = ImportOptions(up="+y", facing="+z")


class SculptReceiver(QObject):
    """It takes one sculpt at a time, and holds its lock while binding it, because other windows watch too."""

    def __init__(self, central_view: CentralView) -> None:
        super().__init__(central_view)
        self._view, self._context, self._inbox = central_view, central_view.context, user_paths.sculpt_inbox()
        self._pool: Pool | None = None
        self._lock: FileLock | None = None
        self._question: tuple[Path, QMessageBox] | None = None
        self._postponed: set[Path] = set()  # These wait until another pool is opened.
        self._unseen = ""
        self._watcher, self._timer = QFileSystemWatcher(self), QTimer(self, singleShot=True)
        self._watcher.directoryChanged.connect(self._check_soon)
        self._timer.timeout.connect(self._check)
        self._context.changed.connect(self._follow_pool)

    def window_activated(self) -> None:
        """Repeat what was said while the artist was in Blender. Look again, as a network folder cannot be watched."""
        if self._unseen:
            self._announce(self._unseen)
        self._check_soon()

    def release(self) -> None:
        """A sculpt that was being bound stays in the inbox."""
        if self._lock:
            self._lock.release()
            self._lock = None

    def _announce(self, text: str) -> None:
        self._context.announced.emit(text)
        self._unseen = "" if self._view.isActiveWindow() else text

    def _check_soon(self) -> None:
        self._timer.start(0)

    def _follow_pool(self) -> None:
        if self._context.document.pool is not self._pool:
            self._pool, self._postponed = self._context.document.pool, set()
            self.release()
            self._check_soon()

    def _check(self) -> None:
        if not self._watcher.directories():
            with suppress(OSError):  # If the folder cannot be made, Blender cannot send anything either.
                (self._inbox / _LOCKS).mkdir(parents=True, exist_ok=True)
                self._watcher.addPath(str(self._inbox))
        if self._question and not self._question[0].exists():
            self._question[1].close()
        sculpts = [path for path in sculpt_inbox.waiting_sculpts(self._inbox) if path not in self._postponed]
        if self._lock or self._question or not (sculpts and self._context.open):
            return
        in_use = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if in_use or dragging or self._context.jobs.running or _lock_of(sculpts[0]).is_held_elsewhere():
            self._timer.start(_RETRY_MILLISECONDS)
        else:
            self._consider(sculpts[0])

    def _consider(self, sculpt: Path) -> None:
        pool = self._context.document.pool
        try:
            sculpted = sculpt_inbox.sculpted_creature(sculpt)
        except BeastwrightError as error:
            if sculpt.exists():
                self._context.failed.emit(f"{error}\n\n{self._set_aside(sculpt)}")
            return
        arrived = f"A sculpt of {sculpted.name} has come from Blender, but"
        match sculpt_inbox.owners_in(pool, sculpted):
            case [owner] if not sculpt_inbox.is_reshaped(pool, owner, sculpted):
                self._bind(sculpt, owner)
            case [owner]:
                text = f"{arrived} {owner.name} has been reshaped since it went there. The sculpt may not fit its rig."
                self._ask(sculpt, text, ("Bind Anyway", partial(self._bind, sculpt, owner)))
            case []:
                text = f"{arrived} that creature is not in this pool, or is in its trash. It can wait for another pool."
                self._ask(sculpt, text, ("Add It and Bind", partial(self._add_and_bind, sculpt, sculpted)))
            case owners:
                names = " or ".join(owner.name for owner in owners)
                self._ask(sculpt, f"{arrived} it could be for {names}. Set it aside, and use Mesh > Bind a Mesh.", None)

    def _ask(self, sculpt: Path, text: str, offer: tuple[str, Callable[[], None]] | None) -> None:
        """Enter and Esc leave the sculpt waiting."""
        box = message_box(self._view.window(), text)
        box.setIcon(QMessageBox.Icon.Question)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        accept = offer and box.addButton(offer[0], QMessageBox.ButtonRole.AcceptRole)
        aside = box.addButton("Set Aside", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(later := box.addButton("Not Now", QMessageBox.ButtonRole.RejectRole))
        box.setEscapeButton(later)

        def answered() -> None:
            self._question = None
            self._check_soon()
            if not sculpt.exists():
                return
            if offer and box.clickedButton() is accept:
                offer[1]()
            elif box.clickedButton() is aside:
                self._announce(self._set_aside(sculpt))
            else:
                self._postponed.add(sculpt)

        self._question = sculpt, box
        box.finished.connect(answered)
        box.open()

    def _add_and_bind(self, sculpt: Path, sculpted: Creature) -> None:
        document = self._context.document
        if self._context.run_edit(document.adding.add, [sculpted]):
            self._bind(sculpt, document.members[0])
        else:
            self._postponed.add(sculpt)

    def _bind(self, sculpt: Path, owner: Entry) -> None:
        lock = _lock_of(sculpt)
        if not (lock.acquire() and sculpt.exists()):
            lock.release()
            self._timer.start(_RETRY_MILLISECONDS)
            return
        self._lock = lock
        self._view.open(BindMode.name, owner.id)
        cast(BindMode, self._view.modes[BindMode.name]).controller.bind(
            sculpt, _AS_SENT, partial(self._finish, sculpt, owner, lock)
        )

    def _finish(self, sculpt: Path, owner: Entry, lock: FileLock, bound: bool) -> None:
        if lock is not self._lock:
            return
        if bound:
            answer = f"The sculpt is bound to {owner.name}, in {self._context.document.pool.path.name}."
            if not self._context.run_edit(sculpt_inbox.mark_bound, sculpt, answer):
                self._postponed.add(sculpt)
            self._announce(f"Bound the sculpt from Blender to {owner.name}. Undo takes it back.")
        else:
            self._announce(self._set_aside(sculpt))
        self.release()
        self._check_soon()

    def _set_aside(self, sculpt: Path) -> str:
        self._check_soon()
        try:
            return sculpt_inbox.set_aside(sculpt)
        except BeastwrightError as error:
            self._postponed.add(sculpt)
            return str(error)


def _lock_of(sculpt: Path) -> FileLock:
    """The locks are not in the inbox itself, where trying one would wake every window that watches it."""
    return FileLock(sculpt.parent / _LOCKS / f"{sculpt.stem}.lock")
