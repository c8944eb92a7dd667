"""Starts a brief, and changes, relinks or deletes the one on show."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from beastwright.app.rating_server.summary import RatingSummary
from beastwright.app.state import brief_edits
from beastwright.app.window.context import AppContext
from beastwright.app.window.rating.brief_dialog import BriefDialog
from beastwright.app.window.rating.server_controls import ServerControls
from beastwright.app.window.services.background_job import one_step
from beastwright.app.window.widgets import prompts
from beastwright.core.errors import quoted
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.evolution import check_seeds
from beastwright.core.rating.settings import CampaignSettings


class BriefActions(QObject):
    changed = Signal()
    started = Signal(object)
    """It carries the campaign that has been begun or resumed."""
    deleted = Signal()

    def __init__(self, window: QWidget, context: AppContext, sharing: ServerControls) -> None:
        super().__init__(window)
        self._window, self._context, self._sharing = window, context, sharing
        self._draft: tuple[str, CampaignSettings] | None = None
        """The last new brief is kept until it is served, so that a failed start costs no typing."""
        sharing.begun.connect(self.forget_draft)

    def ask_for_brief(self) -> None:
        document = self._context.document
        settings = replace(CampaignSettings(), ranges=document.settings.ranges, wildness=document.settings.wildness)
        text, settings = self._draft or ("", settings)
        dialog = BriefDialog(self._window, self._begin, settings, text, document.picks, document.pool)
        dialog.exec()
        if dialog.resumed:
            self._sharing.resume(dialog.resumed)
            self.started.emit(dialog.resumed)
        dialog.deleteLater()

    def forget_draft(self) -> None:
        self._draft = None

    def do(self, action: Callable[[], object]) -> None:
        self._context.run_edit(action)
        self.changed.emit()

    def fill_menu(self, menu: QMenu, found: RatingSummary) -> None:
        idle = not self._sharing.served
        menu.addAction("Change the Brief or Its Terms…", partial(self._change_terms, found))
        for title, action in (("Make a New Link", self._renew), ("Delete This Brief…", self._delete)):
            menu.addAction(
                title if idle else f"{title} (stop first)", partial(self.do, partial(action, found))
            ).setEnabled(idle)

    def _begin(self, text: str, settings: CampaignSettings, parents: list[int]) -> None:
        def take_back() -> None:
            if job.cancelled and job.results:
                self.do(job.results[0].delete_if_unrated)

        pool = self._context.document.pool
        seeds = list(map(pool.creature, parents))
        check_seeds(settings, seeds)
        self._draft = text, settings
        steps = one_step(Campaign.begin, pool, text, settings, seeds, self._context.document.rng.spawn(1)[0])
        job = self._context.jobs.run("Rolling", steps, 0, self._begun)
        job.ended.connect(take_back)

    def _begun(self, campaigns: list[Campaign]) -> None:
        self._context.run_edit(brief_edits.note_begun, self._context.document.history, campaigns[0])
        self._sharing.begin(campaigns[0])
        self.started.emit(campaigns[0])

    def _change_terms(self, found: RatingSummary) -> None:
        def change(text: str, settings: CampaignSettings, _: object) -> None:
            brief_edits.change_terms(self._context.document.history, found.campaign, text, settings)

        dialog = BriefDialog(self._window, change, found.brief.settings, found.brief.text)
        dialog.exec()
        dialog.deleteLater()
        self._context.changed.emit()

    def _renew(self, found: RatingSummary) -> None:
        if prompts.confirm_loss(self._window, "New Link", "Make the link that the raters have stop working?"):
            brief_edits.renew_link(self._context.document.history, found.campaign)

    def _delete(self, found: RatingSummary) -> None:
        what = f"{quoted(found.brief.text)}, its candidates and its {found.campaign.rating_count():,} ratings"
        question = f"Delete {what}? Kept creatures stay. Undo can bring it back only until you quit."
        if prompts.confirm_loss(self._window, "Delete Brief", question):
            brief_edits.delete(self._context.document.history, found.campaign)
            self.deleted.emit()
