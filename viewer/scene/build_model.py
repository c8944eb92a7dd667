"""Turns a genome into a `RenderModel`. This is the slow step, so it runs in workers.

A draft needs no scipy, which is slow to load, so what only other models use is imported where it is called.
"""

from typing import TYPE_CHECKING

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import ChainType
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.records import replace
from beastwright.core.skin.markings import UNMARKED
from beastwright.core.skin.mesh import GLOSS, LIGHT
from beastwright.core.vectors import Floats, Ints, cross, length, unit
from beastwright.rig.display_pose import build_display_pose
from beastwright.rig.export_options import SUBDIVISIONS, Geometry
from beastwright.rig.rigged_body import RiggedBody, build_rigged_body
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh
from beastwright.viewer.scene.bounds import contact_of, outline_of
from beastwright.viewer.scene.clip_playback import BakedClip, in_model_space
from beastwright.viewer.scene.face_model import face_in_model_space
from beastwright.viewer.scene.hide_model import with_hide
from beastwright.viewer.scene.landmarks import find_landmarks
from beastwright.viewer.scene.model import RenderModel, RenderPose, VertexData
from beastwright.viewer.scene.primitives import solid

if TYPE_CHECKING:
    from beastwright.rig.binding.binding import Binding

_LOOP_SAMPLES = 32
_NEVER_CARRIERS = (ChainType.JAW, ChainType.FINGER, ChainType.TRAILING)
_DRAFT_CARDS = 5000
_DUMMY_CLUSTERS = 5  # across the creature
_BONE_COLOURS = {"_L": (0.1, 0.4, 1.0), "_R": (1.0, 0.16, 0.1), "": (1.0, 0.72, 0.12)}
_BONE_CORNERS = np.array([[0, 0, 0], [1, 0.18, 0], [0, 0.18, 1], [-1, 0.18, 0], [0, 0.18, -1], [0, 1, 0]])
_BONE_FACES = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1], [5, 2, 1], [5, 3, 2], [5, 4, 3], [5, 1, 4]])


def build_model(
    genome: Genome,
    geometry: Geometry = "skin",
    draft: bool = True,
    rigged: bool = False,
    bound: PackedBinding | None = None,
    refined: bool = False,
    editable: bool = True,
) -> RenderModel:
    """A finished model always has a rig, and a draft only if it is `rigged`. A bound mesh has no draft.

    A `refined` draft is subdivided, and has its hide. Only an `editable` model has landmarks and carriers.
    """
    if bound and geometry == "mesh":
        from beastwright.rig.binding.binding import open_bound  # most workers never need all that this imports

        return replace(build_bound_model(open_bound(bound, genome), scenery=False), genome=genome)
    cage = build_skinned_mesh(genome, geometry, draft=draft, level=0)
    if geometry == "proxy" or (draft and not refined):
        model = _model(cage, draft, rigged, editable)
    else:
        model = _model(cage.subdivided(SUBDIVISIONS, draft), draft, rigged, editable, cage)
    if not draft:
        from beastwright.rig.exported_joints import count_exported_joints

        model = replace(model, exported_joints=count_exported_joints(cage, helped=geometry != "proxy"))
    return replace(model, genome=genome, geometry=geometry)


def finished_in_place(model: RenderModel, posed: RenderPose) -> tuple[RenderModel, RenderPose]:
    """Return a draft's finished model, with a pose that puts it exactly where the posed draft is."""
    if model.bones or not model.genome:
        return model, posed
    finished = build_model(model.genome, model.geometry, draft=False)
    to_draft = np.diag([*3 * [finished.metres / model.metres], 1])
    to_draft[:3, 3] = (finished.middle - model.middle) / model.metres
    return finished, replace(posed, skin_matrices=(posed.skin_matrices @ to_draft).astype(np.float32))


def build_bound_model(binding: "Binding", scenery: bool = True) -> RenderModel:
    """The views in which the creature travels show it without its `scenery`."""
    from beastwright.rig.exported_joints import count_exported_joints, names_helpers
    from beastwright.viewer.scene.imported_mesh import Pictures, build_low_lod, build_still, with_materials

    skinned_mesh, shown = (
        binding.retopology.preview() if binding.retopology else (binding.skinned_mesh(), binding.placed)
    )
    model = _model(skinned_mesh, draft=False, rigged=True, editable=True)
    pictures = Pictures()
    surface = with_materials(model.surface, shown, pictures)
    pieces = [build_still(each, model.middle, model.metres, pictures) for each in binding.placed_scenery if scenery]
    joints = count_exported_joints(skinned_mesh, helped=bool(binding.retopology) or names_helpers(shown, skinned_mesh))
    coarse = build_low_lod(surface, shown)
    return replace(model, surface=surface, coarse=coarse, scenery=tuple(pieces), exported_joints=joints)


def _model(
    skinned_mesh: SkinnedMesh, draft: bool, rigged: bool, editable: bool, cage: SkinnedMesh | None = None
) -> RenderModel:
    """The `cage` of a subdivided mesh is its low level of detail."""
    body, skeleton = skinned_mesh.body, skinned_mesh.skeleton
    skin_matrices = skeleton.skin_matrices(pose := build_display_pose(body, skeleton))
    resting = skinned_mesh.weights.deform(skinned_mesh.mesh.positions, skin_matrices)
    if not skinned_mesh.cage:  # An artist's mesh may have vertices that no face uses.
        resting = resting[np.bincount(skinned_mesh.mesh.faces.ravel(), minlength=len(resting)) > 0]
    low, high = soa.bounds(resting)
    metres, middle = float((high - low).max()), (low + high) / 2 * (1, 0, 1)
    points = ((np.asfortranarray(resting) - middle) / metres).astype(np.float32)
    surface = _triangles(skinned_mesh, middle, metres)
    coarse: VertexData | Ints = skinned_mesh.mesh.owners.astype(np.int16) if draft else surface
    if cage:
        from beastwright.core.hide.cards import MOST_CARDS

        surface = with_hide(surface, skinned_mesh, middle, metres, _DRAFT_CARDS if draft else MOST_CARDS)
        coarse = _triangles(cage, middle, metres)
        coarse = coarse.clustered(cage.mesh.owners) if draft else coarse
    carriers = [chain for chain in body.chains if editable and chain.role not in _NEVER_CARRIERS]
    return RenderModel(
        surface,
        coarse,
        None if draft else _bones(skeleton, middle, metres),
        RenderPose(in_model_space(skin_matrices, middle, metres), outline_of(points), contact_of(points)),
        metres,
        middle,
        tuple(body.parts),
        find_landmarks(skinned_mesh, pose, middle, metres) if editable else (),
        skinned_mesh.markings.ink if skinned_mesh.markings else np.zeros(3),
        tuple(replace(chain, masses=(), ornaments=()) for chain in carriers),
        RiggedBody(body).clip_generator if rigged or not draft else None,
    )


def bake_clip(genome: Genome, clip: str) -> BakedClip:
    rigged_body = build_rigged_body(genome)
    rig, motion = rigged_body.control_rig, rigged_body.clip_generator.clip(clip)
    times = np.linspace(0, motion.seconds, min(2 * motion.frames, _LOOP_SAMPLES), endpoint=False)
    return BakedClip(
        rig.skeleton.skin_matrices(rig.world_pose(motion.in_place(times))).astype(np.float32), motion.seconds
    )


def _triangles(skinned_mesh: SkinnedMesh, middle: Floats, metres: float) -> VertexData:
    mesh, markings, weights = skinned_mesh.mesh, skinned_mesh.markings, skinned_mesh.weights
    marks = markings.table if markings else np.tile(UNMARKED, (len(mesh.parts), 1))
    columns = (mesh.positions - middle) / metres, mesh.normals, mesh.colours, marks, mesh.finish[:, [GLOSS, LIGHT]]
    vertices = np.hstack([*columns, mesh.parts[:, None], weights.joints, weights.values], dtype=np.float32)
    faces, subdivisions = mesh.faces.astype(np.uint32, order="C"), skinned_mesh.level if skinned_mesh.cage else None
    face = skinned_mesh.face and face_in_model_space(skinned_mesh.face, middle, metres)
    return VertexData(vertices, faces, markings.pattern if markings else None, subdivisions=subdivisions, face=face)


def prepare_in_metres(genome: Genome, draft: bool) -> tuple[VertexData, VertexData, Floats]:
    """Return the surface, a coarse version of it and the colour of the markings, for a scene with many creatures."""
    skinned_mesh = replace(build_skinned_mesh(genome, draft=draft), face=None)
    surface = _triangles(skinned_mesh, np.zeros(3), 1.0)
    across = soa.extent(skinned_mesh.mesh.positions)
    dummy = surface.clustered(skinned_mesh.mesh.owners, _DUMMY_CLUSTERS / across)
    if not draft:
        surface = with_hide(surface, skinned_mesh, np.zeros(3), 1.0, _DRAFT_CARDS)
    return surface, replace(dummy, pattern=None), skinned_mesh.markings.ink if skinned_mesh.markings else np.zeros(3)


def _bones(skeleton: Skeleton, middle: Floats, metres: float) -> VertexData:
    world = skeleton.bind.copy()
    world[:, :3, 3] = (world[:, :3, 3] - middle) / metres
    bones = np.array([joint for joints in skeleton.chains.values() for joint in joints[:-1]])
    spans = length(world[bones + 1, :3, 3] - world[bones, :3, 3])
    widths = np.minimum(0.16 * spans, 0.012)
    corners = _BONE_CORNERS[_BONE_FACES.ravel()] * np.column_stack([widths, spans, widths])[:, None]
    points = (corners @ world[bones, :3, :3].swapaxes(1, 2) + world[bones, None, :3, 3]).reshape(-1, 3, 3)
    normals = unit(cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]))
    colours = [_BONE_COLOURS.get(skeleton.names[bone][-2:], _BONE_COLOURS[""]) for bone in bones]
    columns = (
        points.reshape(-1, 3),
        np.repeat(normals, 3, axis=0),
        np.repeat(colours, _BONE_FACES.size, axis=0),
    )
    return solid(*columns, np.arange(points.size // 3).reshape(-1, 3), np.repeat(bones, _BONE_FACES.size))
