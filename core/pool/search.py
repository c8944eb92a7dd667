"""Finds and sorts the creatures of a pool."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.analysis.feature_vector import COLUMNS, WEIGHTS, count_feature
from beastwright.core.genetics.analysis.inventory import NAMES
from beastwright.core.genetics.ranges import ODDITIES
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.genetics.sampling.resemblance import resembles
from beastwright.core.genetics.schema import ATTACHABLE, CARRIED_TORSO
from beastwright.core.marks import folded
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool
from beastwright.core.vectors import Floats, length

MOST_LETTERS = 500
ORDERS = ("newest", "oldest", "name", "stars", "largest", "smallest")
_NUMBERS = (
    "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
)  # fmt: skip
# Each search word maps to the key of the type that it counts.
_PARTS = {name: kind.key for name, kind in ATTACHABLE.items() if f"{kind.key}.count" in COLUMNS and name != "tip"}
_PARTS["torso"] = CARRIED_TORSO.key
# Each of these phrases maps to a feature that is 1 if the creature matches.
_QUALITIES = {
    r"radial(?: symmetry)?": "torso.axis", r"eye ?stalks?|stalk(?:ed |-)?eye[sd]|stalks?": "head.eye.stalk",
    r"segmented": "body.somites", r"sucker(?:s|ed)?": "tentacle.suckers", r"strange|oddit(?:y|ies)": ODDITIES.key,
}  # fmt: skip
_SYNONYMS = {"biped": "2 legs", "quadruped": "4 legs", "starred": "1 stars", "armoured": "shell", "armored": "shell"}
_SYNONYMS |= {"tripod": "3 legs", "cyclops": "1 eye", "blind": "no eyes", "ordinary": "no strange"}
_SYNONYMS |= {"with": "", "and": "", "a": "", "without": "no", "gas": "", "throat": ""}
_NUMBER = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
_ANATOMY = re.compile(rf"(?<![\w#])(?:({_NUMBER})[ -])?({'|'.join(_PARTS)})(less|[gn]?e?d|s|e)?(?!\w)")
# Each of these is another way to write a name of the inventory.
_SPELLINGS = {name: name for name in NAMES} | {
    "teeth": "tooth", "feet": "foot", "hooves": "hoof", "hooved": "hoof", "cloven": "cloven hoof", "snout": "muzzle",
    "cloven hooves": "cloven hoof", "talon": "claw", "paw": "toe", "spike": "spine", "spiky": "spine", "spiny": "spine",
    "scale": "scales", "scaly": "scales", "feather": "feathers", "hair": "fur", "wet skin": "wet", "slimy": "wet",
    "stony": "stone", "chitinous": "chitin", "glowing": "glow", "stinger": "tail sting", "tip": "tail tip",
    "feathered wing": "bird wing", "membrane wing": "bat wing", "stripy": "stripe", "gill": "gills ear",
} | {style: f"tail {style}" for style in ("tuft", "club", "sting", "spade", "fluke")}  # fmt: skip
_NAMED = re.compile(
    rf"(?<![\w#])(?:({_NUMBER})[ -])?({'|'.join(sorted(_SPELLINGS, key=len, reverse=True))})"
    r"(less|[bgkrt]?(?:ed|y)|d|e?s)?(?![\w-])"
)
_STARS = re.compile(rf"(?<![\w#])({_NUMBER}) ?(?:stars?|★)(?!\w)")
_TAG = re.compile(r"#([^,#]+)")


@dataclass(frozen=True)
class Query:
    text: str = ""
    """All of its terms have to hold: words of a name, tag or note, `#tag`, `4 stars`, or anatomy like `six legs`."""
    order: str = "newest"
    like: int | None = None
    """The id of a creature to sort by likeness to, in place of `order`."""
    trash: bool = False


def search(pool: Pool, query: Query) -> list[Entry]:
    if len(query.text) > MOST_LETTERS:
        raise BeastwrightError(f"That search is over the limit of {MOST_LETTERS} letters. Shorten it.")
    entries = pool.catalog.trash() if query.trash else pool.entries()
    if text := folded(query.text):
        entries = _matching(pool, entries, text)
    if query.like is not None:
        gaps = length((_features(pool, entries) - pool.documents.features([query.like])) * WEIGHTS)
        return _by(entries, gaps - [entry.id == query.like for entry in entries])
    if query.order in ("largest", "smallest"):
        return _by(entries, _features(pool, entries)[:, COLUMNS["size"]] * (-1 if query.order == "largest" else 1))
    if query.order == "name":
        return sorted(entries, key=lambda entry: entry.name.casefold())
    if query.order == "stars":
        stars = pool.marks.stars()
        return sorted(entries, key=lambda entry: (-stars.get(entry.id, 0), -entry.id))
    return entries[:: 1 if query.order == "oldest" else -1]


def _features(pool: Pool, entries: list[Entry]) -> Floats:
    return pool.documents.features([entry.id for entry in entries])


def _by(entries: list[Entry], values: Floats) -> list[Entry]:
    return [entries[index] for index in np.argsort(values, kind="stable").tolist()]


def _number(word: str) -> int:
    return _NUMBERS.index(word) if word in _NUMBERS else int(word)


def _matching(pool: Pool, entries: list[Entry], whole: str) -> list[Entry]:
    """A creature whose name holds the whole text is found too, whatever the words mean."""
    names = {entry.id: folded(entry.name) for entry in entries}
    found, text = set(names), whole

    def ids(query: str, *values: object) -> set[int]:
        return {creature_id for (creature_id,) in pool.store.run(query, *values)}

    def named(word: str) -> set[int]:
        return {creature_id for creature_id, name in names.items() if word in name}

    def take(pattern: re.Pattern[str], meaning: Callable[[re.Match[str]], set[int]]) -> None:
        nonlocal text, found
        for match in pattern.finditer(text):
            found &= meaning(match)
        text = pattern.sub(" ", text)

    def built(match: re.Match[str]) -> set[int]:
        key, number = _PARTS[match[2]], _number(match[1] or "no")
        if not match[1] and match[3] != "less":
            return found - having(f"{key}.count", 0)
        return having(f"{key}.count", count_feature(key, number - (key == CARRIED_TORSO.key)))

    def listed(match: re.Match[str]) -> set[int]:
        left = sorted(found)
        counts = zip(left, pool.documents.counts(left, _SPELLINGS[match[2]]), strict=True)
        if not match[1] and match[3] != "less":
            return {creature_id for creature_id, count in counts if count} | mentioning(match[0])
        return {creature_id for creature_id, count in counts if count == _number(match[1] or "no")}

    def mentioning(word: str) -> set[int]:
        notes = pool.store.run("SELECT creature, note FROM marks WHERE note != ''")
        noted = {creature_id for creature_id, note in notes if word in folded(note)}
        return named(word) | noted | ids("SELECT creature FROM tags WHERE instr(tag_key, ?)", word)

    def having(feature: str, value: float) -> set[int]:
        left = sorted(found)
        wanted = np.isclose(pool.documents.features(left)[:, COLUMNS[feature]], value, rtol=0, atol=1e-4)
        return set(np.array(left, int)[wanted].tolist())

    def resembling(word: str) -> set[int]:
        if word not in archetype_names():
            return set()
        left = sorted(found)
        return set(np.array(left, int)[resembles(pool.documents.features(left), word)].tolist())

    def quality(feature: str, match: re.Match[str]) -> set[int]:
        return having(feature, 0) if match[1] else found - having(feature, 0)

    for match in _TAG.finditer(whole):
        words = match[1].split()
        while (
            not (tagged := ids("SELECT creature FROM tags WHERE instr(tag_key, ?) = 1", " ".join(words))) and words[1:]
        ):
            words.pop()  # a tag may have spaces, so it is the longest run of words that starts one
        found &= tagged
        text = text.replace(match[0], " ".join(["", *match[1].split()[len(words) :]]), 1)
    text = re.sub(r"\w+", lambda word: _SYNONYMS.get(word[0], word[0]), text)
    take(_STARS, lambda match: _starred(pool, found, _number(match[1])))
    for phrase, feature in _QUALITIES.items():
        take(re.compile(rf"(?<![\w#])(?:(no|not) )?(?:{phrase})(?!\w)"), partial(quality, feature))
    take(_NAMED, listed)
    take(_ANATOMY, built)
    for word in text.replace(",", " ").split():
        found &= mentioning(word) | resembling(word)
    found |= named(whole)
    return [entry for entry in entries if entry.id in found]


def _starred(pool: Pool, among: set[int], least: int) -> set[int]:
    """A least of 0 finds those that have no stars."""
    stars = pool.marks.stars()
    return {creature_id for creature_id, count in stars.items() if count >= least} if least else among - stars.keys()
