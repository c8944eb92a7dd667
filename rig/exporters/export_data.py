"""The data that every format's writer takes and returns."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats, dot
from beastwright.rig.animation.clip_library import SampledClip
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.importers.export_record import ExportRecord
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights


class SkinData(NamedTuple):
    skeleton: Skeleton
    weights: Weights
    sampled_clips: Iterable[SampledClip]

    def keys(self, clip: SampledClip) -> tuple[Floats, Floats]:
        """Returns quaternions (frames, j, 4) that never change sign, and translations, in the parents' spaces."""
        rotations, translations = self.skeleton.local(clip.world_pose)
        steps = dot(rotations, np.concatenate([self.skeleton.rotations[None], rotations[:-1]]))
        return rotations * np.cumprod(np.where(steps < 0, -1, 1), axis=0)[..., None], translations

    @property
    def amounts(self) -> Floats:
        """The weights are rounded to single precision, and the strongest absorbs the rounding error."""
        rounded = self.weights.values.astype(np.float32)
        rounded[:, 0] = 1 - sum(rounded.T[1:].astype(float))
        return rounded


class LowerLod(NamedTuple):
    """It has the materials and the skeleton of the first level of detail."""

    asset: MeshAsset
    weights: Weights


class NamedMesh(NamedTuple):
    name: str
    asset: MeshAsset
    skin_data: SkinData | None


class ExportData(NamedTuple):
    name: str
    asset: MeshAsset
    skin_data: SkinData | None  # A static mesh has none.
    source: dict[str, Any] | None  # This is the creature's document, if it is to be embedded.
    record: ExportRecord
    options: ExportOptions
    lower_lods: tuple[LowerLod, ...] = ()
    scenery: tuple[MeshAsset, ...] = ()  # These static pieces have the materials of `asset`.
    rig: dict[str, Any] | None = None  # This describes the controls, for the Blender add-on.

    def losses(self, of_mesh: Callable[[MeshAsset], tuple[str, ...]]) -> tuple[str, ...]:
        """Returns what a format leaves out of the creature and of its scenery."""
        return tuple(dict.fromkeys(note for asset in (self.asset, *self.scenery) for note in of_mesh(asset)))

    def scenery_meshes(self) -> list[NamedMesh]:
        return [NamedMesh(f"{self.name}_{asset.name}", asset, None) for asset in self.scenery]

    def meshes(self, only_name: str) -> list[NamedMesh]:
        """Returns the levels of detail, from `NAME_LOD0`. If there is just one, it is called `only_name`."""
        if not self.lower_lods:
            return [NamedMesh(only_name, self.asset, self.skin_data)]
        return [NamedMesh(f"{self.name}_LOD0", self.asset, self.skin_data)] + [
            NamedMesh(f"{self.name}_LOD{lod}", asset, self.skin_data and self.skin_data._replace(weights=weights))
            for lod, (asset, weights) in enumerate(self.lower_lods, 1)
        ]


class ExportFiles(NamedTuple):
    by_name: dict[str, bytes]
    notes: tuple[str, ...] = ()
