"""All that goes into one export, whatever its format."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats, dot
from beastwright.rig.animation.clip_library import SampledClip
from beastwright.rig.exporters.options import ExportOptions
from beastwright.rig.importers.export_record import ExportRecord
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights


class SkinData(NamedTuple):
    skeleton: Skeleton
    weights: Weights
    takes: Iterable[SampledClip]

    def keys(self, take: SampledClip) -> tuple[Floats, Floats]:
        """Quaternions (frames, j, 4) that never change sign, and translations, in the parents' spaces."""
        rotations, translations = self.skeleton.local(take.world_pose)
        steps = dot(rotations, np.concatenate([self.skeleton.rotations[None], rotations[:-1]]))
        return rotations * np.cumprod(np.where(steps < 0, -1, 1), axis=0)[..., None], translations

    @property
    def amounts(self) -> Floats:
        """The weights in single precision, with the strongest taking up the rounding."""
        rounded = self.weights.amounts.astype(np.float32)
        rounded[:, 0] = 1 - rounded[:, 1:].sum(axis=1, dtype=float)
        return rounded


class ExportData(NamedTuple):
    name: str
    asset: MeshAsset
    skin_data: SkinData | None
    """None for a static mesh."""
    source: dict[str, Any] | None
    """The creature's document, if it is to be embedded."""
    record: ExportRecord
    options: ExportOptions


class ExportFiles(NamedTuple):
    by_name: dict[str, bytes]
    notes: tuple[str, ...] = ()
