"""The undoable edits of a pool's rating briefs. The ratings are other people's work, and Undo never takes one away."""

from collections.abc import Callable
from functools import partial

from beastwright.app.rating_server.process import is_served, serving
from beastwright.app.state.pool_history import Footprint, PoolHistory
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool.briefs import BriefRows, read_brief, write_brief
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.settings import CampaignSettings


def note_begun(history: PoolHistory, campaign: Campaign) -> None:
    """Makes a brief that has just been begun a step of undo."""
    log, (remove, put_back) = ChangeLog(), _removal(campaign)
    history.perform("New Brief", log, partial(log.record, put_back, remove), partial(_ratings, campaign))


def delete(history: PoolHistory, campaign: Campaign) -> None:
    log, (remove, put_back) = ChangeLog(), _removal(campaign)
    log.record(remove, put_back)
    history.perform("Delete Brief", log, remove, partial(_ratings, campaign))


def change_terms(history: PoolHistory, campaign: Campaign, text: str, settings: CampaignSettings) -> None:
    before, log = campaign.brief(), ChangeLog()
    pictures = {
        each: (campaign.picture(each, False), campaign.picture(each, True))
        for each in campaign.latest_round().candidates
    }

    def change(text: str, settings: CampaignSettings) -> None:
        campaign.reword(text)
        campaign.set_settings(settings)

    def change_back() -> None:
        change(before.text, before.settings)
        for candidate, (still, film) in pictures.items():  # Another clip has them drawn again.
            if still and film:
                campaign.set_pictures(candidate, still, film)

    if (text, settings) != (before.text, before.settings):
        log.record(partial(change, text, settings), change_back)
        history.perform("Change Terms", log, log.redo, partial(_columns, campaign, "text, terms"))


def renew_link(history: PoolHistory, campaign: Campaign) -> None:
    log = ChangeLog()
    store = partial(campaign.pool.store.run, "UPDATE briefs SET token = ?2 WHERE id = ?1", campaign.id)

    def renew() -> None:
        old = campaign.brief().token
        campaign.renew_token()
        log.record(partial(store, campaign.brief().token), partial(store, old))

    history.perform("New Link", log, renew, partial(_columns, campaign, "token"))


def _removal(campaign: Campaign) -> tuple[Callable[[], None], Callable[[], None]]:
    """Returns a step that deletes the brief, and one that puts back what that deleted."""
    store, removed = campaign.pool.store, list[BriefRows]()

    def remove() -> None:
        if is_served(campaign):
            raise BeastwrightError("That brief is being served. Stop it in the Crowd Rating window, and try again.")
        with serving(campaign):
            removed[:] = [read_brief(store, campaign.id)]
            campaign.delete()

    return remove, lambda: write_brief(store, removed[0])


def _columns(campaign: Campaign, columns: str) -> Footprint:
    return {"brief": campaign.pool.store.run(f"SELECT {columns} FROM briefs WHERE id = ?", campaign.id)}


def _ratings(campaign: Campaign) -> Footprint:
    return {**_columns(campaign, "text"), "ratings": campaign.rating_count()}
