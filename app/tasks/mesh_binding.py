"""Worker tasks that bind an artist's mesh. Only the workers import the readers and the solvers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from beastwright.core import malloc
from beastwright.core.animation import Pose
from beastwright.core.creature import Creature
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.vectors import Ints
from beastwright.rig.binding.joint_handles import JointMove

if TYPE_CHECKING:
    from beastwright.core.scenery.piece import PieceSummary
    from beastwright.rig.binding.align import Placement
    from beastwright.rig.binding.binding import Binding
    from beastwright.rig.binding.sculpt_pose import SculptPose
    from beastwright.rig.binding.weight_painter import WeightPainter
    from beastwright.rig.skin_weights import Weights
    from beastwright.viewer.scene.model import RenderModel

_SPLIT = "The base or props are left off the rig. You can change that in the Scenery tab."


class BindResult(NamedTuple):
    genome: Genome
    bound: PackedBinding
    name: str
    notes: tuple[str, ...]
    import_options: ImportOptions
    placement: "Placement"
    pieces: tuple["PieceSummary", ...]
    pose: "SculptPose | None"
    automatic: "Weights"
    paint_numbers: Ints
    model: "RenderModel"
    sculpt_model: "RenderModel"
    painter: "WeightPainter | None"
    """A wrapped skin has the creature's own weights, which are not painted."""
    lost_touch_ups: int = 0
    """This many painted vertices of the replaced mesh could not pass their weights on."""
    new_pose: Pose | None = None
    """Once joints have moved, this pose gives the sculpt's shape."""


class BindConsent(NamedTuple):
    """It holds the artist's answers about the files that a mesh names outside its project."""

    allowed: tuple[Path, ...] = ()
    declined: tuple[Path, ...] = ()


def bind_file(
    creature: Creature, path: Path, import_options: ImportOptions, decided: BindConsent
) -> BindResult | list[Path]:
    """Returns the bound mesh, or the files outside its project that the artist has to be asked about first."""
    from beastwright.rig.binding.binding import bind
    from beastwright.rig.binding.lost_paint import lost_touch_ups
    from beastwright.rig.importers.project_files import Consent, OutsideProjectError
    from beastwright.rig.importers.read_mesh import read_solid

    genome, before, consent = creature.genome, creature.bound, Consent(decided.allowed)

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
    binding = bind(genome, asset, import_options, animation=creature.animation).with_paint_of(before, genome)
    lost = lost_touch_ups(before, binding, genome)
    return _bind_result(genome, binding, binding.packed())._replace(lost_touch_ups=lost)


def bind_again(creature: Creature, bound: PackedBinding, import_options: ImportOptions) -> BindResult:
    """If only the wrapped skin is turned on or off, the mesh keeps its place and its weights."""
    from beastwright.rig.binding.binding import bind, open_bound, stored_scenery
    from beastwright.rig.binding.stored_binding import stored_options

    genome, before = creature.genome, stored_options(bound)
    if import_options == replace(before, retopologise=not before.retopologise):
        binding = replace(open_bound(bound, genome, retopology=False), import_options=import_options).wrapped(genome)
    else:
        binding = bind(genome, stored_scenery(bound, import_options), import_options, bound.paint, creature.animation)
    return _bind_result(genome, binding, binding.packed(bound.asset))


def move_joints(genome: Genome, bound: PackedBinding, moves: Sequence[JointMove | None]) -> BindResult:
    from beastwright.rig.binding.binding import open_bound
    from beastwright.rig.binding.joint_edits import with_joints_moved

    genome, binding, pose = with_joints_moved(open_bound(bound, genome, retopology=False), genome, moves)
    return _bind_result(genome, binding, binding.packed(bound.asset))._replace(new_pose=pose)


def open_stored(genome: Genome, bound: PackedBinding) -> BindResult:
    from beastwright.rig.binding.binding import open_bound

    return _bind_result(genome, open_bound(bound, genome), bound)


def _bind_result(genome: Genome, binding: "Binding", bound: PackedBinding) -> BindResult:
    from beastwright.rig.binding.weight_painter import WeightPainter
    from beastwright.viewer.scene.build_model import build_bound_model
    from beastwright.viewer.scene.sculpt_model import build_sculpt_model

    model, split = build_bound_model(binding), () if binding.scenery.body is binding.asset else (_SPLIT,)
    result = BindResult(
        genome,
        bound,
        binding.asset.name,
        (*split, *binding.notes, *binding.asset.notes),
        binding.import_options,
        binding.placement,
        binding.scenery.summaries(),
        binding.pose,
        binding.automatic,
        binding.paint_numbers,
        model,
        build_sculpt_model(binding, model),
        None if binding.retopology else WeightPainter(binding.placed, binding.skeleton),
    )
    malloc.release()
    return result
