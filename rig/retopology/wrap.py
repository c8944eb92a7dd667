"""Wraps a creature's skin onto a sculpt in the sculpt's pose, and carries it back to the bind pose."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.skin.cage.builder import MATERIAL, TINTING
from beastwright.core.skin.mesh import LIGHT, triangulated
from beastwright.core.skin.subdivision import subdivide
from beastwright.core.triangles import quads_of
from beastwright.core.vectors import Floats, Ints, smoothstep
from beastwright.rig.retopology.cage_parts import parts_of
from beastwright.rig.retopology.cage_wrap import CageWrap, wrap_cage
from beastwright.rig.retopology.extra_shells import Shells, extra_shells
from beastwright.rig.retopology.eyes import EyeSeat, old_eyes
from beastwright.rig.retopology.misfits import FAR
from beastwright.rig.retopology.planting import above, planted
from beastwright.rig.retopology.projection import projected, ray_limits, unposed, without_folds
from beastwright.rig.retopology.quad_graph import QuadGraph, turned
from beastwright.rig.retopology.rays import Mask, RayScene
from beastwright.rig.retopology.sculpt import Sculpt
from beastwright.rig.retopology.wrapped_skin import WrappedCage, WrappedShape, wrapped_skin
from beastwright.rig.skin_weights import Weights, strongest
from beastwright.rig.skinned_mesh import SkinnedMesh

_NO_SHELLS = Shells(np.zeros((0, 3)), np.zeros((0, 4), int), np.zeros((0, 4, 2)), np.zeros(0, int))
_ROOTED = 0.006  # An extra shell has the skin's own weights within this fraction of the sculpt's size from it.
_SOLE = 0.03  # The skin of a sole is within this fraction of it from the floor.
_ROOT_SMOOTHINGS = 10
_MOST_NAMED = 4


def wrap(cage: SkinnedMesh, sculpt: Sculpt, skin_matrices: Floats) -> tuple[WrappedShape, tuple[str, ...]]:
    """Return the shape, and notes for the artist."""
    assert cage.cage
    wrapped, posed = wrap_cage(cage, skin_matrices, sculpt), not np.allclose(skin_matrices, np.eye(4)[:3])
    graph = QuadGraph(cage.cage.quads.quads, len(wrapped.points))
    shells = _shells(cage, wrapped, sculpt) or _NO_SHELLS
    kept, table = np.flatnonzero(wrapped.kept), graph.filled(cage.weights.table().toarray(), wrapped.flattened)
    roots, tables = np.zeros(0, int), [table[kept]]
    if len(shells.points):
        parts = parts_of(cage.cage)
        hosts = np.flatnonzero(wrapped.kept & ~parts.carried)
        roots, own = _rooted(shells, wrapped.points[hosts], table[hosts], sculpt.size)
        roots, tables = hosts[roots], [*tables, own]
    table = np.vstack(tables)
    vertices, joints = np.nonzero(table > 0)
    weights = strongest(vertices, joints, table[vertices, joints])
    positions = unposed(
        np.vstack([wrapped.points[kept], shells.points]),
        cage.mesh.positions[np.concatenate([kept, roots])],
        weights.blend(wrapped.skin_matrices),
    )
    shifts = np.zeros_like(wrapped.points)
    shifts[kept] = positions[: len(kept)] - cage.mesh.positions[kept]
    positions[: len(kept)] = (cage.mesh.positions + graph.filled(shifts, wrapped.hidden))[kept]
    shape = WrappedShape(
        kept,
        roots,
        shells.quads,
        shells.places,
        shells.islands,
        positions,
        weights.joints,
        weights.values,
        np.flatnonzero(wrapped.hidden[kept]),
        wrapped.skin_matrices,
        finer=np.zeros((0, 3)),
        colours=np.zeros((0, 3)),
        buried=np.zeros(0, int),
    )
    return _refined(cage, shape, sculpt, wrapped.eyes, posed), _notes(cage, wrapped, shells, sculpt)


def _shells(cage: SkinnedMesh, wrapped: CageWrap, sculpt: Sculpt) -> Shells | None:
    assert cage.cage
    step, parts = subdivide(cage.cage.quads.quads, len(wrapped.points)), parts_of(cage.cage)
    points, kept = step.smooth @ wrapped.points, wrapped.kept[step.sources]
    normals = QuadGraph(step.quads, len(points)).normals(points)
    kept &= RayScene(points, triangulated(step.quads[kept[step.quads[:, 0]]])).exposure(points, normals) > 0
    excused = step.linear @ (parts.carried | parts.lips | wrapped.hidden) > 0
    soles = step.linear @ cage.mesh.positions[:, 1] < _SOLE * sculpt.size
    return extra_shells(
        sculpt.samples,
        points[kept],
        normals[kept],
        excused[kept],
        parts.flaps[step.sources][kept],
        soles[kept],
        sculpt.size,
    )


def _rooted(shells: Shells, skin: Floats, table: Floats, size: float) -> tuple[Ints, Floats]:
    """Return the nearest point of the skin to each vertex, and weights that spread from where each shell meets it."""
    graph = QuadGraph(shells.quads, len(shells.points))
    gaps, nearest = map(np.asarray, KDTree(skin).query(shells.points))
    least = np.full(graph.count, np.inf)
    np.minimum.at(least, graph.pieces, gaps)
    return nearest, graph.filled(table[nearest], gaps > least[graph.pieces] + _ROOTED * size)


def _refined(cage: SkinnedMesh, shape: WrappedShape, sculpt: Sculpt, eyes: list[EyeSeat], posed: bool) -> WrappedShape:
    """Add the first subdivision, on the sculpt and with its colours. If that was `posed`, stand it on the floor."""
    wrapped = wrapped_skin(cage, shape, None).cage
    assert isinstance(wrapped, WrappedCage)
    level = wrapped.subdivided(1)
    weights = Weights(shape.joints, shape.amounts).mixed(level.origins)
    mesh, blended = level.mesh, weights.blend(shape.skin_matrices)
    graph, free = QuadGraph(quads_of(mesh.faces), len(mesh.positions)), level.linear @ wrapped.free
    points: Floats = turned(blended[..., :3], mesh.positions) + blended[..., 3]
    for _ in range(2):
        points = without_folds(graph, projected(graph, points, free, sculpt), free > 0.5)
    finer = unposed(points, mesh.positions, blended)
    if posed:
        finer = _smoothed_at_roots(
            graph, finer, level.linear @ wrapped.parts.flaps, ~(level.linear @ wrapped.parts.carried > 0)
        )
    finer = without_folds(graph, finer, free > 0.5)
    buried = level.linear @ np.isin(np.arange(len(shape.positions)), shape.hidden) > 0
    if buried.any():
        buried &= graph.grown(~graph.exposed(points, np.ones(graph.count, bool)))
    buried |= graph.grown(old_eyes(points, eyes))
    shape = shape._replace(finer=finer, buried=np.flatnonzero(buried))
    shape = planted(cage, shape, weights) if posed else above(shape, min(float(sculpt.asset.bounds[0, 1]), 0))
    if not sculpt.coloured:
        return shape
    normals, samples = graph.normals(points), sculpt.samples
    gaps, nearest = map(np.asarray, KDTree(samples.points, balanced_tree=False).query(points, eps=0.5))
    colours = samples.colours[nearest]
    found, places, _ = sculpt.project(points, normals, *ray_limits(points, normals, mesh.faces, sculpt.size))
    colours[found] = sculpt.materials.colours(places)[:, :3]
    colours = graph.filled(colours.astype(float), buried | graph.grown(level.linear @ wrapped.parts.lids > 0))
    own = np.maximum(level.linear @ wrapped.own_colour, smoothstep(1, 2, gaps / (FAR * sculpt.size)))[:, None]
    return shape._replace(colours=colours + own * (level.linear @ _with_irises(wrapped, eyes) - colours))


def _smoothed_at_roots(graph: QuadGraph, points: Floats, flaps: Floats, movable: Mask) -> Floats:
    """A wing or an ear crumples the skin at its root as it turns back from the sculpt's pose."""
    blurred = graph.smoothed(flaps, 2 * _ROOT_SMOOTHINGS)
    shares = movable * smoothstep(0.02, 0.15, blurred) * smoothstep(0.85, 0.55, blurred)
    for _ in range(_ROOT_SMOOTHINGS):
        points = points + shares[:, None] * (graph.smoothed(points, 1) - points)
    return points


def _with_irises(wrapped: WrappedCage, eyes: list[EyeSeat]) -> Floats:
    """Return the creature's own colours, with the irises of the sculpt."""
    table, colours = wrapped.quads.table, wrapped.painted.colours.copy()
    for eye, spot, _, _ in eyes:
        if spot.iris is not None:
            ball = wrapped.shape.kept.searchsorted(eye.ball)
            iris = ball[table[ball, MATERIAL] == Material.IRIS]
            colours[iris] = np.outer(wrapped.painted.finish[iris, LIGHT] * (1 - table[iris, TINTING]), spot.iris)
    return colours


def _notes(cage: SkinnedMesh, wrapped: CageWrap, shells: Shells, sculpt: Sculpt) -> tuple[str, ...]:
    notes = []
    if len(shells.points):
        count = int(QuadGraph(shells.quads, len(shells.points)).pieces.max()) + 1
        pieces = "a separate piece" if count == 1 else f"{count} separate pieces"
        notes.append(f"What the skin cannot reach on the mesh is kept as {pieces} of quads.")
    if wrapped.unmatched.any():
        counts = np.bincount(cage.mesh.owners[wrapped.unmatched])
        names = [cage.body.chains[chain].name for chain in np.argsort(-counts)[:_MOST_NAMED] if counts[chain] > 3]
        if names:
            notes.append(
                f"The mesh has nothing where these are, so they keep the creature's shape: {', '.join(names)}."
            )
    if sculpt.has_cards:
        notes.append("The mesh's see-through faces, such as cards of hair, are left out.")
    if not sculpt.coloured:
        notes.append("The mesh has no colours, so the skin has the creature's.")
    return tuple(notes)
