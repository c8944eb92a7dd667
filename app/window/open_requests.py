"""Brings the files that are double-clicked on the desktop to the window that has their pool open.

On Windows and Linux each double-click starts a new process, which passes its files on through a local socket.
On macOS the running application is sent an event.
"""

import ctypes
import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QApplication

from beastwright.app.system import user_paths
from beastwright.app.system.file_lock import FileLock

if TYPE_CHECKING:
    from beastwright.app.window.main_window import MainWindow

_START_MILLISECONDS = 30_000
_SEND_MILLISECONDS = 10_000
_RETRY_MILLISECONDS = 200
_ANY_PROCESS = -1


class Application(QApplication):
    file_opened = Signal()

    def __init__(self, arguments: Sequence[str]) -> None:
        self.opened_files: list[str] = []
        """They stay here until a window takes them, because the first may come while it is starting."""
        super().__init__(arguments)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.opened_files.append(event.file())
            self.file_opened.emit()
            return True
        return super().event(event)


@contextmanager
def one_start_at_a_time() -> Iterator[None]:
    """Opening several files at once starts a process for each. The first opens the window, and the rest wait for it."""
    lock = FileLock(user_paths.home() / "starting.lock")
    lock.acquire(_START_MILLISECONDS)
    try:
        yield
    finally:
        lock.release()


def hand_over(pool: Path, files: Sequence[Path]) -> bool:
    """Has the window that is open on `pool` come forward and take `files`. Returns False if there is no such window."""
    socket = QLocalSocket()
    socket.connectToServer(_socket_name(pool))
    if not socket.waitForConnected(_SEND_MILLISECONDS):
        return False
    if sys.platform == "win32":  # Only the process that the user has just started may bring a window forward.
        ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
    socket.write(json.dumps([str(path.absolute()) for path in files]).encode() + b"\n")
    socket.waitForBytesWritten(_SEND_MILLISECONDS)
    socket.disconnectFromServer()
    return True


class OpenRequests(QObject):
    """The window takes `files`, and those that come later. They wait while a modal dialog is open."""

    def __init__(self, window: "MainWindow", files: Sequence[Path] = ()) -> None:
        super().__init__(window)
        self._window, self._waiting = window, list(files)
        self._pool: Path | None = None
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)
        window.context.changed.connect(self._listen)
        if isinstance(application := QApplication.instance(), Application):
            self._opened_files = application.opened_files
            application.file_opened.connect(self._open_sent)
            application.aboutToQuit.connect(self._server.close)
            self._open_sent()
        self._listen()
        QTimer.singleShot(0, self, self._take)

    def _listen(self) -> None:
        if (pool := self._window.document.pool.path) != self._pool:
            self._pool = pool
            self._server.close()
            QLocalServer.removeServer(_socket_name(pool))  # A killed window leaves its socket behind.
            self._server.listen(_socket_name(pool))

    def _accept(self) -> None:
        while socket := self._server.nextPendingConnection():
            socket.readyRead.connect(self._read)
            socket.disconnected.connect(socket.deleteLater)

    def _read(self) -> None:
        if isinstance(socket := self.sender(), QLocalSocket) and socket.canReadLine():
            self._open(json.loads(bytes(socket.readLine().data())))

    def _open_sent(self) -> None:
        if self._opened_files:
            self._open(self._opened_files)
            self._opened_files.clear()

    def _open(self, names: Sequence[str]) -> None:
        self._waiting += map(Path, names)
        self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowMinimized)
        self._window.raise_()
        self._window.activateWindow()
        QTimer.singleShot(0, self, self._take)

    def _take(self) -> None:
        if not self._waiting or not self._window.context.open:
            return
        if QApplication.activeModalWidget():
            QTimer.singleShot(_RETRY_MILLISECONDS, self, self._take)
            return
        files, self._waiting = self._waiting, []
        self._window.files.take(files)


def _socket_name(pool: Path) -> str:
    """It is short, because the path of a socket is limited to about 100 bytes.

    Qt puts a bare name in the temporary folder, where on Linux another user could take it first.
    """
    name = f"beastwright-{hashlib.sha256(os.fsencode(os.path.normcase(pool.resolve()))).hexdigest()[:16]}"
    return str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), name))
