"""Draws candidates, and chooses those that an image-text model finds most like a brief and its pictures."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator as Random

from beastwright.app.tasks.process_pool import poll_map
from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.core.creature import Creature
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.references.pictures import reference_picture
from beastwright.core.vectors import Floats, unit

EXTRA_CANDIDATES = 25
"""This many more are rolled or bred than are shown."""
VARIATIONS = 25
"""A roll also tries this many variations of its best."""
_BEST_VARIED, _MUTATION = 5, 20
_BATCH, _SIDE = 4, 224


class Scored(NamedTuple):
    creature: Creature
    similarities: Floats
    """It has one for the words and one for the pictures, where those are given."""


@dataclass(frozen=True)
class Ranking:
    folder: Path
    """The model is in this folder."""
    words: str
    references: Sequence[str]
    workers: Executor | None
    ahead: int

    def scored(self, candidates: Iterable[Creature]) -> Generator[Scored | None, None, None]:
        """It also yields None at intervals while it waits."""
        targets = yield from self._targets()
        yield from self._against(targets, list(candidates))

    def scored_and_varied(
        self, candidates: Iterable[Creature], rng: Random, ranges: Ranges, taken: Iterable[str]
    ) -> Generator[Scored | None, None, None]:
        """Score the candidates, and then variations of the best. Few of a roll are near any one thing."""
        from beastwright.core.genetics.breeding.population import breed

        targets, so_far = (yield from self._targets()), list[Scored]()
        for result in self._against(targets, list(candidates)):
            so_far += [result] if result else []
            yield result
        names, brief = [*taken, *(each.creature.name for each in so_far)], Brief.parse(self.words)
        parents = best(so_far, _BEST_VARIED)
        children = breed(parents, rng, VARIATIONS, mutation=_MUTATION, ranges=ranges, taken=names, brief=brief)
        yield from self._against(targets, [Creature(child.name, child.genome) for child in children])

    def _targets(self) -> Generator[None, None, Floats]:
        task = self.folder, self.words, self.references
        for result in poll_map(_embed_targets, [task], self.workers, 1):
            if result is None:
                yield None
            else:
                targets = result
        return targets

    def _against(self, targets: Floats, candidates: Sequence[Creature]) -> Iterator[Scored | None]:
        batches = (candidates[start : start + _BATCH] for start in range(0, len(candidates), _BATCH))
        tasks, waiting = ((self.folder, [each.genome for each in batch]) for batch in batches), iter(candidates)
        for vectors in poll_map(_embed_creatures, tasks, self.workers, self.ahead):
            if vectors is None:
                yield None
            else:
                yield from map(Scored, islice(waiting, len(vectors)), vectors @ targets.T)


def best(scored: Sequence[Scored], count: int) -> list[Creature]:
    """Return the best, in order. Words and pictures count alike, though their similarities differ in scale."""
    similarities = np.array([each.similarities for each in scored])
    totals = (similarities / (similarities.std(axis=0) + 1e-9)).sum(axis=1)
    return [scored[index].creature for index in np.argsort(-totals, kind="stable")[:count].tolist()]


def _embed_targets(folder: Path, words: str, references: Sequence[str]) -> Floats:
    from beastwright.core.references.siglip import Siglip

    model, plain = Siglip(folder), " ".join(word for word in words.split() if not word.startswith("#"))
    targets = [model.embed_text(f"a creature: {plain}")] if plain else []
    if references:
        targets.append(unit(model.embed_pictures(list(map(reference_picture, references))).mean(axis=0)))
    return np.array(targets)


def _embed_creatures(folder: Path, genomes: Sequence[Genome]) -> Floats:
    from PIL import Image

    from beastwright.core.references.siglip import Siglip
    from beastwright.viewer.render.headless_context import headless_renderer
    from beastwright.viewer.render.options import RenderOptions
    from beastwright.viewer.scene.camera import Camera

    pictures = []
    with headless_renderer() as renderer:
        for genome in genomes:
            model = build_model_task(genome, "skin", draft=True)
            camera = Camera().framing(model.rest.outline, 1, fill=0.94)
            pictures.append(Image.fromarray(renderer.picture(_SIDE, _SIDE, model, camera, RenderOptions())))
    return Siglip(folder).embed_pictures(pictures)
