"""Decides which of a creature's work goes into an export, and so which file the export may replace."""

from dataclasses import replace
from pathlib import Path

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.build import build_body
from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.digests import digest
from beastwright.core.marks import Mark
from beastwright.rig.export_options import FORMATS, ExportOptions
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.exporters.output_paths import Destination
from beastwright.rig.exporters.work_digests import work_in
from beastwright.rig.importers.export_record import ExportRecord


def exported_part(creature: Creature, options: ExportOptions, body: Body | None = None) -> Creature:
    """Returns the creature with only the poses, clips and mesh that the export holds, and without its mark."""
    animation = creature.animation
    if options.static:
        animation = Animation(None if options.controls else animation.pose)
    elif not FORMATS[options.format].holds_clips:
        animation = Animation()
    elif animation and (options.clips is not None or options.controls or FORMATS[options.format].one_clip):
        animation = ExportClips(creature, options, body or build_body(creature.genome)).animation
    bound = creature.bound if options.geometry == "mesh" else None
    return replace(creature, animation=animation, bound=bound, mark=Mark())


def record_of(part: Creature, options: ExportOptions) -> ExportRecord:
    more = []
    if options.source:
        more.append("source:")
    if options.controls:
        more.append("pose:" + digest({name: list(map(float, numbers)) for name, numbers in options.controls.items()}))
    return ExportRecord(work_in(part).union(more), part.bound is not None)


def export_path(destination: Destination, creature: Creature, options: ExportOptions) -> Path:
    def work() -> frozenset[str]:
        return record_of(exported_part(creature, options), options).work

    return destination.path(creature.name + options.ending, options.format, work)
