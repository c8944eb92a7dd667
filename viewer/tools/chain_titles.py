"""Names a rig's chains for an artist, so that no two have the same title."""

import re
from collections import defaultdict
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from beastwright.core.anatomy.body import ChainType, noun_of, side_of
from beastwright.core.anatomy.parts.carried_torso import PLAIN_BONES
from beastwright.rig.chain_roles import ROLES
from beastwright.rig.controls.control_rig import ControlRig

_SIDES = {"_L": "left ", "_R": "right ", "": ""}
_NOUNS = {ChainType.FINGER: "finger", ChainType.TRAILING: "rib"}  # Their names start with their carriers'.
_TORSOS = (ChainType.SPINE, ChainType.TORSO)


class ChainTitle(NamedTuple):
    noun: str
    own: str
    """This tells it from the others of its owner, or else of the body: `hind leg`, `head 2`, `outer ear`."""
    side: str
    """It is empty if the owner has a side already."""
    owner: str | None
    """It is a part of this chain, as a finger is of an arm."""

    @property
    def sided(self) -> str:
        return _SIDES[self.side] + self.own


@lru_cache(maxsize=2)
def titles_of(rig: ControlRig) -> dict[str, ChainTitle]:
    """Return the titles by chain. Chains of one noun and owner are in order, with the left before the right."""
    alike = defaultdict[tuple[str, str | None], list[str]](list)
    for name, (role, parent, *_) in rig.members.items():
        owned = parent and role is not ChainType.HEAD and rig.members[parent].role is ROLES[role].belongs_to
        alike[_noun(rig, name), parent if owned else None].append(name)
    titles = {}
    for (noun, owner), names in alike.items():
        names.sort(key=lambda name: (len(_stem(name)), name))
        stems = list(dict.fromkeys(map(_stem, names)))
        words = _words(rig, noun, owner, names, stems)
        for name in names:
            side = "" if owner and side_of(owner) else side_of(name)
            titles[name] = ChainTitle(noun, words[stems.index(_stem(name))], side, owner)
    return titles


def chain_title(rig: ControlRig, chain: str) -> str:
    """Return a title such as `Left arm 2, finger 1`. The only one or pair of its kind has no number."""
    title = titles_of(rig)[chain]
    if title.owner and not is_only_head(rig, title.owner):
        return f"{chain_title(rig, title.owner)}, {title.sided}"
    return title.sided.capitalize()


def is_only_head(rig: ControlRig, chain: str) -> bool:
    return [head.chain for head in rig.heads] == [chain]


def with_own_parts(rig: ControlRig, chain: str) -> list[str]:
    """Return a chain and those that belong to it, as fingers do to an arm, and a head and its jaw to a neck."""
    role = rig.members[chain].role if chain else None
    own = [name for name, each in rig.members.items() if each.parent == chain and ROLES[each.role].belongs_to is role]
    return [chain, *(name for part in own for name in with_own_parts(rig, part))]


def plural(noun: str) -> str:
    return noun.capitalize() + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _noun(rig: ControlRig, chain: str) -> str:
    """An extra torso is called what the outliner calls it."""
    member = rig.members[chain]
    if member.role is not ChainType.TORSO:
        return _NOUNS.get(member.role) or noun_of(chain)
    if len(rig.skeleton.chains[chain]) != PLAIN_BONES + 1:
        return "segments"
    return "abdomen" if member.style == "rear" else "upper torso"


def _stem(name: str) -> str:
    return name.removesuffix(side_of(name))


def _words(rig: ControlRig, noun: str, owner: str | None, names: list[str], stems: list[str]) -> list[str]:
    """Return what each stem is called. A number that is in the names of its controls is kept."""
    if len(stems) == 1:
        return [noun]
    first, last = (rig.skeleton.positions[rig.skeleton.chains[name][0]] for name in (names[0], names[-1]))
    members = [rig.members[name] for name in names]
    on_torsos = all(rig.members[member.parent or "spine"].role in _TORSOS for member in members)
    if members[0].role is ChainType.LEG and on_torsos and (len(stems), len(names)) == (2, 4):
        return ["hind leg", "front leg"][:: 1 if first[2] <= last[2] else -1]
    if members[0].role is ChainType.EAR and owner and len(names) == len(stems) == 2:
        if side_of(owner):
            return ["outer ear", "inner ear"][:: 1 if abs(first[0]) >= abs(last[0]) else -1]
        return ["left ear", "right ear"][:: 1 if first[0] >= last[0] else -1]
    if not owner and (numbered := _as_in_design(rig, names, stems)):
        return [f"{noun} {number}" for number in numbered]
    numbers = [None if owner else re.search(r"\d+$", stem) for stem in stems]
    return [f"{noun} {number[0] if number else rank}" for rank, number in enumerate(numbers, 1)]


def _as_in_design(rig: ControlRig, names: list[str], stems: list[str]) -> list[str]:
    """Number the different heads or tails of the torso as the outliner does. The copies of one also get a letter.

    A neck has its head's number, and those that grow elsewhere come last.
    """
    heads = {head.neck: head.chain for head in rig.heads}
    parts = {_stem(name): rig.members[heads.get(name, name)].part for name in names}
    found = {part: re.fullmatch(r"(?:head|tail)(?:\.(\d+))?", part) for part in parts.values()}
    numbers = {part: int(match[1] or 0) + 1 for part, match in found.items() if match}
    if len(numbers) < 2:
        return []
    for part in found:
        numbers.setdefault(part, max(numbers.values()) + 1)
    copies = {part: [stem for stem in stems if parts[stem] == part] for part in found}
    return [
        f"{numbers[part]}{ascii_lowercase[copies[part].index(stem) % 26] if copies[part][1:] else ''}"
        for stem in stems
        for part in [parts[stem]]
    ]
