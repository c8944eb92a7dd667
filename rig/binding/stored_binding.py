"""Reads and checks what a pool holds of a binding. `Binding.packed` writes it."""

from typing import Any, NamedTuple, Self

import numpy as np

from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.packed_binding import RETOPOLOGY, PackedBinding
from beastwright.core.mesh_asset.serialisation import unpack, unpack_mesh
from beastwright.core.mesh_asset.stored_values import finite, indices, influences, reporting_damage, require, texts
from beastwright.core.scenery.scenery import Scenery
from beastwright.core.vectors import Floats
from beastwright.rig.binding.align import Placement
from beastwright.rig.binding.sculpt_pose import SculptPose
from beastwright.rig.binding.unposing import Unposed
from beastwright.rig.skin_weights import Weights, normalise


class StoredBinding(NamedTuple):
    import_options: ImportOptions
    placement: Placement
    scenery: Scenery
    divided: bool
    """A mesh that release 0.1.0 bound has not been searched for scenery."""
    joint_names: tuple[str, ...]
    joint_positions: Floats
    automatic: Weights
    gap: float
    pose: SculptPose | None
    unposed: Unposed | None
    retopology: bytes

    @classmethod
    def read(cls, bound: PackedBinding) -> Self:
        asset, (facts, arrays) = unpack_mesh(bound.asset), unpack(bound.binding)
        with reporting_damage():
            options, names = _options(facts), texts(facts["joints"])
            scenery = Scenery.from_stored(asset, facts.get("scenery"), arrays, options.scenery)
            places, count = finite(arrays["places"], len(names), 3), len(scenery.body.positions)
            require(np.ptp(places) > 0)
            pose = unposed = None
            if "pose" in facts:
                finite(arrays["pose"], 2, len(names), 7)
                pose, unposed = SculptPose.from_arrays(str(facts["pose"]), arrays), _unposed(arrays, scenery.body)
                count += len(unposed.patches.rim) + len(unposed.patches.inner)
            weights, gap = normalise(*influences(arrays, len(names), count)), float(facts["gap"])
            placement, wrapped = _placement(facts["placement"]), arrays.get(RETOPOLOGY, np.zeros(0)).tobytes()
            return cls(
                options, placement, scenery, "scenery" in facts, names, places, weights, gap, pose, unposed, wrapped
            )


def stored_options(bound: PackedBinding) -> ImportOptions:
    with reporting_damage():
        return _options(unpack(bound.binding)[0])


def _options(facts: Any) -> ImportOptions:
    options = ImportOptions.from_fields(facts["hints"])
    finite([options.turn, options.shift], 2, 3)
    require(finite(options.size) > 0)
    return options


def _placement(fields: Any) -> Placement:
    placement = Placement.from_fields(fields)
    axes = finite(placement.orientation, 2, 3)
    require(np.allclose(axes @ axes.T, np.eye(2), atol=1e-3) and finite(placement.scale) > 0)
    finite(placement.offset, 3)
    return placement


def _unposed(arrays: Any, body: MeshAsset) -> Unposed:
    count = len(finite(arrays["unposed"], len(body.positions), 3))
    rim, inner = indices(arrays["patch_rim"], count, None), finite(arrays["patch_inner"], None, 3)
    indices(arrays["webs"], len(body.faces), None)
    indices(arrays["patch_faces"], len(rim) + len(inner), None, 3)
    indices(arrays["patch_sources"], count, len(inner))
    return Unposed.from_arrays(arrays)
