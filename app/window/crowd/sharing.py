"""Starts and stops the servers, and shows the link."""

import io
from urllib.parse import urlsplit

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QWidget

from beastwright.app.crowd.hosting import EVERYWHERE, LOOPBACK, ServerProcess, is_served
from beastwright.app.window.studio import AppContext
from beastwright.app.window.widgets import check_box, push_button, row, stack
from beastwright.app.workers import usual_workers
from beastwright.core.crowd.contest import Campaign
from beastwright.core.errors import PoolError


class ServerControls(QWidget):
    begun = Signal()
    """A new brief has a pair to rate."""
    withdrawn = Signal()
    """A new brief has been deleted, because its server did not start."""

    def __init__(self, studio: AppContext) -> None:
        super().__init__()
        self._studio, self._link = studio, ""
        self._contest: Campaign | None = None
        self._hosts: dict[int, ServerProcess] = {}
        self._after: dict[int, Campaign] = {}
        """Those to start again once they have stopped."""
        self._new: set[int] = set()
        """Briefs that were just written, and have not yet had a pair to rate."""
        self._shared: set[int] = set()
        """Briefs that the artist has chosen to share on the network."""
        self.served = False
        self.switch = push_button("Start", "Serve this brief, or stop. It resumes where it was.", self._switch)
        self.switch.setMinimumWidth(84)
        self.link = QLineEdit(readOnly=True)
        self.link.setAccessibleName("Link")
        self.copy = push_button("Copy", "Copy the link, to send to the raters.", self._copy)
        self.browse = push_button("Open", "Rate in your own browser.", self._browse)
        self.code = push_button("QR code", "Show the link for phones to scan.", self._show_code)
        self.network = check_box("Share on the network", "Let in other computers and phones that have this link.")
        self.network.clicked.connect(self._share)
        self._picture = QLabel(self, Qt.WindowType.Popup)
        line = row(self.switch, self.link, self.copy, self.browse, self.code, self.network, spacing=6)
        stack(self, line, spacing=0).setContentsMargins(0, 0, 0, 0)

    def begin(self, contest: Campaign) -> None:
        """Serves a new brief, and deletes it again if that fails."""
        self._new.add(contest.id)
        self._start(contest)

    def resume(self, contest: Campaign) -> None:
        if contest.id not in self._hosts and not is_served(contest):
            self._start(contest)

    def stop_all(self) -> None:
        for host in self._hosts.values():
            host.stop()
        self._hosts, self._after, self._new, self._shared, self._contest = {}, {}, set(), set(), None

    def show_link(self, contest: Campaign | None, link: str) -> None:
        if contest and self._contest and contest.id == self._contest.id and self._link not in ("", link):
            self._studio.announced.emit("The link has changed. Send the raters the new one.")
        self._contest, self._link = contest, link
        self.refresh()

    def refresh(self) -> None:
        for number in list(self._hosts):
            if number in self._hosts:  # a message box may have let another refresh run
                self._watch(self._hosts[number])
        host = self._hosts.get(self._contest.id) if self._contest else None
        self.served = self._contest is not None and is_served(self._contest) and not (host and host.stopping)
        shared = self.served and urlsplit(self._link).hostname not in (LOOPBACK, "localhost", "::1")
        theirs, stopping = self.served and not host, bool(host and host.stopping)
        if self.link.text() != (link := self._link if self.served else ""):
            self.link.setText(link)
            self.link.setCursorPosition(0)
        self.link.setPlaceholderText("One moment…" if host else "Nobody can rate until you press Start.")
        self.switch.setText("Served by a command" if theirs else "Stop" if host else "Start")
        self.switch.setEnabled(self._contest is not None and not theirs and not stopping)
        self.network.setEnabled(self.switch.isEnabled())
        self.network.setChecked(shared if theirs else self._contest is not None and self._contest.id in self._shared)
        for widget, usable in ((self.copy, self.served), (self.browse, self.served), (self.code, shared)):
            widget.setEnabled(usable)

    def _start(self, contest: Campaign) -> None:
        address = EVERYWHERE if contest.id in self._shared else LOOPBACK
        self._hosts[contest.id] = ServerProcess(contest, address, usual_workers())

    def _watch(self, host: ServerProcess) -> None:
        number, running = host.contest.id, host.running
        for news in host.news():
            self._studio.announced.emit(news)
        if host.opened and number in self._new:
            self._new.remove(number)
            self.begun.emit()
        if running:
            return
        del self._hosts[number]
        if problem := host.problem():
            if number in self._new:
                self._withdraw(host.contest)
            self._studio.failed.emit(problem)
        elif number in self._after:
            self._start(self._after.pop(number))
        else:
            self._new.discard(number)

    def _withdraw(self, contest: Campaign) -> None:
        self._new.remove(contest.id)
        try:
            contest.delete_if_unrated()
        except PoolError as error:
            self._studio.failed.emit(str(error))
        self.withdrawn.emit()

    def _switch(self) -> None:
        if self._contest and self._contest.id in self._hosts:
            self._hosts[self._contest.id].stop()
        elif self._contest:
            self._start(self._contest)
        self.refresh()

    def _share(self, wanted: bool) -> None:
        if self._contest is None:
            return
        if wanted:
            self._shared.add(self._contest.id)
        else:
            self._shared.discard(self._contest.id)
        if self._contest.id in self._hosts:
            self._after[self._contest.id] = self._contest
            self._switch()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._link)
        self.link.selectAll()

    def _browse(self) -> None:
        QDesktopServices.openUrl(QUrl(self._link))

    def _show_code(self) -> None:
        import segno

        png, picture = io.BytesIO(), QPixmap()
        segno.make(self._link).save(png, kind="png", scale=8)
        picture.loadFromData(png.getvalue())
        self._picture.setPixmap(picture)
        self._picture.adjustSize()
        self._picture.move(self.code.mapToGlobal(self.code.rect().bottomRight()) - self._picture.rect().topRight())
        self._picture.show()
