"""Fits all of a candidate's genes, and its pose, with its real skin."""

from typing import NamedTuple

import numpy as np

from beastwright.core.genetics.genome import Genome
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.fitting.candidate import BuiltCandidate, FitCandidate
from beastwright.rig.fitting.correspondences import joined, nearest_pulls
from beastwright.rig.fitting.gauss_newton import Prior, step
from beastwright.rig.fitting.gene_slopes import gene_slopes, open_genes
from beastwright.rig.fitting.point_model import PointModel, State
from beastwright.rig.fitting.posing import SYMMETRY
from beastwright.rig.fitting.proxy_body import Changes
from beastwright.rig.fitting.shaping import with_amounts
from beastwright.rig.fitting.silhouettes import Masks, overlap, reduced
from beastwright.rig.fitting.surface import farthest_first, features_of
from beastwright.rig.fitting.target import Target
from beastwright.rig.skinned_mesh import build_skinned_mesh

_POINTS, _SAMPLES = 600, 800
_HIDDEN = 0.5  # A vertex that is this deep in an ellipsoid belongs to the mouth, an eyeball or the root of a horn.
_REACHES = (0.35, 0.25, 0.18, 0.12)
"""The body is built again after each cycle, in which the genes may move this far."""
_ROUNDS, _KNEE, _FIRMNESS = 4, 0.008, 5e-7
_SURFACE_WEIGHT = 0.3  # This is against the silhouettes.


class Fitted(NamedTuple):
    candidate: FitCandidate
    overlap: float


class Skin:
    """A built candidate with its skin. A draft is drawn with the faces of its cage, which are fewer."""

    def __init__(self, target: Target, candidate: FitCandidate, draft: bool) -> None:
        self.target, self.built = target, BuiltCandidate(candidate)
        cage = build_skinned_mesh(Genome.from_genes(candidate.genes), draft=draft, level=0)
        self.skinned, self._corners = cage.subdivided(1, draft), len(cage.mesh.positions)
        self._faces = cage.mesh.faces if draft else self.skinned.mesh.faces

    def drawn(self, positions: Floats) -> Masks:
        return self.target.silhouettes.drawn(positions, self._faces)

    def posed(self, state: State) -> tuple[Floats, Floats]:
        mesh = self.skinned.posed(self.built.kinematics.world_pose(state.angles, state.origin / state.scale))
        return mesh.positions * state.scale, mesh.normals

    def improved(self, state: State, changes: Changes, shape: Prior, rounds: int) -> tuple[State, float]:
        """Return a better state, and the overlap of the one that was given."""
        target, silhouettes = self.target, self.target.silhouettes
        positions, normals = self.posed(state)
        masks = self.drawn(positions)
        rims = silhouettes.rims(positions, normals, masks)
        groups = [self._even(state.scale), *rims, np.r_[positions.argmin(axis=0), positions.argmax(axis=0)]]
        places = np.split(np.arange(sum(map(len, groups))), np.cumsum([len(group) for group in groups[:-1]]))
        model, prior = self._model(np.concatenate(groups), changes), self.built.prior(SYMMETRY[target.symmetric], shape)
        for _ in range(rounds):
            now = model.posed(state)
            near = nearest_pulls(now, target.surface, len(groups[0]), _SAMPLES, _KNEE)
            outlines = silhouettes.pulls(now.points[: len(now.normals)], now.normals, places[1:-1])
            pulls = joined(near._replace(weights=_SURFACE_WEIGHT * near.weights), outlines)
            state = step(model, state, now, pulls, prior, _FIRMNESS)
        return state, overlap(silhouettes.masks, reduced(masks))

    def _even(self, scale: float) -> Ints:
        mesh = self.skinned.mesh
        shown = np.flatnonzero(self.built.proxy.levels(mesh.positions[: self._corners]).min(axis=1) > _HIDDEN)
        return shown[farthest_first(features_of(scale * mesh.positions[shown], mesh.normals[shown]), _POINTS)]

    def _model(self, vertices: Ints, changes: Changes) -> PointModel:
        """Each vertex follows the ellipsoid of its own chain that it is nearest to."""
        proxy, mesh, weights = self.built.proxy, self.skinned.mesh, self.skinned.weights.taking(vertices)
        chains = np.searchsorted(
            [joints.start for joints in proxy.skeleton.chains.values()], np.arange(len(changes.joints)), "right"
        )
        points, foreign = mesh.positions[vertices], chains[weights.joints[:, :1]] != chains[proxy.bones]
        anchors = proxy.anchors(points, (proxy.levels(points) * (1 + foreign)).argmin(axis=1))
        table, moves = weights.table(len(chains)).toarray(), anchors.carrying(changes.ellipsoids)
        joints = proxy.skeleton.positions
        return PointModel(self.built.kinematics, points, mesh.normals[vertices], table, joints, moves, changes.joints)


def refined(target: Target, candidate: FitCandidate) -> Fitted:
    """Return the best of the bodies that are built on the way."""
    skin, tried = Skin(target, candidate, draft=True), list[Fitted]()
    slopes = gene_slopes(candidate.genes, skin.built.proxy, open_genes(candidate, fine=True))
    for reach in _REACHES:
        built = skin.built
        changes, prior = slopes.changes(built.proxy, built.kinematics), slopes.prior(built.candidate, reach)
        state, before = skin.improved(built.state(np.zeros(len(slopes.keys))), changes, prior, _ROUNDS)
        tried.append(Fitted(built.candidate, before))
        skin = Skin(target, with_amounts(built, slopes, state), draft=True)
    return max([*tried, reposed(skin, 1)], key=lambda each: each.overlap)


def reposed(skin: Skin, cycles: int) -> Fitted:
    """Fit the pose alone."""
    none = np.zeros(0)
    state, prior = skin.built.state(none), Prior(none, np.zeros((0, 0)), np.zeros((2, 0)))
    tried = []
    for rounds in [_ROUNDS] * cycles + [0]:
        better, before = skin.improved(state, skin.built.proxy.unchanging(), prior, rounds)
        tried.append(Fitted(skin.built.placed(state), before))
        state = better
    return max(tried, key=lambda each: each.overlap)
