"""The result of a wrap as plain arrays, and the skin that they make of a creature's cage."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import POSITION, Surface
from beastwright.core.skin.cage.cage import Cage, Level
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh, triangulated
from beastwright.core.skin.subdivision import subdivide
from beastwright.core.triangles import safe_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints, smoothstep
from beastwright.rig.face_skin import FaceSkin
from beastwright.rig.retopology.cage_parts import CageParts, parts_of
from beastwright.rig.retopology.lids import corrected, lid_corrections, outer_loops
from beastwright.rig.retopology.projection import projected, unposed
from beastwright.rig.retopology.quad_graph import QuadGraph, best_similarity, turned
from beastwright.rig.retopology.sculpt import Sculpt
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh

_EXTRA_DENSITY = 0.8
_MATT = 0.2  # A sculpt with colours and no material has this gloss.


class WrappedShape(NamedTuple):
    """Its vertices are those that are kept of the cage, and then those of extra shells. It is in the bind pose."""

    kept: Ints
    roots: Ints
    """Each vertex of an extra shell has the nearest of the cage's."""
    extra_quads: Ints
    extra_places: Floats
    extra_islands: Ints
    positions: Floats
    joints: Ints
    amounts: Floats
    hidden: Ints
    """The sculpt's pose hides these vertices, so they are not moved onto it."""
    skin_matrices: Floats
    """They take it to the sculpt's pose."""
    finer: Floats
    """These are the positions of the first subdivision. There are none until it has been projected."""
    colours: Floats
    """These are its linear colours. There are none if the sculpt has none."""
    buried: Ints
    """These of its vertices are out of sight in the sculpt's pose or lie on its eyes, so nothing is baked to them."""


@dataclass(frozen=True, eq=False)
class WrappedCage(Cage):
    """Its subdivisions lie on the sculpt. Its body has no hide, whose relief would be added to the sculpt's."""

    shape: WrappedShape
    painted: Mesh
    """This has the creature's own colours for each of its vertices."""
    parts: CageParts
    sculpt: Sculpt | None
    """Only the levels after the first need it."""

    @cached_property
    def mesh(self) -> Mesh:
        return self._level(self.painted, self.shape.positions, self.shape.colours[: len(self.shape.positions)])

    @cached_property
    def own_colour(self) -> Floats:
        """Return how far each vertex keeps the creature's colour, as eyes, the rims of lids and mouths do."""
        return 1.0 * (self.parts.mouth | self.parts.eyeballs | self.parts.rims)

    @cached_property
    def free(self) -> Floats:
        """Return how far each vertex is moved onto the sculpt."""
        graph = QuadGraph(self.quads.quads, len(self.quads.table))
        held = self.parts.carried
        held[self.shape.hidden] = True
        held[self.quads.skin_vertices : len(self.shape.kept)] = True  # Overlapping shells would land on one surface.
        return smoothstep(0.45, 0.05, graph.smoothed(1.0 * held, 1)) * ~held

    def subdivided(self, level: int, draft: bool = False) -> Level:
        shape, mesh, quads = self.shape, self.painted, self.quads.quads
        positions, colours = shape.positions, shape.colours[: len(shape.positions)]
        origins = linear = csr_array(eye_array(len(positions)))
        for done in range(level):
            step = subdivide(quads, len(positions))
            quads, origins, linear = step.quads, step.smooth @ origins, step.linear @ linear
            mesh, positions = mesh.taking(step.sources, triangulated(quads)), step.smooth @ positions
            colours = step.linear @ colours if done and len(colours) else shape.colours
            if not done and len(shape.finer):
                positions = shape.finer
            elif self.sculpt:
                blended = Weights(shape.joints, shape.amounts).mixed(origins).blend(shape.skin_matrices)
                posed: Floats = turned(blended[..., :3], positions) + blended[..., 3]
                posed = projected(QuadGraph(quads, len(posed)), posed, linear @ self.free, self.sculpt)
                positions = unposed(posed, positions, blended)
        mesh = replace(mesh, colours=linear @ self.painted.colours, finish=linear @ self.painted.finish)
        return Level(self._level(mesh, positions, colours), origins, linear, np.zeros(len(positions)))

    def _level(self, mesh: Mesh, positions: Floats, colours: Floats) -> Mesh:
        normals = safe_normals(vertex_normals(positions / np.abs(positions).max(), mesh.faces))
        return replace(mesh, positions=positions, normals=normals, colours=colours if len(colours) else mesh.colours)


def wrapped_skin(cage: SkinnedMesh, shape: WrappedShape, sculpt: Sculpt | None) -> SkinnedMesh:
    """Return level 0 of the wrapped skin, with the weights, markings and face of the creature's `cage`."""
    assert cage.cage and cage.face
    sources, quads = np.concatenate([shape.kept, shape.roots]), _quads(cage.cage.quads, shape)
    painted = cage.mesh.taking(sources, triangulated(quads.quads))
    parts, markings = _parts(parts_of(cage.cage), shape), cage.markings
    if len(shape.colours):
        markings, painted.finish[~(parts.mouth | parts.eyeballs), GLOSS] = None, _MATT
    # The creature's occlusion is that of its own shape, so only the mouth and the eyes keep it.
    light = np.where(parts.carried, painted.finish[:, LIGHT], 1)
    painted.colours[:] *= (light / painted.finish[:, LIGHT])[:, None]
    painted.finish[:, LIGHT] = light
    wrapped = WrappedCage(replace(cage.body, hide=None), quads, shape, painted, parts, sculpt)
    return SkinnedMesh(
        cage.body,
        wrapped.mesh,
        cage.skeleton,
        Weights(shape.joints, shape.amounts),
        markings and replace(markings, table=markings.table[sources]),
        wrapped,
        face=_face(cage, shape).with_normals(shape.positions, painted.faces),
    )


def _quads(own: Quads, shape: WrappedShape) -> Quads:
    numbers = np.full(len(own.table), -1)
    numbers[shape.kept] = np.arange(len(shape.kept))
    table, faces = own.table[np.concatenate([shape.kept, shape.roots])], numbers[own.quads[:, 0]] >= 0
    table[:, POSITION] = shape.positions
    return Quads(
        table,
        np.vstack([numbers[own.quads[faces]], len(shape.kept) + shape.extra_quads]),
        np.concatenate([own.uvs[faces], shape.extra_places]),
        np.concatenate([own.islands[faces], len(own.densities) + shape.extra_islands]),
        np.concatenate([own.surfaces[faces], np.full(len(shape.extra_quads), Surface.SKIN)]),
        np.concatenate([own.densities, np.full(shape.extra_islands.max(initial=-1) + 1, _EXTRA_DENSITY)]),
        own.skin_vertices,
    )


def _parts(own: CageParts, shape: WrappedShape) -> CageParts:
    skin, mouth, lips, lids, rims, eyeballs, flaps = (
        np.pad(each[shape.kept], (0, len(shape.roots))) for each in own[:-1]
    )
    return CageParts(skin, mouth, lips, lids, rims, eyeballs, flaps, ())


def _face(cage: SkinnedMesh, shape: WrappedShape) -> FaceSkin:
    """Each offset of a morph turns and grows as the skin round it has. An extra shell has none."""
    assert cage.cage and cage.face
    count, rest = len(shape.kept), cage.mesh.positions
    moved = rest.copy()
    moved[shape.kept] = shape.positions[:count]
    graph = QuadGraph(cage.cage.quads.quads, len(rest))
    rotations, scales = graph.similarities(rest, moved, 4)
    local = rotations * scales.clip(0.3, 2)[:, None, None]
    parts = parts_of(cage.cage)
    corrections, outer = np.zeros_like(rest), outer_loops(graph, parts)
    for eye in parts.eyes:
        move = best_similarity(rest[eye.ball], moved[eye.ball], (0, np.inf))
        local[np.concatenate([eye.ball, eye.lids])] = move[:, :3]
        if len(eye.lids):
            lids = (moved[eye.lids] - move[:, 3]) @ np.linalg.inv(move[:, :3]).T
            corrections += lid_corrections(cage, eye, lids, outer)
    chains, first = [], 0
    for chain in cage.face.chains:
        own = (cage.face.bones >= first) & (cage.face.bones < first + len(chain.bones))
        move = best_similarity(rest[own], moved[own], (0, np.inf))
        chains.append(replace(chain, joints=chain.joints @ move[:, :3].T + move[:, 3]))
        first += len(chain.bones)
    morphs = tuple(
        corrected(cage, morph, corrections).turned(local, None).taking(shape.kept, len(rest))
        for morph in cage.face.morphs
    )
    return FaceSkin(
        morphs, tuple(chains), np.pad(cage.face.bones[shape.kept], (0, len(shape.roots)), constant_values=-1)
    )
