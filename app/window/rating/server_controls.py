"""Starts and stops the servers, and shows the link."""

import io
from urllib.parse import urlsplit

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QWidget

from beastwright.app.rating_server.process import EVERYWHERE, LOOPBACK, ServerProcess, is_served
from beastwright.app.state import brief_edits
from beastwright.app.tasks.process_pool import usual_workers
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import check_box, push_button, row, stack
from beastwright.core.rating.campaign import Campaign


class ServerControls(QWidget):
    begun = Signal()
    """A new brief has a pair to rate."""
    withdrawn = Signal()
    """A new brief has been deleted, because its server did not start."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._link = context, ""
        self._campaign: Campaign | None = None
        self._servers: dict[int, ServerProcess] = {}
        self._restarting: dict[int, Campaign] = {}
        """These are started again once they have stopped."""
        self._new: set[int] = set()
        """These briefs were just written, and have not yet had a pair to rate."""
        self._shared: set[int] = set()
        """The artist has chosen to share these briefs on the network."""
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
        self._picture.setAccessibleName("QR code of the link")
        line = row(self.switch, self.link, self.copy, self.browse, self.code, self.network, spacing=6)
        stack(self, line, spacing=0).setContentsMargins(0, 0, 0, 0)

    def begin(self, campaign: Campaign) -> None:
        """Serves a new brief, and deletes it again if that fails."""
        self._new.add(campaign.id)
        self._start(campaign)

    def resume(self, campaign: Campaign) -> None:
        if campaign.id not in self._servers and not is_served(campaign):
            self._start(campaign)

    def stop_all(self) -> None:
        for server in self._servers.values():
            server.stop()
        self._servers, self._restarting, self._new, self._shared, self._campaign = {}, {}, set(), set(), None

    def show_link(self, campaign: Campaign | None, link: str) -> None:
        if campaign and self._campaign and campaign.id == self._campaign.id and self._link not in ("", link):
            self._context.announced.emit("The link has changed. Send the raters the new one.")
        self._campaign, self._link = campaign, link
        self.refresh()

    def refresh(self) -> None:
        for number in list(self._servers):
            if number in self._servers:  # a message box may have let another refresh run
                self._watch(self._servers[number])
        server = self._servers.get(self._campaign.id) if self._campaign else None
        self.served = self._campaign is not None and is_served(self._campaign) and not (server and server.stopping)
        shared = self.served and urlsplit(self._link).hostname not in (LOOPBACK, "localhost", "::1")
        theirs, stopping = self.served and not server, bool(server and server.stopping)
        if self.link.text() != (link := self._link if self.served else ""):
            self.link.setText(link)
            self.link.setCursorPosition(0)
        self.link.setPlaceholderText("One moment…" if server else "Nobody can rate until you press Start.")
        self.switch.setText("Served by a command" if theirs else "Stop" if server else "Start")
        self.switch.setEnabled(self._campaign is not None and not theirs and not stopping)
        self.network.setEnabled(self.switch.isEnabled())
        self.network.setChecked(shared if theirs else self._campaign is not None and self._campaign.id in self._shared)
        for widget, usable in ((self.copy, self.served), (self.browse, self.served), (self.code, shared)):
            widget.setEnabled(usable)

    def _start(self, campaign: Campaign) -> None:
        address = EVERYWHERE if campaign.id in self._shared else LOOPBACK
        self._servers[campaign.id] = ServerProcess(campaign, address, usual_workers())

    def _watch(self, server: ServerProcess) -> None:
        number, running = server.campaign.id, server.running
        for news in server.news():
            self._context.announced.emit(news)
        if server.opened and number in self._new:
            self._new.remove(number)
            self.begun.emit()
        if running:
            return
        del self._servers[number]
        if problem := server.problem():
            if number in self._new:
                self._withdraw(server.campaign)
            self._context.failed.emit(problem)
        elif number in self._restarting:
            self._start(self._restarting.pop(number))
        else:
            self._new.discard(number)

    def _withdraw(self, campaign: Campaign) -> None:
        self._new.remove(campaign.id)
        self._context.run_edit(brief_edits.withdraw, self._context.document.history, campaign)
        self.withdrawn.emit()

    def _switch(self) -> None:
        if self._campaign and self._campaign.id in self._servers:
            self._servers[self._campaign.id].stop()
        elif self._campaign:
            self._start(self._campaign)
        self.refresh()

    def _share(self, wanted: bool) -> None:
        if self._campaign is None:
            return
        if wanted:
            self._shared.add(self._campaign.id)
        else:
            self._shared.discard(self._campaign.id)
        if self._campaign.id in self._servers:
            self._restarting[self._campaign.id] = self._campaign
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
