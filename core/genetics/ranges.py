"""The artist's bounds on sampling and mutation, and the `.ranges` file that holds them."""

import difflib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from beastwright.core.errors import FileError, GeneError, quoted
from beastwright.core.files import dump_json, read_json, versioned, write_atomically
from beastwright.core.genes.builders import MAX_COPIES, count
from beastwright.core.genes.gene import Gene
from beastwright.core.genetics.schema import GENES, LEG_STYLES
from beastwright.core.resources import asset_names, asset_path
from beastwright.core.validation import OBJECT

VERSION = 1
_USUAL_CHANCES = {"biped": 18.0, "digitigrade": 70.0, "arachnid": 12.0}

ODDITIES = count(
    "Oddities",
    "How many things about its body plan no ordinary animal has, such as three heads or a hand on its tail.",
    0, (0, 3), (0, 6), "structure.oddities",
)  # fmt: skip
COPIES = count(
    "Copies", "How many parts form a ring or a fan.", 3, (3, MAX_COPIES), (3, MAX_COPIES), "structure.copies"
)
RANGED: dict[str, Gene] = {
    gene.key: replace(gene, usual=gene.limits) if gene.optional or gene.key == "tail.count" else gene
    for gene in (ODDITIES, COPIES, *GENES.values())
    if not gene.choices
}
"""A range may bound these. A gene that only a strange body plan changes is unbounded by default."""


@dataclass(frozen=True)
class Ranges:
    """Ranges give a minimum and maximum for each gene, and the chance of each leg style.

    `bounds` is keyed without indices, such as `leg.count` or `leg.width`; a gene that is left out
    keeps its usual range. The count of a part that belongs on the torso bounds the whole creature's, copies
    included. `leg_styles` holds weights, and a style that is left out never appears.
    """

    bounds: Mapping[str, Sequence[float]] = field(default_factory=dict)
    leg_styles: Mapping[str, float] = field(default_factory=lambda: _USUAL_CHANCES)

    def __post_init__(self) -> None:
        bounds = {key: _checked_bound(key, bound) for key, bound in self.bounds.items()}
        object.__setattr__(self, "bounds", {key: b for key, b in bounds.items() if b != RANGED[key].usual})
        object.__setattr__(self, "leg_styles", _checked_chances(self.leg_styles))

    def of(self, gene: Gene) -> tuple[float, float]:
        low, high = self.bounds.get(gene.key, gene.usual)
        return low, high

    def chances(self) -> list[float]:
        """Return the probability of each leg style, in the order of the style gene's choices."""
        total = sum(self.leg_styles.values())
        return [self.leg_styles[style] / total for style in LEG_STYLES]

    def to_document(self) -> dict[str, Any]:
        return {
            "format": "beastwright.ranges",
            "version": VERSION,
            "leg_styles": dict(self.leg_styles),
            "bounds": {key: list(bound) for key, bound in self.bounds.items()},
        }

    @classmethod
    def from_document(cls, document: Any, source: str) -> Self:
        fields = versioned(document, "ranges", VERSION, source)
        try:
            bounds = OBJECT.read(fields.get("bounds", {}), '"bounds"')
            return cls(bounds, OBJECT.read(fields.get("leg_styles", _USUAL_CHANCES), '"leg_styles"'))
        except (FileError, GeneError) as error:
            raise FileError(f"{source}: {error}") from error


def preset_names() -> list[str]:
    """Return the names of the range presets that ship with Beastwright."""
    return asset_names("ranges", ".ranges")


def load_ranges(source: str | PathLike[str]) -> Ranges:
    """Load ranges from a preset's name or a `.ranges` file."""
    preset = source.lower() if isinstance(source, str) else None
    path = asset_path("ranges", f"{preset}.ranges") if preset in preset_names() else Path(source)
    if not path.suffix and not path.is_file():
        raise FileError(f"{path} is neither a ranges file nor a preset. Use one of {', '.join(preset_names())}.")
    return Ranges.from_document(read_json(path), str(path))


def save_ranges(ranges: Ranges, path: str | PathLike[str]) -> None:
    write_atomically(Path(path), dump_json(ranges.to_document()))


def _checked_bound(key: str, bound: object) -> tuple[float, float]:
    if key not in RANGED:
        near = difflib.get_close_matches(str(key)[:200], RANGED, n=1)
        raise GeneError(f"{quoted(key)} has no range; " + (f"did you mean {near[0]}?" if near else "remove it."))
    if not isinstance(bound, list | tuple) or len(bound) != 2:
        raise GeneError(f"the range of {key} is {quoted(bound)}; use [minimum, maximum].")
    low, high = (RANGED[key].checked(end, key) for end in bound)
    if low > high:
        raise GeneError(f"the minimum of {key} ({low:g}) is above its maximum ({high:g}); swap them.")
    return low, high


def _checked_chances(chances: Mapping[str, object]) -> dict[str, float]:
    weights = dict.fromkeys(LEG_STYLES, 0.0)
    for style, weight in chances.items():
        if style not in weights:
            raise GeneError(f"{quoted(style)} is not a leg style; use {', '.join(LEG_STYLES)}.")
        if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 <= weight <= 100:
            raise GeneError(f"the chance of {style} legs is {quoted(weight)}; use 0 to 100.")
        weights[style] = float(weight)
    if math.isclose(sum(weights.values()), 0):
        raise GeneError("every leg style has a chance of 0; raise one.")
    return weights
