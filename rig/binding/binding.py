"""An imported mesh with its placement and skin weights on a creature's rig."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Body
from beastwright.core.animation import Animation
from beastwright.core.digests import genome_digest
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions, Orientation
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.packed_binding import RETOPOLOGY, PackedBinding, joints_unmoved
from beastwright.core.mesh_asset.serialisation import pack, pack_mesh
from beastwright.core.scenery.find import find_scenery
from beastwright.core.scenery.scenery import Scenery
from beastwright.core.skin.mesh import GLOSS, Mesh
from beastwright.core.vectors import Ints
from beastwright.rig.binding.align import Placement
from beastwright.rig.binding.bound_face import build_bound_face
from beastwright.rig.binding.group_weights import alike
from beastwright.rig.binding.painted_weights import pack_paint, paint_within, painted, touched
from beastwright.rig.binding.pose_choice import pose_to_try
from beastwright.rig.binding.sculpt_pose import SculptPose, find_pose, place_in_pose
from beastwright.rig.binding.skin_matching import with_jaws_widened
from beastwright.rig.binding.stored_binding import StoredBinding
from beastwright.rig.binding.unposing import Unposed, unpose
from beastwright.rig.binding.webs import patched_sources
from beastwright.rig.binding.weight_transfer import transfer_weights
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh

if TYPE_CHECKING:
    from beastwright.rig.retopology.retopology import Retopology

_LOOSE = "It is far from the creature's shape, and may bend badly. Check its axes, or fit a creature to it."
_PARTED = "Limbs that touch in the mesh were parted, and the skin between them was filled in."
_LOOSE_FROM = 0.03
_REPAINTED = 0.3  # Subdivision alone changes the sum of a vertex's weights by less than this.


@dataclass(frozen=True, eq=False)
class Binding:
    scenery: Scenery
    """This is the whole file, divided into the body, which is bound, and what stands still."""
    import_options: ImportOptions
    placement: Placement
    body: Body
    skeleton: Skeleton
    automatic: Weights
    """These go with the vertices of `placed`."""
    gap: float
    """The mean distance from the mesh to the creature's skin, as a fraction of the creature's size."""
    paint: bytes = b""
    pose: SculptPose | None = None
    """A mesh that was sculpted in the bind pose has neither this nor `unposed`."""
    unposed: Unposed | None = None
    retopology: "Retopology | None" = None
    """This skin is shown and exported in the mesh's place."""

    @property
    def asset(self) -> MeshAsset:
        return self.scenery.asset

    @property
    def loose(self) -> bool:
        return self.gap > _LOOSE_FROM

    @property
    def notes(self) -> tuple[str, ...]:
        """Return what the artist should know of the binding. The mesh has its own notes about its file."""
        parted = (_PARTED,) if self.unposed and len(self.unposed.webs) else ()
        notes = self.retopology.notes if self.retopology else parted
        return (_LOOSE, *notes) if self.loose else notes

    @cached_property
    def sculpted(self) -> MeshAsset:
        """Return the body in metres, in the pose that it was sculpted in."""
        return self.scenery.body.moved(self.placement.matrix)

    @cached_property
    def placed(self) -> MeshAsset:
        """Return the body in metres, in the bind pose."""
        if not (self.pose and self.unposed):
            return self.sculpted
        return self.unposed.applied(self.sculpted, self.pose.world_pose, self.automatic)

    @cached_property
    def placed_scenery(self) -> tuple[MeshAsset, ...]:
        return tuple(each.moved(self.placement.matrix) for each in self.scenery.unbound)

    @cached_property
    def sources(self) -> Ints:
        """Return the vertex of `sculpted` that each vertex of `placed` comes from."""
        body = self.scenery.body
        return patched_sources(body, self.unposed.patches) if self.unposed else np.arange(len(body.positions))

    @cached_property
    def paint_numbers(self) -> Ints:
        """Return the number that each vertex's paint is stored by. It is the file's, and a patch's follow those."""
        numbers, start = self.scenery.body_vertices[self.sources], self.scenery.body.own_count
        inner = len(self.unposed.patches.inner) if self.unposed else 0
        numbers[start : start + inner] = len(self.asset.positions) + np.arange(inner)
        return numbers

    def weights(self) -> Weights:
        return painted(self.automatic, self.paint, self.skeleton.names, self.paint_numbers)

    def with_weights(self, weights: Weights) -> "Binding":
        """Keep as paint whatever differs from the automatic weights."""
        return replace(self, paint=pack_paint(self.automatic, weights, self.skeleton.names, b"", self.paint_numbers))

    def with_paint_of(self, bound: PackedBinding | None, genome: Genome) -> "Binding":
        """Copy the painted weights of the mesh that this one replaces, wherever the two surfaces coincide.

        Where the vertex groups of two sculpts differ, they have been painted in Blender, and the newer ones stay.
        """
        if not (bound and bound.paint):
            return self
        old = open_bound(bound, genome, retopology=False)
        weights, before = painted(self.automatic, b"", self.skeleton.names), old.weights()
        gaps, nearest = map(np.asarray, KDTree(old.placed.positions).query(self.placed.positions, eps=0.1))
        kept = touched(old.automatic, before)[nearest] & (gaps < _LOOSE_FROM * old.placed.size)
        if (groups := self.placed.groups) is not None:
            kept &= ~groups.weights.any(axis=1) | alike(self.automatic, old.automatic.taking(nearest), _REPAINTED)
        weights.joints[kept], weights.values[kept] = before.joints[nearest[kept]], before.values[nearest[kept]]
        return self.with_weights(weights)

    def skinned_mesh(self) -> SkinnedMesh:
        """Each vertex belongs to the chain that has the most weight on it."""
        asset, weights = self.placed, self.weights()
        starts = [joints.start for joints in self.skeleton.chains.values()]
        owners = np.maximum(np.searchsorted(starts, weights.joints[:, 0], side="right") - 1, 0)
        parts = np.array([self.body.parts[chain.part] for chain in self.body.chains])[owners]
        colours = np.ones((len(owners), 3)) if asset.colours is None else asset.colours[:, :3]
        finish = np.ones((len(owners), 4), np.float32)
        finish[:, GLOSS] = 0.2
        normals = asset.smooth_normals() if asset.normals is None else asset.normals
        mesh = Mesh(asset.positions, asset.faces, normals, colours, owners, parts, finish)
        return SkinnedMesh(self.body, mesh, self.skeleton, weights, face=build_bound_face(self.body, asset))

    def wrapped(self, genome: Genome, packed: bytes = b"") -> "Binding":
        """Add or drop the wrapped skin, as the options say. `packed` saves wrapping it, if it still fits."""
        if not self.import_options.retopologise:
            return self if self.retopology is None else replace(self, retopology=None)
        from beastwright.rig.retopology.retopology import open_retopology

        moves = self.skeleton.skin_matrices(self.pose.world_pose) if self.pose else None
        return replace(self, retopology=open_retopology(packed, genome, self.sculpted, moves))

    def packed(self, asset: bytes | None = None) -> PackedBinding:
        scenery, arrays = self.scenery.to_stored()
        facts: dict[str, Any] = {
            "hints": self.import_options.to_fields(),
            "placement": self.placement,
            "joints": self.skeleton.names,
            "gap": self.gap,
            "scenery": scenery,
        }
        arrays |= {
            "places": self.skeleton.positions,
            "joints": self.automatic.joints.astype("<u2"),
            "amounts": self.automatic.values.astype("<f4"),
        }
        if self.pose and self.unposed:
            facts["pose"] = self.pose.title
            arrays |= self.pose.to_arrays() | self.unposed.to_arrays()
        if self.retopology:
            arrays[RETOPOLOGY] = np.frombuffer(self.retopology.packed(), np.uint8)
        return PackedBinding(asset or pack_mesh(self.asset), pack(facts, arrays), self.paint)


def bind(
    genome: Genome,
    mesh: MeshAsset | Scenery,
    import_options: ImportOptions,
    paint: bytes = b"",
    animation: Animation | None = None,
) -> Binding:
    """The mesh may be in one of the poses of the creature's `animation`."""
    scenery = mesh if isinstance(mesh, Scenery) else find_scenery(mesh, import_options)
    guide, options, over = build_skinned_mesh(genome), import_options, scenery.asset.sculpted_over
    if over and options.pose is None:  # The Blender add-on sends a mesh in the bind pose.
        options = replace(options, pose="")
    named = pose_to_try(animation or Animation(), options)
    pose, placement, gap = find_pose(scenery.body, guide, options, scenery.up, named)
    if over == genome_digest(genome.genes()) and _moves_nothing(options):
        placement = Placement(Orientation(), 1.0, (0.0, 0.0, 0.0))
    if pose:
        sculpted = scenery.body.moved(placement.matrix)
        widened = with_jaws_widened(guide, pose.world_pose, sculpted.positions, sculpted.faces)
        pose = SculptPose(pose.title, widened, widened)
    return bind_as_placed(guide, scenery, import_options, placement, gap, pose, paint).wrapped(genome)


def bind_as_placed(
    guide: SkinnedMesh,
    scenery: Scenery,
    import_options: ImportOptions,
    placement: Placement,
    gap: float,
    pose: SculptPose | None,
    paint: bytes,
) -> Binding:
    """Transfer the weights, and carry the mesh to the bind pose. The patches are new, so their paint is dropped."""
    sculpted, paint = scenery.body.moved(placement.matrix), paint_within(paint, len(scenery.asset.positions))
    weights, unposed = unpose(guide, pose.world_pose, sculpted) if pose else (transfer_weights(guide, sculpted), None)
    return Binding(scenery, import_options, placement, guide.body, guide.skeleton, weights, gap, paint, pose, unposed)


def open_bound(bound: PackedBinding, genome: Genome, retopology: bool = True) -> Binding:
    """If the creature has been reshaped since, the mesh is bound afresh, the same way round and in the same pose, and
    keeps its paint. Without `retopology`, a wrapped skin is left out."""
    stored, rigged = StoredBinding.read(bound), build_rigged_body(genome)
    skeleton, scenery, options, pose = rigged.skeleton, stored.scenery, stored.import_options, stored.pose
    unmoved = joints_unmoved(stored.joint_positions, skeleton.positions, genome.root["size"])
    if tuple(skeleton.names) == stored.joint_names and unmoved:
        fit = stored.automatic, stored.gap, bound.paint, pose, stored.unposed
        binding = Binding(scenery, options, stored.placement, rigged.body, skeleton, *fit)
    else:
        guide, scale = build_skinned_mesh(genome), np.ptp(skeleton.positions) / np.ptp(stored.joint_positions)
        pose = pose and pose.on(skeleton, stored.joint_names, float(scale))
        same_way = options.with_orientation(stored.placement.orientation)
        placed = place_in_pose(scenery.body, guide, same_way, scenery.up, pose)
        binding = bind_as_placed(guide, scenery, options, *placed, pose, bound.paint)
    return binding.wrapped(genome, stored.retopology) if retopology else binding


def stored_scenery(bound: PackedBinding, import_options: ImportOptions) -> Scenery:
    """Return the mesh in its stored pieces. One that a release bound has not been divided yet."""
    stored = StoredBinding.read(bound)
    if stored.divided:
        return stored.scenery.choosing(import_options.scenery)
    return find_scenery(stored.scenery.asset, import_options)


def _moves_nothing(options: ImportOptions) -> bool:
    said = options.up or "+y", options.facing or "+z", options.orientation or Orientation(), options.unit or "m"
    return said == ("+y", "+z", Orientation(), "m") and options.size == 1 and not any((*options.shift, *options.turn))
