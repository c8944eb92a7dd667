"""Worker tasks that bind an artist's mesh. Only the workers import the readers and the solvers."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from beastwright.app.system import malloc
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.packed_binding import PackedBinding

if TYPE_CHECKING:
    from beastwright.core.fitting.search import Target
    from beastwright.rig.binding.align import Placement
    from beastwright.rig.binding.binding import Binding
    from beastwright.rig.binding.weight_painter import WeightPainter
    from beastwright.rig.skin_weights import Weights
    from beastwright.viewer.scene.model import RenderModel

MESH_SUFFIXES = (".obj", ".glb", ".gltf", ".stl", ".ply")


class BindResult(NamedTuple):
    bound: PackedBinding
    name: str
    notes: tuple[str, ...]
    import_options: ImportOptions
    placement: "Placement"
    automatic: "Weights"
    model: "RenderModel"
    painter: "WeightPainter"
    lost_touch_ups: int = 0
    """This many painted vertices of the replaced mesh could not pass their weights on."""


class BindConsent(NamedTuple):
    """It holds the artist's answers about the files that a mesh names outside its project."""

    allowed: tuple[Path, ...] = ()
    declined: tuple[Path, ...] = ()


def bind_file(
    genome: Genome, path: Path, import_options: ImportOptions, before: PackedBinding | None, decided: BindConsent
) -> BindResult | list[Path]:
    """Returns the bound mesh, or the files outside its project that the artist has to be asked about first."""
    from beastwright.rig.binding.binding import bind
    from beastwright.rig.binding.lost_paint import lost_touch_ups
    from beastwright.rig.importers.project_files import Consent, OutsideProjectError
    from beastwright.rig.importers.read_mesh import read_solid

    consent = Consent(decided.allowed)

    def unanswered() -> list[Path]:
        return [file for file in consent.withheld if file not in decided.declined]

    try:
        asset = read_solid(path, consent)
    except OutsideProjectError:
        if unanswered():
            return unanswered()
        raise
    if unanswered():
        return unanswered()
    binding = bind(genome, asset, import_options).with_paint_of(before, genome)
    return _bind_result(binding, binding.packed())._replace(lost_touch_ups=lost_touch_ups(before, binding, genome))


def bind_again(genome: Genome, bound: PackedBinding, import_options: ImportOptions) -> BindResult:
    from beastwright.core.mesh_asset.serialisation import unpack_mesh
    from beastwright.rig.binding.binding import bind

    binding = bind(genome, unpack_mesh(bound.asset), import_options, bound.paint)
    return _bind_result(binding, binding.packed(bound.asset))


def open_stored(genome: Genome, bound: PackedBinding) -> BindResult:
    from beastwright.rig.binding.binding import open_bound

    return _bind_result(open_bound(bound, genome), bound)


def read_target(path: Path, import_options: ImportOptions) -> "Target":
    from beastwright.core.fitting.search import target_of
    from beastwright.rig.importers.read_mesh import read_solid

    return target_of(read_solid(path, materials=False), import_options)


def _bind_result(binding: "Binding", bound: PackedBinding) -> BindResult:
    from beastwright.rig.binding.binding import LOOSE
    from beastwright.rig.binding.weight_painter import WeightPainter
    from beastwright.viewer.scene.build_model import build_bound_model

    asset, model, painter = binding.asset, build_bound_model(binding), WeightPainter(binding.placed, binding.skeleton)
    notes = (LOOSE, *asset.notes) if binding.loose else asset.notes
    malloc.release()
    return BindResult(
        bound, asset.name, notes, binding.import_options, binding.placement, binding.automatic, model, painter
    )
