"""Has workers build the models and loops that the views want, most urgent first, and remembers recent ones."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar, overload

from PySide6.QtCore import QObject, Signal

from beastwright.app.system import malloc
from beastwright.app.system.error_log import WORKER_ENDED, log_error
from beastwright.app.tasks.process_pool import bake_clip_task, build_model_task, start_workers
from beastwright.app.window.services.future_callbacks import when_done
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.genome import Genome
from beastwright.rig.exporters.options import Geometry
from beastwright.viewer.scene.clip_playback import BakedClip
from beastwright.viewer.scene.model import RenderModel

T = TypeVar("T")
_REMEMBERED_BYTES = 12 * 2**20
_MOST_TRIES = 3


class ModelKey(NamedTuple):
    creature: int
    geometry: Geometry
    draft: bool = True
    rigged: bool = False


class ClipKey(NamedTuple):
    creature: int
    clip: str


class Priority(IntEnum):
    VIEWPORT = 0
    GRID = 1
    MOTION = 2
    THUMBNAIL = 3


class ModelCache(QObject):
    ready = Signal(object)
    """A key whose model has arrived, or has failed."""
    trouble = Signal(str)

    def __init__(self, workers: ProcessPoolExecutor, count: int, creature_of: Callable[[int, bool], Creature]) -> None:
        """`creature_of` takes an id, and whether the bound mesh is wanted."""
        super().__init__()
        self._workers, self.count, self._creature_of = workers, count, creature_of
        self.failed: set[ModelKey | ClipKey] = set()
        self._interrupted: Counter[ModelKey | ClipKey] = Counter()
        self._built: OrderedDict[ModelKey | ClipKey, RenderModel | BakedClip] = OrderedDict()
        self._wanted: dict[Priority, Sequence[ModelKey | ClipKey]] = dict.fromkeys(Priority, ())
        self._building: dict[Future[Any], ModelKey | ClipKey] = {}
        self._expected: list[tuple[Genome, Geometry]] = []
        self._early: list[tuple[tuple[Genome, Geometry], Future[RenderModel]]] = []

    @property
    def workers(self) -> ProcessPoolExecutor:
        """Ready for tasks, even if one of them has died since the last."""
        self.submit(int)
        return self._workers

    @overload
    def get(self, key: ModelKey) -> RenderModel | None: ...
    @overload
    def get(self, key: ClipKey) -> BakedClip | None: ...
    def get(self, key: ModelKey | ClipKey) -> RenderModel | BakedClip | None:
        if key in self._built:
            self._built.move_to_end(key)
        return self._built.get(key)

    def want(self, priority: Priority, keys: Sequence[ModelKey | ClipKey]) -> None:
        """Replaces what was wanted at this urgency, so that work nobody waits for is never started."""
        self._wanted[priority] = keys
        self._start_more()

    def anticipate(self, genomes: Sequence[Genome], geometry: Geometry) -> None:
        """With any time to spare, build drafts of creatures that are not in the pool yet."""
        wanted = [(genome, geometry) for genome in genomes]
        self._early = [(what, future) for what, future in self._early if what in wanted]
        self._expected = [what for what in wanted if all(what != other for other, _ in self._early)]
        self._start_more()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        try:
            return self._workers.submit(function, *arguments)
        except BrokenExecutor:  # one worker's death stops them all
            self._workers = start_workers(self.count)
            return self._workers.submit(function, *arguments)

    def waiting(self, priority: Priority) -> bool:
        return any(key not in self._built and key not in self.failed for key in self._wanted[priority])

    def forget(self) -> None:
        """For a change of pool, whose ids mean other creatures."""
        for collection in (self._built, self._building, self.failed, self._interrupted):
            collection.clear()
        self._wanted, self._expected, self._early = dict.fromkeys(Priority, ()), [], []

    def outdate(self, creature: int) -> None:
        """Its genome has changed."""
        self._built = OrderedDict((key, model) for key, model in self._built.items() if key.creature != creature)
        self._building = {future: key for future, key in self._building.items() if key.creature != creature}
        self.failed = {key for key in self.failed if key.creature != creature}

    def close(self) -> None:
        self.forget()
        self._workers.shutdown(cancel_futures=True)

    def _start_more(self, _freed: object = None) -> None:
        for priority, keys in self._wanted.items():
            # A spare task for each worker keeps it busy while the window draws. Thumbnails get none,
            # so that a new grid never queues behind them.
            room = self.count * (1 if priority is Priority.THUMBNAIL else 2)
            for key in keys:
                if len(self._building) >= room:
                    break
                if key not in self._built and key not in self.failed and key not in self._building.values():
                    self._start(key)
        while self._expected and len(self._building) + sum(not f.done() for _, f in self._early) <= self.count:
            what = self._expected.pop(0)
            self._early.append((what, future := self.submit(build_model_task, *what, True)))
            when_done(future, self._start_more)

    def _start(self, key: ModelKey | ClipKey) -> None:
        try:
            creature = self._creature_of(key.creature, isinstance(key, ModelKey) and key.geometry == "mesh")
        except BeastwrightError as error:
            if not self.failed:
                self.trouble.emit(str(error))
            self.failed.add(key)
            return
        future: Future[Any]
        genome = creature.genome
        if isinstance(key, ClipKey):
            future = self.submit(bake_clip_task, genome, key.clip)
        elif early := [each for each in self._early if (*each[0], True, False) == (genome, *key[1:])]:
            self._early.remove(early[0])
            future = early[0][1]
        else:
            self._expected = [what for what in self._expected if what[0] != genome]
            future = self.submit(build_model_task, genome, *key[1:], creature.bound)
        self._building[future] = key
        when_done(future, self._collect)

    def _collect(self, future: Future[RenderModel | BakedClip]) -> None:
        key = self._building.pop(future, None)
        if key is None:
            return
        error = future.exception()
        if isinstance(error, BrokenExecutor):  # every task under way fails with it, so each is tried again
            self._interrupted[key] += 1
            if self._interrupted[key] >= _MOST_TRIES:
                if not self.failed:
                    self.trouble.emit(WORKER_ENDED)
                self.failed.add(key)
        elif error:
            self.failed.add(key)
            if isinstance(error, BeastwrightError):
                self.trouble.emit(str(error))
            else:
                log_error(error)
        else:
            self._built[key] = future.result()
            del self._interrupted[key]
            self._trim()
        self._start_more()
        self.ready.emit(key)
        if not self._building or (isinstance(key, ModelKey) and not key.draft):
            malloc.release()

    def _trim(self) -> None:
        excess = sum(model.nbytes for model in self._built.values()) - _REMEMBERED_BYTES
        wanted = {key for keys in self._wanted.values() for key in keys}
        for key in [key for key in self._built if key not in wanted]:
            if excess <= 0:
                break
            excess -= self._built.pop(key).nbytes
