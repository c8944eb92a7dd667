"""Presets that a new creature may be given, such as a ram's horns, and the body types that each suits."""

from dataclasses import dataclass
from functools import cache

from beastwright.core.anatomy.layout.plan_adjustments import is_fish
from beastwright.core.files import read_json
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.schema import LEG_STYLE
from beastwright.core.resources import asset_path


@dataclass(frozen=True, eq=False)
class Feature:
    site: str
    """A creature gets at most one feature for its head, one for its back and one for its tail."""
    suits: frozenset[str]
    model: Part
    """This is a default creature with the feature's genes set."""
    keys: frozenset[str]
    """These are the keys of its genes. A count stands for the whole list of parts."""

    def on(self, root: Part) -> Part:
        return self._overlaid(root, self.model, "")

    def _overlaid(self, part: Part, model: Part, prefix: str) -> Part:
        parts = {}
        for name in {**part.parts, **model.parts}:
            items = part.many(name)
            if f"{prefix}{name}.count" in self.keys:
                parts[name] = model.many(name)
            elif any(key.startswith(f"{prefix}{name}.") for key in self.keys):
                parts[name] = tuple(self._overlaid(item, model.one(name), f"{prefix}{name}.") for item in items)
        values = {name: model[name] for name in part.values if prefix + name in self.keys}
        return part.with_values(**values).with_parts(**parts)


@cache
def features() -> tuple[Feature, ...]:
    return tuple(
        Feature(
            entry["site"], frozenset(entry["suits"]), Genome.from_genes(entry["genes"]).root, frozenset(entry["genes"])
        )
        for entry in read_json(asset_path("features.json")).values()
    )


def body_type(root: Part) -> str:
    """Return fish, serpent, bug or spider; upright or strider on two legs; or squat, low, hulk or beast on more."""
    legs = root.many("leg")
    if not legs:
        return "fish" if is_fish(root) else "serpent"
    if LEG_STYLE.chosen(legs[0]) == "arachnid":
        return "spider" if len(legs) > 3 else "bug"
    if len(legs) == 1:
        return "upright" if root.one("torso")["posture"] > 0.6 else "strider"
    if legs[0]["squat"] > 0.4:
        return "squat"
    if max(leg["length"] for leg in legs) < 0.68:
        return "low"
    return "hulk" if root.one("torso")["girth"] > 0.235 else "beast"
