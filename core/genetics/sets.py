"""A set: one creature at several ages and in several roles, each in several colourways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from beastwright.core.anatomy.dials.expression import true_size
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genes.part import Part
from beastwright.core.genetics.colourways import colourways_for
from beastwright.core.genetics.dials import with_dial
from beastwright.core.genetics.editing import validated
from beastwright.core.genetics.roles import ROLES
from beastwright.core.name_rules import MAX_NAME

_AGES = {"Adult": 0.5, "Baby": 0.08, "Juvenile": 0.28, "Ancient": 1.0, "Adolescent": 0.4, "Elder": 0.75}
"""A set of so many ages has the first of these. The values are those of the dial."""
USUAL_AGES, MOST_AGES, MOST_COLOURWAYS = 3, len(_AGES), 8
OWN_COLOURS, _NO_ROLE = "Original", "Common"
_SMALLEST_ADULT = 0.04  # metres. No creature is built at less than half of this.
_GROWN_UP_CUTENESS, _OUTGROWN = 0.6, 0.85  # An adult loses this fraction of any cuteness above the first.
Variation = Callable[[Part], Part]


def age_names(count: int) -> list[str]:
    """The youngest comes first."""
    return sorted(list(_AGES)[:count], key=_AGES.__getitem__)


@dataclass(frozen=True, kw_only=True)
class SetOptions:
    ages: int | Sequence[str] = 1
    """It is a number of ages, or their names. With 1 or no names, the creature keeps its own age."""
    colourways: int = 1
    """The first is the creature's own colours."""
    roles: bool = False

    def __post_init__(self) -> None:
        for name in () if isinstance(self.ages, int) else self.ages:
            if name.title() not in _AGES:
                choices = ", ".join(age_names(MOST_AGES)).lower()
                raise BeastwrightError(f"There is no age {quoted(name)}. Use a number, or some of {choices}.")
        ages = self.ages if isinstance(self.ages, int) else 1
        for what, count, most in (("ages", ages, MOST_AGES), ("colourways", self.colourways, MOST_COLOURWAYS)):
            if not 1 <= count <= most:
                raise BeastwrightError(f"A set cannot have {count} {what}. Use 1 to {most}.")

    @property
    def named_ages(self) -> list[str]:
        """The youngest comes first. There are none if the creature keeps its own age."""
        if isinstance(self.ages, int):
            return age_names(self.ages) if self.ages > 1 else []
        return sorted({name.title() for name in self.ages}, key=_AGES.__getitem__)

    @property
    def forms(self) -> dict[str, Variation]:
        """Return the ages and the roles by name. Roles are those of the adult, if there are ages."""
        ages: dict[str, Variation] = {name: partial(_aged, name) for name in self.named_ages}
        roles: dict[str, Variation] = {name: role.on for name, role in ROLES.items()} if self.roles else {}
        if ages:
            return ages | {name: partial(_grown_into, role) for name, role in roles.items()}
        return {"Runt": roles["Runt"], _NO_ROLE: _unchanged} | roles if roles else {"": _unchanged}

    @property
    def count(self) -> int:
        return len(self.forms) * self.colourways


def make_set(original: Creature, options: SetOptions) -> dict[str, Creature]:
    """Return the members by labels such as `Mint Baby`, one colourway after another. They are its children."""
    root, members = original.genome.root, {}
    if options.named_ages and true_size(_aged("Adult", root)) < _SMALLEST_ADULT:
        raise BeastwrightError(
            f"{original.name} is too small to have smaller young. Make it {_SMALLEST_ADULT} m or more."
        )
    coats = {OWN_COLOURS: root} | {each.name: each.on(root) for each in colourways_for(root, options.colourways - 1)}
    for colourway, coloured in coats.items():
        for form, varied in options.forms.items():
            label = form if form and colourway == OWN_COLOURS else f"{colourway} {form}".strip()
            name = f"{original.name[: MAX_NAME - len(label) - 1]} {label}"
            members[label] = Creature.child_of([original], name, validated(varied(coloured)))
    return members


def _unchanged(root: Part) -> Part:
    return root


def _aged(age: str, root: Part) -> Part:
    """A very cute creature has a youngster's proportions already, so it loses some of its cuteness as it grows up."""
    grown = min(max(_AGES[age] - _AGES["Baby"], 0) / (_AGES["Adult"] - _AGES["Baby"]), 1)
    cuteness = root["cuteness"] - _OUTGROWN * grown * max(root["cuteness"] - _GROWN_UP_CUTENESS, 0)
    return with_dial(with_dial(root, "cuteness", round(cuteness, 3)), "age", _AGES[age])


def _grown_into(role: Variation, root: Part) -> Part:
    return role(_aged("Adult", root))
