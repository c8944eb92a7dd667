"""The undoable edits of a pool's rating briefs. The ratings are other people's work, and Undo never takes one away."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from beastwright.app.rating_server.process import is_served, serving
from beastwright.app.state.pool_history import Footprint, PoolHistory
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool.briefs import BriefRows, read_brief, write_brief
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.settings import CampaignSettings
from beastwright.core.rating.undone_rounds import RoundRows, remove_latest_round, restore_round

_RATED = "raters have worked on that brief since, or another program has changed it"


def note_begun(history: PoolHistory, campaign: Campaign) -> None:
    """Makes a brief that has just been begun a step of undo."""
    log, (remove, put_back) = ChangeLog(briefs=[campaign.id]), _removal(campaign)
    history.perform("New Brief", log, partial(log.record, put_back, remove), partial(_ratings, campaign), _RATED)


def withdraw(history: PoolHistory, campaign: Campaign) -> None:
    """Deletes a new brief that could not be served, with its steps of undo. One that has ratings stays."""
    campaign.delete_if_unrated()
    if not campaign.rating_count():
        history.drop_brief(campaign.id)


def breed_now(history: PoolHistory, campaign: Campaign, number: int) -> None:
    """Asks the server to end a generation. Undo also removes the one that it breeds, unless that has been rated."""
    removed, expiring = list[RoundRows](), campaign.expiring_pictures(number + 1)

    def take_back() -> None:
        with _not_served(campaign):
            removed[:] = [remove_latest_round(campaign)] if campaign.latest_round().number > number else []
            campaign.end_round(number, requested=False)
            for row in expiring:
                campaign.set_pictures(*row)

    def again() -> None:
        campaign.end_round(number)
        for rows in removed:
            with _not_served(campaign):
                restore_round(campaign, rows)

    def footprint() -> Footprint:
        if not _columns(campaign, "id")["brief"]:
            return {}
        latest = campaign.latest_round()
        return {"ended": latest.number > number or latest.end_requested, "ratings": campaign.rating_count(number)}

    if (latest := campaign.latest_round()).number == number and not latest.end_requested:
        log = ChangeLog(briefs=[campaign.id])
        log.record(again, take_back)
        history.perform("Breed Now", log, again, footprint, _RATED)


def delete(history: PoolHistory, campaign: Campaign) -> None:
    log, (remove, put_back) = ChangeLog(), _removal(campaign)
    log.record(remove, put_back)
    history.perform("Delete Brief", log, remove, partial(_ratings, campaign))


def change_terms(history: PoolHistory, campaign: Campaign, text: str, settings: CampaignSettings) -> None:
    before, log = campaign.brief(), ChangeLog(briefs=[campaign.id])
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
        with _not_served(campaign):
            removed[:] = [read_brief(store, campaign.id)]
            campaign.delete()

    return remove, lambda: write_brief(store, removed[0])


@contextmanager
def _not_served(campaign: Campaign) -> Iterator[None]:
    """No server can start within it."""
    if is_served(campaign):
        raise BeastwrightError("That brief is being served. Stop it in the Crowd Rating window, and try again.")
    with serving(campaign):
        yield


def _columns(campaign: Campaign, columns: str) -> Footprint:
    return {"brief": campaign.pool.store.run(f"SELECT {columns} FROM briefs WHERE id = ?", campaign.id)}


def _ratings(campaign: Campaign) -> Footprint:
    return {**_columns(campaign, "text"), "ratings": campaign.rating_count()}
