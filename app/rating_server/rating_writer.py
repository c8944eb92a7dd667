"""Writes ratings. Those that arrive together share a transaction, and the pool is left free between transactions."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

from beastwright.app.rating_server.pair_scheduler import PairScheduler
from beastwright.core.rating.campaign import Campaign, Outcome, Rating

_PAUSES = 0.012, 0.25  # seconds: the least and the most


class _Submission(NamedTuple):
    ratings: Sequence[Rating]
    overwrite: bool
    saved: asyncio.Future[list[Outcome]]


class RatingWriter:
    def __init__(self, campaign: Campaign, scheduler: PairScheduler) -> None:
        self._campaign, self._scheduler = campaign, scheduler
        self._waiting: list[_Submission] = []
        self._task: asyncio.Task[None] | None = None

    async def record(self, ratings: Sequence[Rating], overwrite: bool) -> list[Outcome]:
        """Returns once they are on disk."""
        submission = _Submission(ratings, overwrite, asyncio.get_running_loop().create_future())
        self._waiting.append(submission)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._write())
        return await asyncio.shield(submission.saved)

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting, start = self._waiting, [], time.monotonic()
            try:
                results = await asyncio.to_thread(self._store, batch)
            except Exception as error:  # each request reports it
                for submission in batch:
                    submission.saved.set_exception(error)
            else:
                for submission, outcomes in zip(batch, results, strict=True):
                    for rating, outcome in zip(submission.ratings, outcomes, strict=True):
                        if outcome is Outcome.NEW:
                            self._scheduler.count([rating])
                        elif outcome is Outcome.CHANGED:
                            self._scheduler.correct(rating)
                    submission.saved.set_result(outcomes)
            await asyncio.sleep(min(max(time.monotonic() - start, _PAUSES[0]), _PAUSES[1]))  # the window's turn

    def _store(self, batch: Sequence[_Submission]) -> list[list[Outcome]]:
        with self._campaign.pool.transaction():
            return [self._campaign.record(submission.ratings, submission.overwrite) for submission in batch]
