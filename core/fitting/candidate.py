"""One archetype while it is being fitted to a reference, and the Gauss-Newton step that improves it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beastwright.core.anatomy.build import build_body
from beastwright.core.fitting.ellipsoid_proxy import ellipsoids_of
from beastwright.core.fitting.silhouettes import Gaps, Reference, gap_jacobian
from beastwright.core.genes.gene import Value
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.schema import gene_of
from beastwright.core.mesh_asset.import_options import Axes
from beastwright.core.vectors import Floats

Genes = dict[str, Value]
_DELTA = 0.03  # Finite differences use this fraction of a gene's default range.
_KNEE = 0.012  # Gaps above this fraction of the size cost linearly instead of quadratically.
_PRIOR_WEIGHT = 6e-6  # This is the cost of moving a gene from the archetype by its whole range.
_STEPS = 5


def _levels(genes: Genes, keys: Sequence[str]) -> Floats:
    return np.array([gene_of(key).normalise(float(genes[key])) for key in keys])


def _moved(genes: Genes, keys: Sequence[str], steps: Iterable[float]) -> Genes:
    changed = dict(genes)
    for key, step in zip(keys, steps, strict=True):
        gene = gene_of(key)
        changed[key] = min(
            max(gene.denormalise(gene.normalise(float(genes[key])) + step), gene.limits[0]), gene.limits[1]
        )
    return changed


def shape_of(genes: Genes) -> Floats:
    """Return the ellipsoids of the body at a size of 1."""
    return ellipsoids_of(build_body(Genome.from_genes(genes | {"size": 1})))


def shape_jacobian(genes: Genes, shape: Floats, keys: Sequence[str]) -> Floats:
    """Estimate the ellipsoids' Jacobian (n, 4, 3, keys) by finite differences. Discontinuous changes are ignored."""
    changes = np.zeros((*shape.shape, len(keys)), np.float32)
    for column, key in enumerate(keys):
        for nudge in (_DELTA, -_DELTA):
            nudged = _moved(genes, [key], [nudge])
            step = (_levels(nudged, [key]) - _levels(genes, [key])).item()
            if abs(step) < _DELTA / 2:  # The gene is at its limit.
                continue
            if (other := shape_of(nudged)).shape == shape.shape and np.abs(other - shape).max() < 3 * _DELTA:
                changes[..., column] = (other - shape) / step
                break
    return changes


@dataclass(frozen=True, eq=False)
class FitCandidate:
    archetype: str
    axes: Axes
    reference: Reference
    initial: Genes
    genes: Genes
    shape: Floats
    scale: float
    offset: Floats
    """The offset (3,) is in the reference's space. Only its z is optimised."""
    penalty: float
    """This multiplies the cost, and is higher for an unlikely animal or orientation."""
    slack: float = 1.0
    """Below 1, small gaps cost more and the genes may move further from the archetype."""

    @property
    def ellipsoids(self) -> Floats:
        return _placed(self.shape, self.scale, self.offset)

    @property
    def _prior_weight(self) -> float:
        return _PRIOR_WEIGHT * math.pow(self.slack, 1.5)

    @cached_property
    def cost(self) -> float:
        """Return the cost of the gaps to the reference, plus a penalty for the distance from the archetype."""
        moved = [key for key, value in self.genes.items() if value != self.initial.get(key, value)]
        deviation = _levels(self.genes, moved) - _levels(self.initial, moved)
        prior = self._prior_weight * float(deviation @ deviation)
        return cost_of(self.reference.gaps(self.ellipsoids), self.slack) + prior

    def with_genes(self, genes: Genes) -> "FitCandidate":
        return replace(self, genes=genes, shape=shape_of(genes))

    def improved(self, keys: Sequence[str], changes: Floats) -> "FitCandidate":
        """Take Gauss-Newton steps on a linear model of the ellipsoids, because building a body is slow."""
        ahead = np.zeros_like(self.shape)
        ahead[:, 0, 2] = 1
        changes = np.concatenate([changes * self.scale, np.stack([self.shape * self.scale, ahead], axis=-1)], axis=-1)
        genes = [gene_of(key) for key in keys]
        now, initial = _levels(self.genes, keys), _levels(self.initial, keys)
        limits = np.array([[gene.normalise(limit) for limit in gene.limits] for gene in genes] + [[-9, 9]] * 2).T
        low, high = np.clip(limits - [*now, 0, 0], -0.35, 0.35)
        deviation = np.r_[now - initial, 0, 0]
        prior_weight = np.r_[np.full(len(keys), self._prior_weight), 0, 0]
        step = np.zeros(len(deviation))
        damping, knee = 0.08 * self.cost, _KNEE * self.slack
        for _ in range(_STEPS):
            ellipsoids = self.ellipsoids + changes @ step
            gaps = self.reference.gaps(ellipsoids)
            slopes, weights = gap_jacobian(gaps, ellipsoids, changes), gaps.weights / np.hypot(1, gaps.sizes / knee)
            curvature = (slopes.T * weights) @ slopes + np.diag(prior_weight + damping)
            descent = -slopes.T @ (weights * gaps.sizes) - prior_weight * (deviation + step) - damping * step
            free = ~(((step <= low) & (descent < 0)) | ((step >= high) & (descent > 0)))
            step[free] += np.linalg.solve(curvature[np.ix_(free, free)], descent[free])
            step = step.clip(low, high)
        best = min(self, self._stepped(keys, step), self._stepped(keys, step / 2), key=lambda candidate: candidate.cost)
        if best.cost > 0.97 * self.cost:  # The linear model is wrong for some part, so each is tried alone.
            parts = np.array([key.partition(".")[0] for key in keys] + ["", ""])
            for part in np.unique(parts):
                alone = best._stepped(keys, 0.6 * step * (parts == part))
                best = min(best, alone, key=lambda candidate: candidate.cost)
        return best

    def _stepped(self, keys: Sequence[str], step: Floats) -> "FitCandidate":
        *steps, growth, forward = step.tolist()
        candidate = replace(self, scale=self.scale * (1 + growth), offset=self.offset + np.array([0, 0, forward]))
        return candidate.with_genes(_moved(self.genes, keys, steps))


def _placed(shape: Floats, scale: float, offset: Floats) -> Floats:
    ellipsoids = shape * scale
    ellipsoids[:, 0] += offset
    return ellipsoids


def cost_of(gaps: Gaps, slack: float = 1.0) -> float:
    knee = _KNEE * slack
    return float(gaps.weights @ (np.hypot(1, gaps.sizes / knee) - 1)) * 2 * knee**2
