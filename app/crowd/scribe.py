"""Writes ratings. Those that arrive together share a transaction, and the pool is left free between transactions."""

import asyncio
import time
from collections.abc import Sequence
from itertools import compress

from beastwright.app.crowd.dealer import Dealer
from beastwright.core.crowd.contest import Contest, Rating

_PAUSES = 0.012, 0.25  # seconds: the least and the most


class Scribe:
    def __init__(self, contest: Contest, dealer: Dealer) -> None:
        self._contest, self._dealer = contest, dealer
        self._waiting: list[tuple[Sequence[Rating], asyncio.Future[bool]]] = []
        self._task: asyncio.Task[None] | None = None

    async def record(self, ratings: Sequence[Rating]) -> bool:
        """Returns once they are on disk, with whether they were new."""
        saved = asyncio.get_running_loop().create_future()
        self._waiting.append((ratings, saved))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._write())
        return bool(await asyncio.shield(saved))

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting, start = self._waiting, [], time.monotonic()
            ratings = [rating for some, _ in batch for rating in some]
            try:
                new = await asyncio.to_thread(self._contest.record, ratings)
            except Exception as error:  # each request reports it
                for _, saved in batch:
                    saved.set_exception(error)
            else:
                self._dealer.count(compress(ratings, new))
                answers = iter(new)
                for some, saved in batch:
                    saved.set_result(sum(next(answers) for _ in some) > 0)
            await asyncio.sleep(min(max(time.monotonic() - start, _PAUSES[0]), _PAUSES[1]))  # the window's turn
