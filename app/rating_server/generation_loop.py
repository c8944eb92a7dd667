"""Renders the candidates between requests, and breeds the next generation when one is over."""

import io
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from numpy.random import Generator
from PIL import Image

from beastwright.app.rating_server.pair_scheduler import PairScheduler
from beastwright.app.tasks.process_pool import start_workers
from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, PoolError
from beastwright.core.rating.campaign import Campaign
from beastwright.viewer.images.options import FilmOptions

_TICK = 0.1  # seconds
_FILM_WIDTH, _STILL_SIZE = 512, (192, 144)
_MOST_CRASHES = 3
_LOWEST_PRIORITY = 15  # raters' requests and the window come first


def draw_pictures(creature: Creature, clip: str) -> tuple[bytes, bytes]:
    """Returns a still picture and an animation. It runs in a worker."""
    from beastwright.viewer.images.animated_image import film

    if hasattr(os, "setpriority"):
        os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), _LOWEST_PRIORITY))
    model, still = build_model_task(creature.genome, "skin", draft=True, rigged=True, refined=True), io.BytesIO()
    moving = film([creature], [model], FilmOptions(format="webp", clip=clip, width=_FILM_WIDTH), fast=True)
    Image.open(io.BytesIO(moving)).convert("RGB").resize(_STILL_SIZE, Image.Resampling.LANCZOS).save(still, "webp")
    return still.getvalue(), moving


class GenerationLoop:
    def __init__(
        self, campaign: Campaign, scheduler: PairScheduler, jobs: int, rng: Generator, say: Callable[[str], None]
    ) -> None:
        self._campaign, self._scheduler, self._jobs, self._rng, self._say = campaign, scheduler, jobs, rng, say
        self._workers: ProcessPoolExecutor | None = None
        self._drawing: dict[tuple[int, str], Future[tuple[bytes, bytes]]] = {}
        self._crashes, self._trouble = 0, ""

    def run(self, stop: threading.Event, after_step: Callable[[], None]) -> None:
        """A pool that is busy or full is tried again and again."""
        try:
            while not stop.is_set():
                try:
                    self._step()
                except PoolError as error:
                    if str(error) != self._trouble:
                        self._say(str(error))
                    self._trouble = str(error)
                after_step()
                stop.wait(_TICK)
        finally:
            if self._workers:
                self._workers.shutdown(cancel_futures=True)

    def _step(self) -> None:
        campaign, scheduler = self._campaign, self._scheduler
        if scheduler.is_over() and campaign.breed_next_round(scheduler.rating_round, self._rng):
            self._say(f"Generation {scheduler.rating_round.number + 1} is bred, after {scheduler.total:,} ratings.")
        scheduler.follow(campaign.brief(), campaign.latest_round())
        clip, undrawn = scheduler.brief.settings.clip, scheduler.undrawn()
        self._drawing = {key: f for key, f in self._drawing.items() if key[0] in undrawn and key[1] == clip}
        for candidate in undrawn:
            if future := self._drawing.get((candidate, clip)):
                if future.done():
                    self._collect(candidate, future)
                    self._drawing.pop((candidate, clip), None)
            elif film := campaign.picture(candidate, moving=True):  # one that failed in an earlier run is tried again
                scheduler.show(candidate, film)
            elif len(self._drawing) <= self._jobs:
                self._workers = self._workers or start_workers(self._jobs)
                try:
                    future = self._workers.submit(draw_pictures, campaign.creature(candidate), clip)
                except BrokenExecutor:
                    self._restart()
                else:
                    self._drawing[candidate, clip] = future
        if not scheduler.undrawn() and len(scheduler.ready()) < 2:
            raise BeastwrightError(
                f"Fewer than two creatures of generation {scheduler.rating_round.number} could be drawn."
            )

    def _collect(self, candidate: int, future: Future[tuple[bytes, bytes]]) -> None:
        try:
            still, film = future.result()
            self._crashes = 0
        except BrokenExecutor:
            self._restart()
            return
        except BeastwrightError:
            raise
        except Exception as error:  # One creature that will not build must not stop the rating.
            self._say(f"{self._campaign.creature(candidate).name} could not be drawn ({error!r}), and is left out.")
            still = film = b""
        self._campaign.set_pictures(candidate, still, film)
        self._scheduler.show(candidate, film)

    def _restart(self) -> None:
        self._crashes += 1
        if self._crashes > _MOST_CRASHES:
            raise BeastwrightError(f"The processes that draw ended {self._crashes} times in a row without saying why.")
        if self._workers:
            self._workers.shutdown(cancel_futures=True)
        self._workers, self._drawing = None, {}
