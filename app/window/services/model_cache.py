"""Builds the models and baked clips that the views want, and keeps the recent ones."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, overload

from cachetools import LRUCache
from PySide6.QtCore import QObject, Signal

from beastwright.app.system.error_log import WORKER_ENDED, log_error
from beastwright.app.tasks.worker_tasks import bake_clip_task, build_model_task
from beastwright.app.window.services.task_scheduler import Priority, Task, TaskGroup, TaskResult, TaskScheduler
from beastwright.core import malloc
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, CreatureGoneError
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.rig.export_options import Geometry
from beastwright.viewer.scene.clip_playback import BakedClip
from beastwright.viewer.scene.model import RenderModel

_CACHE_BYTES = 48 * 2**20  # This holds the drafts of two pages.


class ModelKey(NamedTuple):
    creature: int
    geometry: Geometry
    draft: bool = True
    rigged: bool = False
    refined: bool = False


class ClipKey(NamedTuple):
    creature: int
    clip: str


_Key = ModelKey | ClipKey


@dataclass(eq=False)
class _Prefetch:
    genome: Genome
    geometry: Geometry
    future: Future[RenderModel] | None = None


class ModelCache(QObject):
    ready = Signal(object)
    """It carries a key whose model has arrived or has failed."""
    error_raised = Signal(str)

    def __init__(self, scheduler: TaskScheduler, creature_of: Callable[[int, bool], Creature]) -> None:
        """`creature_of` takes an id, and whether the bound mesh is wanted."""
        super().__init__(scheduler)
        self._scheduler, self._creature_of = scheduler, creature_of
        self._tasks = TaskGroup(self, scheduler)
        self._tasks.finished.connect(self._collect)
        self.failed: set[_Key] = set()
        self._erased: set[int] = set()
        """A list may have asked for these just before they were emptied from the trash."""
        self._recent = LRUCache[_Key, RenderModel | BakedClip](_CACHE_BYTES, lambda m: min(m.nbytes, _CACHE_BYTES))
        self._in_use: dict[_Key, RenderModel | BakedClip] = {}
        """Wanted models are kept here too, because together they may be larger than the cache."""
        self._wanted: dict[Priority, Sequence[_Key]] = {}
        self._prefetches: list[_Prefetch] = []
        self._genomes: dict[int, Genome] = {}

    @overload
    def get(self, key: ModelKey) -> RenderModel | None: ...
    @overload
    def get(self, key: ClipKey) -> BakedClip | None: ...
    def get(self, key: _Key) -> RenderModel | BakedClip | None:
        return self._in_use.get(key) or self._recent.get(key)

    def want(self, priority: Priority, keys: Sequence[_Key]) -> None:
        """Replaces what was wanted at this priority, so that work nobody waits for is never started."""
        self._wanted[priority] = keys
        self._schedule()

    def prefetch(self, genomes: Sequence[Genome], geometry: Geometry) -> None:
        """Has idle workers build drafts of creatures that are not in the pool yet, and stops those of any others."""
        self._prefetches = [self._prefetch_of(genome, geometry) or _Prefetch(genome, geometry) for genome in genomes]
        self._schedule()

    def note_genomes(self, genomes: Mapping[int, Genome]) -> None:
        """Takes those of the newest generation by id, because reading them back from the pool is slow."""
        self._genomes = dict(genomes)

    def waiting(self, priority: Priority) -> bool:
        return any(map(self._is_missing, self._wanted.get(priority, ())))

    def forget(self) -> None:
        """Call this on a change of pool, whose ids mean other creatures."""
        self._tasks.cancel()
        models = self._recent, self._in_use, self._prefetches
        for collection in (*models, self.failed, self._erased, self._wanted, self._genomes):
            collection.clear()

    def outdate(self, creature: int) -> None:
        """Drops the models of a creature whose genome has changed."""
        self._tasks.cancel(lambda key: isinstance(key, _Key) and key.creature == creature)
        self._genomes.pop(creature, None)
        for models in (self._recent, self._in_use):
            for key in [key for key in models if key.creature == creature]:
                del models[key]
        self.failed = {key for key in self.failed if key.creature != creature}

    def _is_missing(self, key: _Key) -> bool:
        return key not in self._in_use and key not in self.failed and key.creature not in self._erased

    def _prefetch_of(self, genome: Genome, geometry: Geometry) -> _Prefetch | None:
        same = (each for each in self._prefetches if each.genome is genome)  # Comparing genes is slow.
        equal = (each for each in self._prefetches if each.genome == genome)
        return next((each for each in chain(same, equal) if each.geometry == geometry), None)

    def _schedule(self) -> None:
        wanted = [(key, priority) for priority, keys in self._wanted.items() for key in keys]
        self._in_use = {key: model for key, _ in wanted if (model := self.get(key))}
        tasks = [Task(key, priority, partial(self._start, key)) for key, priority in wanted if self._is_missing(key)]
        unbuilt = (each for each in self._prefetches if not (each.future and each.future.done()))
        self._tasks.want(
            tasks + [Task(each, Priority.PREFETCH, partial(self._start_prefetch, each)) for each in unbuilt]
        )

    def _start_prefetch(self, prefetch: _Prefetch) -> Future[RenderModel] | None:
        if prefetch not in self._prefetches:
            return None
        prefetch.future = self._build(prefetch.genome, None, prefetch.geometry)
        return prefetch.future

    def _start(self, key: _Key) -> Future[Any] | None:
        try:
            genome, bound = self._source_of(key)
        except CreatureGoneError:
            self._erased.add(key.creature)
            return None
        except BeastwrightError as error:
            self._fail(key, str(error))
            return None
        if isinstance(key, ClipKey):
            return self._scheduler.submit_interruptible(bake_clip_task, genome, key.clip)
        if key == ModelKey(key.creature, key.geometry) and (prefetch := self._prefetch_of(genome, key.geometry)):
            self._prefetches = [each for each in self._prefetches if each is not prefetch]
            if prefetch.future:
                return prefetch.future
        return self._build(genome, bound, key.geometry, key.draft, key.rigged, key.refined)

    def _build(
        self,
        genome: Genome,
        bound: PackedBinding | None,
        geometry: Geometry,
        draft: bool = True,
        rigged: bool = False,
        refined: bool = False,
    ) -> Future[RenderModel]:
        """The designer builds drafts of its own, so these need not be editable."""
        submit = self._scheduler.submit if bound else self._scheduler.submit_interruptible
        return submit(build_model_task, genome, geometry, draft, rigged, bound, refined, not draft)

    def _source_of(self, key: _Key) -> tuple[Genome, PackedBinding | None]:
        with_mesh = isinstance(key, ModelKey) and key.geometry == "mesh"
        if not with_mesh and key.creature in self._genomes:
            return self._genomes[key.creature], None
        creature = self._creature_of(key.creature, with_mesh)
        return creature.genome, creature.bound

    def _fail(self, key: _Key, message: str) -> None:
        """Only the first failure is reported, because its cause usually stops every other model too."""
        first = not self.failed
        self.failed.add(key)
        if first:
            self.error_raised.emit(message)

    def _collect(self, result: TaskResult) -> None:
        key, error = result.key, result.error
        if isinstance(key, _Prefetch):
            return
        if error is None:
            refined = isinstance(key, ModelKey) and key.refined  # Those of one page would fill the cache.
            (self._in_use if refined else self._recent)[key] = result.value
        elif isinstance(error, BrokenExecutor):
            self._fail(key, WORKER_ENDED)
        else:
            self.failed.add(key)
            if isinstance(error, BeastwrightError):
                self.error_raised.emit(str(error))
            else:
                log_error(error)
        self._schedule()
        self.ready.emit(key)
        if not self._tasks.running or (isinstance(key, ModelKey) and not key.draft):
            malloc.release()
