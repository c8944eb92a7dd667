"""The Crowd Rating window, which manages briefs, shows the live ranking and adds the winners to the pool."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPixmap, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QMenu, QWidget

from beastwright.app.rating_server.summary import ALL, LATEST, RatingSummary, report
from beastwright.app.state import brief_edits
from beastwright.app.window.context import AppContext
from beastwright.app.window.rating.brief_actions import BriefActions
from beastwright.app.window.rating.candidate_sidebar import CandidateSidebar
from beastwright.app.window.rating.progress_text import progress_text
from beastwright.app.window.rating.ranking_list import VERDICT_COLOURS, RankingList
from beastwright.app.window.rating.server_controls import ServerControls
from beastwright.app.window.services.background_job import Job, one_step
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, label, menu_button, push_button, row, stack
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.core.errors import PoolError
from beastwright.core.files import safe_stem, write_atomically
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.results import VERDICTS, CandidateResult, ratings_csv

_POLL_MS = 700
_MOST_STILLS = 600
_WELCOME = "Write a brief and share a link. Your team rates creatures in their browsers, and the best are bred."


class RatingWindow(QWidget):
    kept = Signal()

    def __init__(self, parent: QWidget, context: AppContext) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Crowd Rating")
        self.resize((parent.size() * 0.9).boundedTo(QSize(1180, 820)))
        self._context, self._pool = context, context.document.pool
        self.report: RatingSummary | None = None
        self._job: Job | None = None
        self._read: object = None
        self.briefs, self.which = ComboBox("Brief"), ComboBox("Generation")
        self.sharing, self.ranking = ServerControls(context), RankingList()
        self._brief_actions = BriefActions(self, context, self.sharing)
        self.ask_for_brief = self._brief_actions.ask_for_brief
        self.sidebar, self.state = CandidateSidebar(), ElidedLabel("quiet")
        self.new = push_button("New Brief…", "Have the team breed toward something else.", self.ask_for_brief)
        self.more = menu_button("More", "Terms, the link, and deleting this brief.", self._list_more)
        self.breed_now = push_button("Breed Now", "End this generation with the ratings that it has.", self._breed_now)
        self.count = NumberField(1, 25, 1, 0)
        self.count.show_value(3)
        self.count.setAccessibleName("Winners")
        self.count.setToolTip("How many winners to find. They are the best that look unlike each other.")
        self.keep = push_button("Keep Winners", "Add them to the pool, as a generation.", partial(self._keep, False))
        self.use_as_parents = push_button("Use as Parents", "Keep them, and pick them.", partial(self._keep, True))
        self.table = push_button("Export CSV…", "Write every rating, for a spreadsheet.", self._export)
        self._lay_out()
        for signal in (self.briefs.activated, self.which.activated, self.count.edited, context.changed):
            signal.connect(self._poll)
        self.ranking.itemSelectionChanged.connect(self._show_choice)
        self._brief_actions.changed.connect(self._changed)
        self._brief_actions.started.connect(self._select)
        self._brief_actions.deleted.connect(self._forget_report)
        self.sharing.withdrawn.connect(self._forget_report)
        self._polling = QTimer(self, interval=_POLL_MS)
        self._polling.timeout.connect(self._poll)
        self._polling.start()

    def _lay_out(self) -> None:
        bands = zip(VERDICTS, ("0–1", "2–3", "4–5"), VERDICT_COLOURS, strict=True)
        key = QLabel(" &nbsp; ".join(f"<span style='color:{c}'>■</span> {name} {scores}" for name, scores, c in bands))
        panel, self.which_row = QWidget(), row(self.which, ElidedLabel(), key, spacing=12)
        panel.setObjectName("panel")
        stack(panel, self.which_row, self.ranking, spacing=8, growing=self.ranking)
        self._actions = row(
            label("Winners", "quiet"), self.count, self.keep, self.use_as_parents, ElidedLabel(), self.table
        )
        layout = QGridLayout(self)
        layout.setSpacing(10)
        lines = row(self.briefs, self.more, self.new, spacing=6), self.sharing, row(self.state, self.breed_now)
        for number, line in enumerate(lines):
            layout.addWidget(line, number, 0, 1, 2)
        layout.addWidget(panel, 3, 0)
        layout.addWidget(self.sidebar, 3, 1)
        layout.addWidget(self._actions, 4, 0, 1, 2)
        layout.setRowStretch(3, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._poll()

    def shut_down(self) -> None:
        self._polling.stop()
        self.sharing.stop_all()
        self.close()

    def _select(self, campaign: Campaign) -> None:
        self._context.run_edit(self._list_briefs)
        self.briefs.select(campaign.id)
        self._changed()

    def _forget_report(self) -> None:
        """A report that is being read may be of a brief that has just been deleted."""
        self._context.jobs.abandon(self._job)
        self._read = None
        self._show([])

    def _changed(self) -> None:
        self._read = None
        self._poll()

    def _poll(self) -> None:
        """While the window is hidden, this only checks on the servers."""
        if not self._context.open:
            return
        if self._pool is not self._context.document.pool:
            self.sharing.stop_all()
            self._pool, self._read = self._context.document.pool, None
            self._brief_actions.forget_draft()
            self.briefs.clear()
            self._show([])
        self.sharing.refresh()
        if not self.isVisible() or self._job in self._context.jobs.running:
            return
        try:
            revision = self._pool.store.revision(), self._context.document.history.done_last
            if self._read != (revision, *self._wanted()):
                self._list_briefs()
                self._read = revision, *self._wanted()
                self._read_report()
        except PoolError:
            return  # it is busy, or else the next action reports it
        self._show_state()

    def _wanted(self) -> tuple[int | None, int, int]:
        number = self.which.currentData()
        return self.briefs.currentData(), LATEST if number is None else number, round(self.count.value())

    def _list_briefs(self) -> None:
        campaigns, before = Campaign.all_in(self._pool), self.briefs.currentData()
        self.briefs.set_items({campaign.id: _title(campaign.brief().text) for campaign in campaigns})
        self.briefs.select(before)

    def _read_report(self) -> None:
        brief, number, count = self._wanted()
        if brief is None:
            self._show([])
            return
        if not self.report or self.report.campaign.id != brief or len(self.ranking.stills) > _MOST_STILLS:
            self.ranking.stills.clear()
        number = number if self.report and self.report.campaign.id == brief else LATEST
        steps = report(Campaign(self._pool, brief), number, count, set(self.ranking.stills))
        self._job = self._context.jobs.run("Counting", steps, 0, self._show)

    def _show(self, reports: list[RatingSummary]) -> None:
        before, self.report = self.report, next(iter(reports), None)
        found = self.report
        if not (
            before
            and found
            and before.campaign.id == found.campaign.id
            and before.rating_round.number <= found.rating_round.number
        ):
            self.which.clear()
            self.which.addItem("", LATEST)
            self.which.addItem("The best of all generations", ALL)
        for widget in (self.briefs, self.more, self.which_row, self._actions):
            widget.setEnabled(found is not None)
        self.table.setEnabled(bool(found and found.results.ratings))
        self.sharing.show_link(found.campaign if found else None, found.brief.link if found else "")
        self.sidebar.show_fitness(found.results.fitness() if found else [])
        self.ranking.show_results(found.ranking if found else [])
        if found:
            for number in range(self.which.count() - 1, found.rating_round.number + 1):
                self.which.insertItem(2, f"Generation {number}", number)
            following = f": {found.number}" if self.which.currentData() == LATEST else ""
            self.which.setItemText(0, f"The latest rated generation{following}")
            self.ranking.winners = {result.candidate for result in found.winners}
            self.ranking.mixed = found.number == ALL
            for candidate, still in found.stills.items():
                self.ranking.stills.setdefault(candidate, QPixmap()).loadFromData(still)
        self._show_choice()
        self._show_state()

    def _show_state(self) -> None:
        found, served = self.report, self.sharing.served
        rated = bool(found and any(result.count for result in found.results.ranking(found.rating_round.number)))
        self.breed_now.setEnabled(served and rated and not (found and found.rating_round.end_requested))
        self.state.setText(progress_text(found, served) if found else _WELCOME)

    def _chosen(self) -> list[CandidateResult]:
        return self.ranking.selected() or (self.report.winners if self.report else [])

    def _show_choice(self) -> None:
        chosen, selected = self._chosen(), len(self.ranking.selected())
        self.keep.setText(f"Keep {selected} Selected" if selected else "Keep Winners")
        for widget in (self.keep, self.use_as_parents):
            widget.setEnabled(bool(chosen))
        picture, shown = b"", next(iter(self.ranking.selected() or self.ranking.results), None)
        if self.report and shown:
            read = partial(self.report.campaign.picture, shown.candidate)
            picture = read(moving=True) or read(moving=False) or b""
        self.sidebar.show_creature(shown.name if shown else "", picture)

    def _breed_now(self) -> None:
        if found := self.report:
            history, number = self._context.document.history, found.rating_round.number
            self._brief_actions.do(partial(brief_edits.breed_now, history, found.campaign, number))

    def _keep(self, as_parents: bool) -> None:
        if found := self.report:
            creatures = [found.campaign.creature(result.candidate) for result in self._chosen()]
            if self._context.run_edit(self._context.document.adding.add, creatures, "rated", as_picks=as_parents):
                self.hide()
                self.kept.emit()
                news = [f"Kept {', '.join(creature.name for creature in creatures)}."]
                if as_parents:
                    news.append("Space breeds them.")
                if self.sharing.served:
                    news.append("Rating goes on; Shift+C shows it.")
                self._context.announced.emit(" ".join(news))

    def _export(self) -> None:
        if found := self.report:
            suggestion = self._pool.path.with_name(f"{safe_stem(found.brief.text[:40])}.csv")
            if path := prompts.file_to_save(self, "Export Ratings", suggestion, "Tables"):
                steps = one_step(lambda: write_atomically(path, ratings_csv(found.campaign)))
                self._context.jobs.run("Saving", steps, 0, lambda _: self._context.announced.emit(f"Saved {path}"))

    def _list_more(self, menu: QMenu) -> None:
        if found := self.report:
            self._brief_actions.fill_menu(menu, found)


def _title(text: str) -> str:
    return " ".join(text.split())[:200]
