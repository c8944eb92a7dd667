"""An imported mesh with its placement and skin weights on a creature's rig."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Body
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.mesh_asset.serialisation import pack, pack_mesh, unpack, unpack_mesh
from beastwright.core.skin.mesh import GLOSS, Mesh
from beastwright.rig.binding.align import Placement, place
from beastwright.rig.binding.painted_weights import pack_paint, painted, touched
from beastwright.rig.binding.weight_transfer import transfer_weights
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights, normalise
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh

LOOSE = "It is far from the creature's shape, and may bend badly. Check its axes, or fit a creature to it."
_LOOSE_FROM = 0.03


@dataclass(frozen=True, eq=False)
class Binding:
    asset: MeshAsset
    import_options: ImportOptions
    placement: Placement
    body: Body
    skeleton: Skeleton
    automatic: Weights
    gap: float
    """The mean distance from the mesh to the creature's skin, as a fraction of the creature's size."""
    paint: bytes = b""

    @property
    def loose(self) -> bool:
        return self.gap > _LOOSE_FROM

    def with_paint_of(self, bound: PackedBinding | None, genome: Genome) -> "Binding":
        """Copy the painted weights of the mesh that this one replaces, wherever the two surfaces coincide."""
        if not (bound and bound.paint):
            return self
        old, names = open_bound(bound, genome), self.skeleton.names
        weights, before = painted(self.automatic, b"", names), painted(old.automatic, old.paint, names)
        gaps, nearest = map(np.asarray, KDTree(old.placed.positions).query(self.placed.positions, eps=0.1))
        kept = touched(old.automatic, before)[nearest] & (gaps < _LOOSE_FROM * old.placed.size)
        weights.joints[kept], weights.values[kept] = before.joints[nearest[kept]], before.values[nearest[kept]]
        return replace(self, paint=pack_paint(self.automatic, weights, names))

    @cached_property
    def placed(self) -> MeshAsset:
        return self.asset.moved(self.placement.matrix)

    def skinned_mesh(self) -> SkinnedMesh:
        """Each vertex belongs to the chain that has the most weight on it."""
        asset, weights = self.placed, painted(self.automatic, self.paint, self.skeleton.names)
        starts = [joints.start for joints in self.skeleton.chains.values()]
        owners = np.maximum(np.searchsorted(starts, weights.joints[:, 0], side="right") - 1, 0)
        parts = np.array([self.body.parts[chain.part] for chain in self.body.chains])[owners]
        colours = np.ones((len(owners), 3)) if asset.colours is None else asset.colours[:, :3]
        finish = np.ones((len(owners), 4), np.float32)
        finish[:, GLOSS] = 0.2
        normals = asset.smooth_normals() if asset.normals is None else asset.normals
        mesh = Mesh(asset.positions, asset.faces, normals, colours, owners, parts, finish)
        return SkinnedMesh(self.body, mesh, self.skeleton, weights)

    def packed(self, asset: bytes | None = None) -> PackedBinding:
        facts = {
            "hints": self.import_options.to_fields(),
            "placement": self.placement,
            "joints": self.skeleton.names,
            "gap": self.gap,
        }
        arrays = {
            "places": self.skeleton.positions,
            "joints": self.automatic.joints.astype("<u2"),
            "amounts": self.automatic.values.astype("<f4"),
        }
        return PackedBinding(asset or pack_mesh(self.asset), pack(facts, arrays), self.paint)


def bind(genome: Genome, asset: MeshAsset, import_options: ImportOptions, paint: bytes = b"") -> Binding:
    guide = build_skinned_mesh(genome)
    placement, gap = place(asset, guide.mesh, import_options)
    weights = transfer_weights(guide, asset.moved(placement.matrix))
    return Binding(asset, import_options, placement, guide.body, guide.skeleton, weights, gap, paint)


def open_bound(bound: PackedBinding, genome: Genome) -> Binding:
    """If the creature has been reshaped since, the mesh is bound afresh, the same way round, and keeps its paint."""
    asset, rigged, (facts, arrays) = unpack_mesh(bound.asset), build_rigged_body(genome), unpack(bound.binding)
    body, skeleton = rigged.body, rigged.skeleton
    placement, import_options = Placement.from_fields(facts["placement"]), ImportOptions.from_fields(facts["hints"])
    same = list(skeleton.names) == facts["joints"]
    if same and bound.was_bound_to(skeleton.positions, genome.root["size"]):
        weights = normalise(arrays["joints"].astype(int), arrays["amounts"].astype(float))
        return Binding(asset, import_options, placement, body, skeleton, weights, facts["gap"], bound.paint)
    return replace(
        bind(genome, asset, import_options.with_orientation(placement.orientation), bound.paint),
        import_options=import_options,
    )
