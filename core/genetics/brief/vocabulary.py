"""Loads the words of briefs and their meanings from `assets/vocabulary.json`.

There, the key of an entry lists its synonyms. The first is its name.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from beastwright.core.files import read_json
from beastwright.core.genes.gene import Value
from beastwright.core.genetics.brief.shades import Shade
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.resources import asset_path

Genes = Mapping[str, Value | list[Value]]
"""These are set as a `Feature`'s are."""
Limits = Mapping[str, Value | list[Value]]
"""Each key, which has no indices, has a value, a minimum and a maximum, or a list of choices."""

ANIMAL = "animal"


@dataclass(frozen=True, eq=False)
class Theme:
    """A theme is an animal, or a soft word such as a habitat or a temperament. Its phrases are briefs themselves."""

    name: str
    group: str
    archetype: str = ""
    """An animal is built on this."""
    bodies: Sequence[str] = ()
    """These animals suit it."""
    weight: float = 1.0
    """This is how much its bodies and coats count against other themes'. An animal's is how often it is chosen."""
    dials: Mapping[str, float] = field(default_factory=dict)
    """The first is what the word is chiefly about. `size` is one too."""
    genes: Genes = field(default_factory=dict)
    has: str = ""
    """Every creature gets what this phrase says, before the `genes`."""
    extras: Sequence[str] = ()
    """Some creatures get one or two of these phrases."""
    coats: Sequence[str] = ()
    """Each creature gets one of these phrases."""
    strange: bool = False
    """Creatures get the bold ideas of aliens."""


@dataclass(frozen=True, eq=False)
class Noun:
    """A noun is a part, a covering or a pattern."""

    name: str
    part: str = ""
    """The creature must have a part of this type."""
    counted: bool = True
    """Numbers count that part."""
    counts: str = ""
    """Numbers set this gene."""
    genes: Limits = field(default_factory=dict)
    without: Limits | None = None
    """If there are any, a negation asks for these and leaves the part."""
    shapes: str = ""
    """Adjectives and colours apply to the type with this key, if it is not `part`."""
    colour: str = "own"
    """A colour becomes the part's own, or else this one of the coat's. If this is empty, it takes none."""


@dataclass(frozen=True, eq=False)
class Tone:
    lighter: float = 0.0
    brighter: float = 1.0
    alone: Shade = field(default_factory=Shade)
    """It means this without a colour."""
    glows: bool = False


@dataclass(frozen=True)
class Senses:
    """A word may have several senses, and its place in a phrase chooses among them."""

    role: str = ""
    """This is set for a word of grammar, such as `filler`, `no` or `or`."""
    alias: str = ""
    degree: float = 0.0
    numbers: tuple[float, ...] = ()
    times: int = 0
    metres: float = 0.0
    adjective: str = ""
    tone: Tone | None = None
    shade: Shade | None = None
    noun: Noun | None = None
    theme: Theme | None = None


def spelled(text: str) -> list[str]:
    """Split a phrase into words, without case, accents or the differences between British and American spelling."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    plain = re.sub(r"(?<=\w{3})our", "or", re.sub(r"['\u2019]s?\b", "", plain))
    return re.findall(r"\w+", re.sub(r"(?<=\w{3})is(?=ed?\b)", "iz", plain).replace("gray", "grey"))


@cache
def section(name: str) -> Any:
    return _document()[name]


@cache
def lexicon() -> dict[str, Senses]:
    """Return the senses of every word and phrase, by its spelling."""
    found: dict[str, Senses] = {}
    for synonyms, senses in _entries():
        for synonym in synonyms.split(", "):
            key = " ".join(spelled(synonym))
            found[key] = replace(found.get(key, Senses()), **senses)
    return found


@cache
def known_words() -> list[str]:
    """Return the words and phrases as the vocabulary spells them, without those of grammar."""
    return sorted({word for synonyms, senses in _entries() if "role" not in senses for word in synonyms.split(", ")})


@cache
def animal(name: str) -> Theme:
    """An archetype is an animal even if its name is a wider word, as `bird` is."""
    theme = lexicon()[" ".join(spelled(name))].theme
    return theme if theme and theme.group == ANIMAL else Theme(name, ANIMAL, name)


@cache
def _document() -> Any:
    return read_json(asset_path("vocabulary.json"))


def _entries() -> Iterator[tuple[str, dict[str, Any]]]:
    def named(entries: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
        return ((synonyms, synonyms.partition(", ")[0], entry) for synonyms, entry in entries.items())

    for name in archetype_names():
        yield name, {"theme": Theme(name, ANIMAL, name)}
    for role, synonyms in section("grammar").items():
        yield synonyms, {"role": role}
    for sense in ("alias", "degree", "times", "metres"):
        yield from ((synonyms, {sense: value}) for synonyms, value in section(sense).items())
    yield from ((synonyms, {"numbers": (value,)}) for synonyms, value in section("number").items())
    yield from ((synonyms, {"adjective": name}) for synonyms, name, _ in named(section("adjective")))
    yield from ((synonyms, {"shade": _shade(entry)}) for synonyms, entry in section("colour").items())
    for synonyms, entry in section("tone").items():
        yield synonyms, {"tone": Tone(**entry | {"alone": _shade(entry["alone"])})}
    yield from ((synonyms, {"noun": Noun(name, **entry)}) for synonyms, name, entry in named(section("noun")))
    for group, entries in section("theme").items():
        for synonyms, name, entry in named(entries):
            own = {"archetype": name} if group == ANIMAL else {}
            yield synonyms, {"theme": Theme(name, group, **own | entry | {"bodies": entry.get("bodies", "").split()})}


def _shade(entry: str | list[float]) -> Shade:
    """An entry is a hex colour, or the ranges of lightness, chroma and (if it has one) hue in degrees."""
    if isinstance(entry, str):
        return Shade.from_hex(entry)
    dark, light, weak, strong, *hues = entry
    first, last = map(math.radians, hues or (-180, 180))
    return Shade((dark, light), (weak, strong), (first + last) / 2 % math.tau, (last - first) / 2)
