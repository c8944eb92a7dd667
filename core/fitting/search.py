"""The coarse-to-fine search. Many archetypes are improved briefly, and then the best few at length."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.errors import GeneError
from beastwright.core.fitting.candidate import FitCandidate, Genes, cost_of, shape_jacobian, shape_of
from beastwright.core.fitting.orientation import likely_axes
from beastwright.core.fitting.silhouettes import MAIN_VIEWS, Masks, Reference, ellipsoid_masks, overlap
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.genetics.schema import GENES, gene_of
from beastwright.core.mesh_asset.import_options import UNITS, Axes, ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.mesh import sample_surface
from beastwright.core.vectors import Floats, Ints, length

Mapper = Callable[..., Iterator[Any]]
"""A mapper is the built-in `map` or an executor's."""

ARCHETYPES = (
    *("antelope", "ape", "bat", "bear", "beetle", "bird", "boar", "bull", "cat", "crocodile", "deer", "dragon"),
    *("elephant", "fish", "frog", "giraffe", "horse", "humanoid", "mouse", "ogre", "owl", "panther", "rabbit"),
    *("raptor", "rhino", "sauropod", "scorpion", "serpent", "shark", "spider", "toad", "turtle", "wasp", "wolf"),
    "wyvern",
)
"""These are tried unless one is named. The others are shaped like one of these, or have spare heads or limbs, which
hide in an animal's silhouette."""

_MAIN_GENES = re.compile(
    r"torso\.(posture|girth|\w+\.(width|breadth))|neck\.(length|pitch|breadth)|head\.(size|pitch|muzzle\.length)"
    r"|tail\.(length|pitch|curl|width|breadth)|wing\.\d\.(length|lift|chord)|(body|bladder)\.\d\.(length|width|breadth)"
    r"|body\.\d\.pitch|(body\.\d\.)?((leg|arm|tentacle)\.\d\.(length|width)|leg\.\d\.sprawl)"
)
_UNSEEN = re.compile(
    r"^(coat|motion|size)|eye\.|jaw\.|finger|asymmetry|shade|claws|nose|beak|hood|beads|pincer|squat|colour|around|twist"
)
_OPTIONAL = ("tail", "tail.tip", "head.horn", "head.ear", "head.tusk", "head.antenna", "head.plume", "shell", "crest")
_ROUNDS = ((14, 1), (8, 1), (4, 2), (2, 1))  # Each stage keeps some candidates for some rounds on the main genes.
_FINE_ROUNDS, _BATCHES = 4, 4
_FINE_SLACK = 0.35
_RARITY = 0.15  # This penalises each pair of legs more or fewer than two, as limbs can hide in a silhouette.
_MOST_EACH_WAY = 7
_START_POSES: tuple[Genes, ...] = (
    {"tail.pitch": 0.0, "tail.curl": 0.0, "wing.0.lift": 0.1},
    {"tail.pitch": 1.0, "tail.curl": 0.8},
)
_USUAL_SIZES = 0.1, 30.0  # These are in metres.
_DRAWN = 12_000  # The reference is decimated to this many triangles.
STEPS = 2 + sum(rounds for _, rounds in _ROUNDS) + _FINE_ROUNDS


class Target(NamedTuple):
    """A target is a mesh that is centred and scaled to a longest side of 1."""

    positions: Floats
    faces: Ints
    metres: float


class _Start(NamedTuple):
    archetype: str
    genes: Genes
    shape: Floats


class Match(NamedTuple):
    """A match is the best result so far."""

    genome: Genome
    archetype: str
    axes: Axes
    overlap: float
    reference: Masks
    body: Masks
    steps: int = STEPS


def target_of(asset: MeshAsset, options: ImportOptions) -> Target:
    """If no unit is given, the first one that gives a plausible size for an animal is used."""
    welded = asset.welded()
    used, faces = np.unique(welded.faces, return_inverse=True)
    positions = (asset.positions[welded.firsts[used]] - asset.bounds.mean(axis=0)) / asset.size
    sizes = [asset.size * metres for name, metres in UNITS.items() if options.unit in (None, name)]
    usual = [size for size in sizes if options.unit or _USUAL_SIZES[0] <= size <= _USUAL_SIZES[1]]
    return Target(*decimate(positions, faces.reshape(-1, 3), _DRAWN), next(iter(usual), GENES["size"].default))


def fit(target: Target, options: ImportOptions, mapper: Mapper = map, archetype: str | None = None) -> Iterator[Match]:
    """Yields `STEPS` times. The result is the same however the work is shared, and however long it takes."""
    penalties = likely_axes(target.positions, target.faces, options)
    starts = list(chain(*mapper(_starts, [archetype.lower()] if archetype else ARCHETYPES)))
    found = chain(*mapper(partial(_first_candidates, target, starts), penalties, penalties.values()))
    candidates = [candidate for _, candidate in sorted(found, key=itemgetter(0))]
    yield _match(candidates[0], target)
    for count, rounds in _ROUNDS:
        candidates = candidates[:count]
        for _ in range(rounds):
            candidates = sorted(mapper(_coarse_round, candidates), key=_rank)
            yield _match(candidates[0], target)
    candidate = _with_the_right_parts(replace(candidates[0], slack=_FINE_SLACK))
    yield _match(candidate, target)
    for _ in range(_FINE_ROUNDS):
        keys = _open_genes(candidate.genes)
        batches = [batch.tolist() for batch in np.array_split(keys, _BATCHES)]
        jacobians = mapper(partial(shape_jacobian, candidate.genes, candidate.shape), batches)
        changes = np.concatenate(list(jacobians), axis=-1)
        candidate = candidate.improved(keys, changes)
        yield _match(candidate, target)


def _rank(candidate: FitCandidate) -> float:
    return candidate.cost * candidate.penalty


def _match(candidate: FitCandidate, target: Target) -> Match:
    low, high = GENES["size"].limits
    rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in candidate.genes.items()}
    genome = Genome.from_genes(rounded | {"size": round(min(max(candidate.scale * target.metres, low), high), 4)})
    masks = candidate.reference.masks, ellipsoid_masks(candidate.ellipsoids)
    return Match(genome, candidate.archetype, candidate.axes, overlap(*masks), *masks)


def _starts(name: str) -> list[_Start]:
    """Return an archetype in each pose that modellers commonly use. Fur is removed, as it would count as body."""
    genes = _with_count(load_archetype(name).genome.genes(), "mane", 0) | {"coat.shag": 0}
    held = [genes, *(genes | way for way in _START_POSES if way.keys() & genes.keys())]
    return [_Start(name, kept, shape_of(kept)) for kept in ({key: each[key] for key in genes} for each in held)]


def _first_candidates(
    target: Target, starts: Sequence[_Start], axes: Axes, penalty: float
) -> list[tuple[float, FitCandidate]]:
    """Return the best archetypes, each with its cost after it is stretched to the reference's bounding box."""
    positions = target.positions @ axes.matrix.T
    positions[:, 0] -= sample_surface(positions, target.faces, 3000)[:, 0].mean()
    reference, floor = Reference(positions, target.faces), positions[:, 1].min()
    best: dict[str, tuple[float, FitCandidate]] = {}
    for name, genes, shape in starts:
        reach = length(shape[:, 1:].swapaxes(1, 2))
        high, low = (shape[:, 0] + reach).max(axis=0), (shape[:, 0] - reach).min(axis=0)
        sides, wanted = np.array([2 * high[0], high[1], high[2] - low[2]]), np.ptp(positions, axis=0) + 1e-3
        scale, stretch, middle = float(length(wanted) / length(sides)), wanted / sides, (high[2] + low[2]) / 2
        stretched = shape * stretch
        stretched[:, 0] += (0, floor, -stretch[2] * middle)
        unlike = cost_of(reference.gaps(stretched, MAIN_VIEWS)) * (1 + 2 * float(np.log(stretch).var())) * penalty
        if name not in best or unlike < best[name][0]:
            rarity = 1 + _RARITY * abs(int(genes["leg.count"]) - 2)
            offset = np.array([0, floor, -scale * middle])
            candidate = FitCandidate(name, axes, reference, genes, genes, shape, scale, offset, penalty * rarity)
            best[name] = (unlike, candidate)
    return sorted(best.values(), key=itemgetter(0))[:_MOST_EACH_WAY]


def _open_genes(genes: Genes) -> list[str]:
    """Return the genes to optimise. Among segments, only those of legs and wings are worth the time."""
    return [
        key
        for key in genes
        if not (gene_of(key).whole or _UNSEEN.search(key))
        and ("segment" not in key or re.fullmatch(r"(leg\.[01]|wing\.0)\.segment\.\d\.(trailing\.)?length", key))
    ]


def _coarse_round(candidate: FitCandidate) -> FitCandidate:
    keys = [key for key in candidate.genes if _MAIN_GENES.fullmatch(key)]
    return candidate.improved(keys, shape_jacobian(candidate.genes, candidate.shape, keys))


def _with_count(genes: Genes, part: str, count: int) -> Genes:
    if f"{part}.count" not in genes:
        return genes
    others = {key: value for key, value in genes.items() if not key.startswith(f"{part}.")}
    return Genome.from_genes(others | {f"{part}.count": count}).genes()


def _with_the_right_parts(candidate: FitCandidate) -> FitCandidate:
    """An ornament stays, or is added, only if the silhouettes show it."""
    for part in _OPTIONAL:
        had = bool(candidate.genes.get(f"{part}.count"))
        if had or part in ("tail", "head.horn", "head.ear"):
            try:
                genes = _with_count(candidate.genes, part, int(not had))
                unchanged = {k: v for k, v in candidate.initial.items() if not k.startswith(part)}
                other = replace(candidate, initial=genes | unchanged)
                other = other.with_genes(genes)
            except GeneError:  # The part would exceed the joint limit.
                continue
            if other.cost < candidate.cost * (1.01 if had and part not in ("tail", "head.ear") else 0.96):
                candidate = other
    return candidate
