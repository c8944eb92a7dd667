"""Tasks that import their code in the worker, so that the caller need not load the meshing libraries."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from beastwright.core import malloc

if TYPE_CHECKING:
    from beastwright.core.genes.part import Part
    from beastwright.core.genetics.genome import Genome
    from beastwright.core.mesh_asset.packed_binding import PackedBinding
    from beastwright.rig.export_options import Geometry
    from beastwright.viewer.scene.clip_playback import BakedClip
    from beastwright.viewer.scene.model import RenderModel
    from beastwright.viewer.tools.design_handles import HandlePath, PartRef


def build_model_task(
    genome: "Genome",
    geometry: "Geometry",
    draft: bool,
    rigged: bool = False,
    bound: "PackedBinding | None" = None,
    refined: bool = False,
    editable: bool = True,
) -> "RenderModel":
    from beastwright.core.records import replace
    from beastwright.viewer.scene.build_model import build_model

    model = build_model(genome, geometry, draft, rigged, bound, refined, editable)
    if refined and not editable:  # The grid keeps 25 of these.
        model = replace(model, surface=model.surface.quantised())
    if refined or not draft:
        malloc.release()
    return model


def bake_clip_task(genome: "Genome", clip: str) -> "BakedClip":
    from beastwright.viewer.scene.build_model import bake_clip

    return bake_clip(genome, clip)


def trace_handle_path(genomes: Mapping[float, "Genome"], start: float, part: "PartRef", along: float) -> "HandlePath":
    from beastwright.viewer.tools.handle_paths import trace

    return trace(genomes, start, part, along)


def find_inactive_genes(root: "Part", key: str) -> frozenset[str]:
    from beastwright.app.tasks.inactive_genes import inactive_genes

    return inactive_genes(root, key)
