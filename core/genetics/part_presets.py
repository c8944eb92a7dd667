"""The parts that the designer's palette offers, which are listed in `assets/parts.json`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from beastwright.core.files import read_json
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome, default_part
from beastwright.core.genetics.part_cursor import cursor_at
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE
from beastwright.core.resources import asset_path


@dataclass(frozen=True, eq=False)
class PartPreset:
    title: str
    group: str
    kind: PartType
    part: Part | None = None
    """A preset with no genes of its own copies the creature's part of this type."""
    at_tip: str = ""
    """It is `fork` or `hand` if the preset reshapes the end of a limb that it is put on."""
    bounds: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """A torso that takes over the heads brings these genes within a minimum and a maximum, so that they suit it."""

    @property
    def picture_name(self) -> str:
        return f"{self.title.lower().replace(' ', '_')}.webp"

    def part_for(self, root: Part) -> Part:
        """A copy is attached as usual, and leaves behind what its original only happens to carry."""
        plain = default_part(self.kind)
        own = (each.part for each in cursor_at(root, "").walk() if each.kind is self.kind)
        if self.part or not (like := next(own, None)):
            return self.part or plain
        attachment = {gene.name: gene.default for gene in self.kind.attachment}
        attachment |= {"site": 0} if "site" in like.values else {}  # The copy of a whisker grows where it is put.
        parts = {kind.name: like.many(kind.name) for kind in self.kind.parts} | {"colour": like.many("colour")}
        return Part({**like.values, **attachment}, parts)


@cache
def part_presets() -> tuple[PartPreset, ...]:
    """A type that the file leaves out is offered with its default genes, at the end."""
    presets = []
    for group, entries in read_json(asset_path("parts.json")).items():
        for title, entry in entries.items():
            kind = CREATURE.child_types[entry.pop("type")]
            at_tip, bounds = entry.pop("at tip", ""), entry.pop("bounds", {})
            genes = {f"{kind.key_step(0)}.{name}": value for name, value in entry.items()}
            part = Genome.from_genes({f"{kind.name}.count": 1, **genes}).root.one(kind.name) if genes else None
            presets.append(PartPreset(title, group, kind, part, at_tip, bounds))
    missing = [kind for kind in ATTACHABLE.values() if all(preset.kind is not kind for preset in presets)]
    return (*presets, *(PartPreset(kind.label, presets[-1].group, kind) for kind in missing))
