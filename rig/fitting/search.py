"""The coarse-to-fine search. Many creatures are posed briefly, and the best get other parts, and then genes."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.schema import GENES
from beastwright.core.vectors import Floats
from beastwright.rig.animation.poses import from_pose, to_pose
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.fitting.candidate import FitCandidate
from beastwright.rig.fitting.match import Match
from beastwright.rig.fitting.part_edits import Edit, edited, other_limbs, other_ornaments
from beastwright.rig.fitting.pose_values import values_of
from beastwright.rig.fitting.posing import other_heads, posed
from beastwright.rig.fitting.shaping import shaped
from beastwright.rig.fitting.silhouettes import overlap, reduced
from beastwright.rig.fitting.skin_fitting import Fitted, Skin, refined, reposed
from beastwright.rig.fitting.starts import STARTS, candidate_of, starts_of
from beastwright.rig.fitting.target import Target

T = TypeVar("T")
_Work = Generator[None, None, T]
_Poser = Callable[[Iterable[FitCandidate]], _Work[list[FitCandidate]]]
Mapper = Callable[..., Iterator[Any]]
"""A mapper is the built-in `map` or an executor's."""

_RELIMBED, _DECORATED, _SHAPED, _REFINED = (4, 0.45), (2, 0.35), (4, 0.25), (2, 0.2)
"""At most so many candidates enter each stage, and only those whose cost is so near to the best."""
_OVERLAP_WEIGHT = 0.3
_SMALL_CHAINS = (ChainType.FINGER, ChainType.JAW, ChainType.EAR)
_COST = attrgetter("cost")


def fit(target: Target, mapper: Mapper = map, archetype: str | None = None) -> Iterator[Match]:
    """Yields `STEPS` times. The result is the same however the work is shared, and however long it takes.

    A named archetype keeps its limbs and heads.
    """
    return filter(None, fit_in_small_steps(target, mapper, archetype))


def fit_in_small_steps(target: Target, mapper: Mapper, archetype: str | None) -> Iterator[Match | None]:
    """Also yield None after each task, which is a chance to cancel."""

    def each(task: Callable[[Target, FitCandidate], T], candidates: Iterable[FitCandidate]) -> _Work[list[T]]:
        results = []
        for result in mapper(partial(task, target), candidates):
            results.append(result)
            yield None
        return results

    first = map(candidate_of, starts_of(archetype.lower()) if archetype else STARTS)
    ranked = sorted((yield from each(posed, first)), key=_COST)
    yield from mapper(partial(_draft_match, target), ranked[:1])
    ranked = yield from _with_other_limbs(target, ranked, partial(each, posed), keep_limbs=bool(archetype))
    ranked = yield from _with_other_ornaments(ranked, partial(each, posed))
    yield from mapper(partial(_draft_match, target), ranked[:1])
    ranked = sorted((yield from each(shaped, _best(ranked, *_SHAPED))), key=_COST)
    yield from mapper(partial(_draft_match, target), ranked[:1])
    # Silhouettes say little about legs, so they only choose among candidates that agree on those.
    ranked = [other for other in ranked if other.genes["leg.count"] == ranked[0].genes["leg.count"]]
    best = min((yield from each(refined, _best(ranked, *_REFINED))), key=_final_cost).candidate
    yield from mapper(partial(_draft_match, target), [best])
    yield from mapper(partial(_finished_match, target), [best])


def _best(ranked: Sequence[FitCandidate], most: int, margin: float) -> list[FitCandidate]:
    return [candidate for candidate in ranked[:most] if candidate.cost <= ranked[0].cost + margin]


def _with_other_limbs(
    target: Target, ranked: Sequence[FitCandidate], pose: _Poser, keep_limbs: bool
) -> _Work[list[FitCandidate]]:
    """Replace each of the best candidates by the best of its variations."""
    families = []
    for parent in _best(ranked, *_RELIMBED):
        changed = (edited(parent, [edit]) for edit in ([] if keep_limbs else other_limbs(parent)))
        families.append([parent, *other_heads(target, parent), *filter(None, changed)])
    results = iter((yield from pose([member for family in families for member in family])))
    return sorted((min(family[0], *islice(results, len(family)), key=_COST) for family in families), key=_COST)


def _with_other_ornaments(ranked: Sequence[FitCandidate], pose: _Poser) -> _Work[list[FitCandidate]]:
    """Try each change alone on the best candidates, and then together all those that helped."""
    parents = _best(ranked, *_DECORATED)
    trials = [[(edit, child) for edit in other_ornaments(each) if (child := edited(each, [edit]))] for each in parents]
    families = [[parent, *(child for _, child in own)] for parent, own in zip(parents, trials, strict=True)]
    results = iter((yield from pose([member for family in families for member in family])))
    singles, together = [], []
    for parent, own in zip(parents, trials, strict=True):
        unchanged, *changed = islice(results, 1 + len(own))
        helpful: list[Edit] = []
        for child, (edit, _) in sorted(zip(changed, own, strict=True), key=lambda pair: pair[0].cost):
            if child.cost < unchanged.cost and not any(edit.clashes(other) for other in helpful):
                helpful.append(edit)
        singles.append(min(parent, unchanged, *changed, key=_COST))
        together.append(edited(unchanged, helpful) or unchanged)
    best = [min(pair, key=_COST) for pair in zip(singles, (yield from pose(together)), strict=True)]
    return sorted([*best, *ranked[len(parents) :]], key=_COST)


def _final_cost(fitted: Fitted) -> float:
    return fitted.candidate.cost + _OVERLAP_WEIGHT * math.log(1.05 - fitted.overlap)


def _draft_match(target: Target, candidate: FitCandidate) -> Match:
    return _match(Skin(target, candidate, draft=True), candidate)


def _finished_match(target: Target, candidate: FitCandidate) -> Match:
    skin = Skin(target, candidate, draft=False)
    return _match(skin, reposed(skin, 2).candidate)


def _match(skin: Skin, candidate: FitCandidate) -> Match:
    """The overlap is measured in the pose as it is stored, which has its feet round those of the bind pose."""
    built, silhouettes = skin.built, skin.target.silhouettes
    rig, scale, (low, high) = built.rig, candidate.spine / built.spine, GENES["size"].limits
    angles = built.kinematics.from_named(candidate.angles)
    on_mesh = built.kinematics.world_pose(angles, candidate.origin / scale)
    shift = _footing(rig, rig.skeleton.positions) - _footing(rig, on_mesh.positions)
    pose = to_pose(rig, values_of(rig, built.kinematics.world_pose(angles, candidate.origin / scale + shift)))
    world_pose = rig.world_pose(from_pose(rig, pose))
    world_pose = world_pose._replace(positions=world_pose.positions - shift)
    masks = reduced(skin.drawn(scale * skin.skinned.posed(world_pose).positions))
    firsts = [
        j
        for name, joints in rig.skeleton.chains.items()
        if rig.members[name].role not in _SMALL_CHAINS
        for j in joints[:-1]
    ]
    bones = silhouettes.projected(scale * world_pose.positions[np.add.outer(firsts, (0, 1))])
    size = round(min(max(scale * skin.target.surface.unit, low), high), 4)
    genome = Genome.from_genes(candidate.genes | {"size": size})
    return Match(genome, pose, candidate.archetype, overlap(silhouettes.masks, masks), silhouettes.masks, masks, bones)


def _footing(rig: ControlRig, joints: Floats) -> Floats:
    """Return the point of the floor that is midway between the feet, or under the spine if there are none."""
    chains = rig.skeleton.chains
    feet = [own[-1] for name, own in chains.items() if rig.members[name].role is ChainType.LEG]
    points = joints[feet or list(chains["spine"])]
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2 * (1, 0, 1))
