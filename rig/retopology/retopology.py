"""A creature's quad skin wrapped onto a sculpt: making it, storing it, and its meshes for the viewport and exports."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.serialisation import pack, unpack
from beastwright.core.mesh_asset.stored_values import finite, indices, influences, reporting_damage, texts
from beastwright.core.vectors import Floats
from beastwright.rig.baking.export_mesh import baked_export_meshes
from beastwright.rig.baking.texture_bake import as_pictures
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.retopology.sculpt import Sculpt
from beastwright.rig.retopology.sculpt_bake import bake_sculpt
from beastwright.rig.retopology.wrap import wrap
from beastwright.rig.retopology.wrapped_skin import WrappedShape, wrapped_skin
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh

_PREVIEW_SIDE = 1024
_LEAST_SIZE = 0.7  # This is a fraction of the creature's size.
_SLOTS = ("colour", "roughness")
_COMPARED, _SAME = 400, 1e-4


@dataclass(frozen=True, eq=False)
class Retopology:
    cage: SkinnedMesh
    """This is the creature's own."""
    sculpt: MeshAsset
    shape: WrappedShape
    maps: dict[str, TextureImage]
    """These are for the viewport. An export bakes its own, to its size and its tangents."""
    notes: tuple[str, ...]
    made_for: Floats
    """These numbers change if the creature, the sculpt or the pose does."""

    def preview(self) -> tuple[SkinnedMesh, MeshAsset]:
        skin = wrapped_skin(self.cage, self.shape, None)
        first, asset = baked_export_meshes(self.sculpt.name, skin, ExportOptions(), None, lambda *_: self.maps, False)[
            0
        ]
        return replace(first, mesh=replace(first.mesh, colours=np.ones_like(first.mesh.colours))), asset

    def export_meshes(
        self, name: str, options: ExportOptions, held: WorldPose | None = None
    ) -> list[tuple[SkinnedMesh, MeshAsset]]:
        """Return the levels of detail, as `build_export_meshes` does."""
        sculpt = _target(self.cage, self.sculpt)
        skin = wrapped_skin(self.cage, self.shape, sculpt)

        def maps_for(first: SkinnedMesh, asset: MeshAsset) -> dict[str, TextureImage]:
            host = skin.subdivided(1, draft=True)
            return as_pictures(name, bake_sculpt(host, first, asset, sculpt, options.texture_size))

        metal = any(self.sculpt.materials.plain(each.material).metal for each in self.sculpt.submeshes)
        return baked_export_meshes(name, skin, options, held, maps_for, metal)

    def packed(self) -> bytes:
        arrays = {name: values.astype(_stored_type(values)) for name, values in self.shape._asdict().items()}
        arrays |= {f"{slot}_map": np.frombuffer(picture.data, np.uint8) for slot, picture in self.maps.items()}
        facts = {"notes": self.notes, "topology": _topology(self.cage)}
        return pack(facts, arrays | {"made_for": self.made_for})


def retopologise(genome: Genome, sculpt: MeshAsset, skin_matrices: Floats | None = None) -> Retopology:
    """`sculpt` is placed on the creature, in the pose that `skin_matrices` give, or else in the bind pose."""
    return open_retopology(b"", genome, sculpt, skin_matrices)


def open_retopology(
    packed: bytes, genome: Genome, sculpt: MeshAsset, skin_matrices: Floats | None = None
) -> Retopology:
    """Wrap afresh unless `packed` was made for this creature, sculpt and pose."""
    cage = build_skinned_mesh(genome, level=0)
    if skin_matrices is None:
        skin_matrices = np.tile(np.eye(4)[:3], (len(cage.skeleton.names), 1, 1))
    made_for = _fingerprint(cage, sculpt, skin_matrices)
    if packed:
        with reporting_damage():
            facts, arrays = unpack(packed)
            old = arrays["made_for"]
            same = old.shape == made_for.shape and np.allclose(old, made_for, 0, _SAME)
            if same and facts["topology"] == _topology(cage):
                return _unpacked(cage, sculpt, facts, arrays)
    target = _target(cage, sculpt)
    shape, notes = wrap(cage, target, skin_matrices)
    skin = wrapped_skin(cage, shape, None)
    first, asset = baked_export_meshes(sculpt.name, skin, ExportOptions(texture=False), None, lambda *_: {}, False)[0]
    images = bake_sculpt(skin.subdivided(1, draft=True), first, asset, target, _PREVIEW_SIDE, relief=False)
    fresh = Retopology(cage, sculpt, shape, as_pictures("skin", images), notes, made_for)
    return _unpacked(cage, sculpt, *unpack(fresh.packed()))  # It then exports the same now as when it is next opened.


def _target(cage: SkinnedMesh, sculpt: MeshAsset) -> Sculpt:
    return Sculpt(sculpt, _LEAST_SIZE * float(np.ptp(cage.mesh.positions, axis=0).max()))


def _unpacked(cage: SkinnedMesh, sculpt: MeshAsset, facts: Any, arrays: Mapping[str, NDArray[Any]]) -> Retopology:
    count, joints = len(finite(arrays["positions"], None, 3)), len(cage.skeleton.names)
    kept = len(indices(arrays["kept"], len(cage.mesh.positions), None))
    indices(arrays["roots"], len(cage.mesh.positions), count - kept)
    influences(arrays, joints, count)
    finite(arrays["skin_matrices"], joints, 3, 4)
    shape = WrappedShape(
        *(arrays[name].astype(int if arrays[name].dtype.kind == "i" else float) for name in WrappedShape._fields)
    )
    maps = {slot: TextureImage(f"skin_{slot}", arrays[f"{slot}_map"].tobytes()) for slot in _SLOTS}
    return Retopology(cage, sculpt, shape, maps, texts(facts["notes"]), arrays["made_for"])


def _stored_type(values: NDArray[Any]) -> str:
    return "<i4" if values.dtype.kind == "i" else "<f4"


def _topology(cage: SkinnedMesh) -> str:
    return hashlib.sha256(cage.mesh.faces.astype("<i4").tobytes()).hexdigest()


def _fingerprint(cage: SkinnedMesh, sculpt: MeshAsset, skin_matrices: Floats) -> Floats:
    """Return a few of the numbers of each. They are compared loosely, because machines round differently."""
    size, mesh = sculpt.size, cage.mesh
    rows = [mesh.positions / size, mesh.colours, cage.skeleton.positions / size, skin_matrices / (1, 1, 1, size)]
    rows += [cage.markings.ink, cage.markings.table] if cage.markings else []
    rows += [sculpt.positions / size, np.array([len(sculpt.faces)])]
    return np.concatenate([each[:: len(each) // _COMPARED + 1].ravel() for each in rows])
