"""The locks as an artist sees them: one padlock for each part, which is open or is locked to one creature."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.breeding.gene_mask import PARTS, SIZE
from beastwright.core.genetics.breeding.locks import COVERING_KEYS, DIAL_KEYS
from beastwright.core.genetics.schema import CREATURE

COVERING, DIALS = "coat.covering", "dials"
TITLES = PARTS | {COVERING: "Covering", DIALS: "Dials"}
_MOST_NAMED = 5
_GROUPS = {COVERING: COVERING_KEYS, DIALS: DIAL_KEYS}

Donors = Mapping[str, int]
"""This maps the key of each lock to the id of a creature."""


def own_padlocks(root: Part) -> list[str]:
    """Return the padlocks of the parts that a creature has."""
    worn = {SIZE, *parts_by_type(root)} - (set() if root.many("head") else {"neck"})
    return [key for key in TITLES if key in worn or (key == DIALS and any(root[name] != NEUTRAL for name in DIAL_KEYS))]


def padlocks_shown(locks: Donors, own: Iterable[Sequence[str]]) -> list[str]:
    """Given each creature's own padlocks, return those that any has, and any other that has been locked."""
    worn = {key for keys in own for key in keys}
    varying_only = holder(locks, DIALS) is not None  # That also locks the parts that nobody has.
    return [key for key in TITLES if key in worn or (key in locks and (key == COVERING or not varying_only))]


def described(locks: Donors, name_of: Callable[[int], str]) -> str:
    """Say what is locked to whom, as in `Gorax's head, tail; Vela's coat`."""
    titles = defaultdict[int, list[str]](list)
    for key, title in TITLES.items():
        if (donor := holder(locks, key)) is not None and ("." not in key or locks.get(key.partition(".")[0]) != donor):
            titles[donor].append(title.lower())
    listed = {donor: ", ".join(each) if len(each) <= _MOST_NAMED else "parts" for donor, each in titles.items()}
    return "; ".join(f"{name_of(donor)}'s {parts}" for donor, parts in listed.items())


def holder(locks: Donors, padlock: str) -> int | None:
    """Return the creature that a padlock is locked to, on its own or with the part that carries it."""
    keys = (*_GROUPS.get(padlock, (padlock, f"{padlock}.*")), padlock.partition(".")[0])
    return next((locks[key] for key in keys if key in locks), None)


def toggled(locks: Donors, padlock: str, creature: int, shown: Sequence[str]) -> dict[str, int]:
    """Lock a padlock to a creature, or open it if it is. Once all of those `shown` are open, no lock is left."""
    former, outer, own = holder(locks, padlock), padlock.partition(".")[0], _GROUPS.get(padlock, (padlock,))
    new = {
        key: donor
        for key, donor in locks.items()
        if key not in own and not (key.startswith(f"{padlock}.") and donor in (former, creature))
    }
    if former != creature:
        return new | dict.fromkeys(own, creature)
    if outer in new:  # The rest of the carrier stays locked. A coat cannot be locked without its covering.
        rest = [f"{outer}.*", *(kind.key for kind in CREATURE.child_types[outer].parts if kind.key != padlock)]
        new = dict.fromkeys(() if padlock == COVERING else rest, new.pop(outer)) | new
    return new if any(holder(new, key) is not None for key in shown) else {}
