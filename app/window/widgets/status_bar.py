"""The status bar of the main window and the Stage window."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QProgressBar, QStatusBar

from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import ElidedLabel, label, push_button, restyle, row

_NEWS_MS, _LEAST_NEWS_MS = 7000, 1500
_PROGRESS_DELAY_MS = 250  # a job that is over sooner shows no progress bar


class StatusBar(QStatusBar):
    """Says what to do next, what has just happened, and how far a long job has come."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(sizeGripEnabled=False)
        self._context, self._next_step = context, ""
        self.hint, self.facts = ElidedLabel("hint"), label(name="quiet")
        self._progress, self.cancel = QProgressBar(), push_button("Cancel", "Stop this job.", self._cancel)
        self._progress.setFixedWidth(220)
        self._progress.setAccessibleName("Progress")
        self._working = row(self._progress, self.cancel)
        line = row(self.hint, self.facts, self._working, spacing=12)
        line.setContentsMargins(0, 0, 8, 0)
        self.addPermanentWidget(line, 1)
        self._working.hide()
        self._news = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._progress_delay = QTimer(self, singleShot=True, interval=_PROGRESS_DELAY_MS)
        self._news.timeout.connect(self._show_next_step)
        self._progress_delay.timeout.connect(self._working.show)
        context.announced.connect(self.announce)
        context.jobs.changed.connect(self._show_progress)

    def advise(self, next_step: str) -> None:
        """News that is only a moment old stays up."""
        self._next_step = next_step
        if self._news.remainingTime() < _NEWS_MS - _LEAST_NEWS_MS:
            self._show_next_step()

    def announce(self, news: str) -> None:
        self._say(news, news=True)
        self._news.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, news))

    def _show_next_step(self) -> None:
        self._news.stop()
        self._say(self._next_step, news=False)

    def _say(self, text: str, news: bool) -> None:
        self.hint.setText(text)
        restyle(self.hint, "news", news)

    def _show_progress(self) -> None:
        if not self._context.jobs.running:
            self._progress_delay.stop()
            self._working.hide()
            return
        job = self._context.jobs.running[0]
        self._progress.setRange(0, job.total or 1)  # Qt's moving bar would keep a software driver redrawing the window
        self._progress.setValue(len(job.results) if job.total else 0)
        counting = f"{job.title} %p%" if job.total > 1 else f"{job.title}…"
        self._progress.setFormat("Stopping…" if job.cancelled else counting)
        if not self._progress_delay.isActive():
            self._progress_delay.start()

    def _cancel(self) -> None:
        for job in self._context.jobs.running[:1]:
            job.cancel()
        self._show_progress()
