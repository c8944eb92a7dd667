"""Turns each phrase of a brief into claims, each of which asks for one count, gene, colour or dial."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.genetics.branches import unit_of
from beastwright.core.genetics.brief.bounds import Bound, bound_of, clamped
from beastwright.core.genetics.brief.counts import Count, layouts
from beastwright.core.genetics.brief.phrases import Phrase
from beastwright.core.genetics.brief.shades import Shade
from beastwright.core.genetics.brief.vocabulary import ANIMAL, Limits, Noun, Theme, section
from beastwright.core.genetics.brief.words import Word
from beastwright.core.genetics.schema import ATTACHABLE, GENES

IMPLIED, STATED = range(2)
"""A claim that is stated outranks one that only follows from a word."""
_INDIRECT = ("habitat", "nature", "role")
"""The dials of these groups of themes give way to those of words such as `cute` and `fat`."""
_OPPOSITE = -0.6  # A negated theme turns its first dial by this fraction, which is the other way.
_COUNTABLE = 12  # Nobody counts more parts than this at a glance.
_SIZE_SPREAD = 1.04
_DEGREE_OF_SHAPE = 0.5  # A degree scales an adjective's sizes by itself to this power.


class Claim(NamedTuple):
    sort: str
    """It is `count`, `gene`, `shade` or `dial`."""
    key: str
    value: Count | Bound | Shade | float
    rank: int = STATED


@dataclass(eq=False)
class Meaning:
    phrase: Phrase
    label: str = ""
    """It is empty if the words were not understood."""
    claims: list[Claim] = field(default_factory=list)
    swatches: list[str] = field(default_factory=list)
    note: str = ""
    overruled: bool = False
    donor: Theme | None = None
    """The phrase's part is taken from this animal."""


def limited(limits: Limits, rank: int | None = None) -> list[Claim]:
    """Without a rank, only the first is stated."""
    ranks = [(IMPLIED if index else STATED) if rank is None else rank for index in range(len(limits))]
    return [
        Claim("gene", key, bound_of(GENES[key], limits[key]), each) for key, each in zip(limits, ranks, strict=True)
    ]


def degree_of(phrase: Phrase) -> float:
    degrees = [word.senses.degree for word in phrase.modifiers if word.senses.degree]
    return min(math.prod(degrees), 2.0)


def of_theme(phrase: Phrase, theme: Theme) -> Meaning:
    degree, dials = _OPPOSITE if phrase.negated else degree_of(phrase), list(theme.dials.items())
    indirect = theme.group in _INDIRECT
    claims = [
        Claim("dial", name, NEUTRAL + degree * (value - NEUTRAL), IMPLIED if index or indirect else STATED)
        for index, (name, value) in enumerate([] if theme.group == ANIMAL else dials[:1] if phrase.negated else dials)
    ]
    how = "not " if phrase.negated else "very " if degree > 1 else "slightly " if degree < 1 else ""
    return Meaning(phrase, f"{theme.group}: {how}{theme.name}", claims)


def of_size(phrase: Phrase) -> Meaning:
    asked = phrase.head.senses.metres * phrase.modifiers[0].senses.numbers[-1]
    low, high = GENES["size"].limits
    metres = min(max(asked, low), high)
    note = "" if metres == asked else f"A creature is from {low:g} to {high:g} m long."
    bound = max(metres / _SIZE_SPREAD, low), min(metres * _SIZE_SPREAD, high)
    return Meaning(phrase, f"size: {metres:.3g} m", [Claim("gene", "size", bound)], note=note)


def shade_of(word: Word) -> Shade | None:
    return word.senses.shade or (word.senses.tone.alone if word.senses.tone else None)


def glows(word: Word) -> bool:
    return word.glows or bool(word.senses.tone and word.senses.tone.glows)


def of_noun(phrase: Phrase, noun: Noun) -> Meaning:
    meaning, words = Meaning(phrase), sorted(phrase.modifiers, key=lambda word: word.span)
    adjectives = [word.senses.adjective for word in words if word.senses.adjective]
    if phrase.negated and not adjectives:
        removed = noun.without is None and noun.part
        meaning.claims = [Claim("count", noun.part, Count(0, 0, (0,)))] if removed else limited(noun.without or {})
        meaning.label = f"no {noun.name}"
        meaning.note = "" if meaning.claims else f"A creature cannot be without its {noun.name}."
        return meaning
    meaning.claims = limited(noun.genes, IMPLIED if _is_size(next(iter(noun.genes), "size")) else None)
    quantity, name = _count(meaning, noun, words)
    shapes = noun.shapes or (ATTACHABLE[noun.part].key if noun.part else "")
    if phrase.negated:
        adjectives = [_adjective(each).get("opposite", "") for each in adjectives]
    shaping = {each: _shaping(each, shapes, degree_of(phrase)) for each in adjectives if each}
    meaning.claims += [claim for claims in shaping.values() for claim in claims]
    if idle := [each for each, claims in shaping.items() if not claims]:
        meaning.note = f"There is no way to make {noun.name} {idle[0]}."
    colour = next((word for word in words if not word.senses.adjective and shade_of(word)), None)
    if colour and not noun.colour:
        meaning.note, colour = f"There is no way to colour {noun.name}.", None
    if colour and (shade := shade_of(colour)):
        meaning.claims += _colouring(shapes if noun.colour == "own" else f"coat.{noun.colour}", shade, colour)
        meaning.swatches = [shade.swatch] if colour.senses.shade else []
    donors = (word.senses.theme for word in words if not word.senses.adjective and not shade_of(word))
    meaning.donor = next((theme for theme in donors if theme and theme.group == ANIMAL), None)
    described = [*(each for each, claims in shaping.items() if claims), colour.text.casefold() if colour else ""]
    meaning.label = " ".join(filter(None, [quantity, *described, meaning.donor.name if meaning.donor else "", name]))
    return meaning


def _is_size(key: str) -> bool:
    """Limits that start with a size only make sure that a part shows."""
    return GENES[key].by_ratio


def _count(meaning: Meaning, noun: Noun, words: Sequence[Word]) -> tuple[str, str]:
    """Add the claims on the number of a part. Return that number in words, and the noun to go with it."""
    numbers = next((word.senses.numbers for word in words if word.senses.numbers), ())
    roles, head = {word.role for word in words}, meaning.phrase.head
    layout = layouts()[noun.part] if noun.part else None
    if layout and layout.needs:
        meaning.claims.append(Claim("count", layout.needs, Count(1), IMPLIED))
    if noun.counts and numbers:
        most = int(GENES[noun.counts].limits[1])
    elif layout and noun.counted and layout.most > 1:
        most = layout.most
    else:
        if numbers and numbers != (1,):
            meaning.note = f"The number is not used, because {noun.name} cannot be counted."
        meaning.claims += [Claim("count", noun.part, Count(1), STATED if noun.counted else IMPLIED)] if layout else []
        return "", noun.name
    assert layout
    singular = head.form == "singular" and unit_of(ATTACHABLE[noun.part]) == 2
    if not numbers and singular and meaning.phrase.article:
        numbers = (1,)
    plural = noun.name if noun.name.endswith(("s", "ae")) else f"{noun.name}s"
    if not numbers:
        many = tuple(layout.many) if "many" in roles else ()
        least = min(many, default=1 if singular else unit_of(ATTACHABLE[noun.part]))
        meaning.claims.append(Claim("count", noun.part, Count(least, options=many)))
        meaning.claims += limited(layout.crowded, IMPLIED) if many else []
        return ("many", plural) if many else ("", noun.name)
    whole = sorted({round(min(number, most)) for number in numbers})
    if max(numbers) > most:
        meaning.note = f"A creature can have at most {most} {plural}."
    elif any(number % 1 for number in numbers):
        meaning.note = f"The number of {plural} must be whole."
    low, high, at_least = whole[0], whole[-1], "at least" in roles
    if noun.counts:
        meaning.claims += [Claim("gene", noun.counts, (low, high)), Claim("count", noun.part, Count(1), IMPLIED)]
    else:
        meaning.claims.append(Claim("count", noun.part, Count(low, math.inf if at_least else high, tuple(whole))))
    if 2 < low <= _COUNTABLE and low not in layout.usual:
        meaning.claims += limited(layout.crowded, IMPLIED)
    quantity = f"at least {low}" if at_least else " to ".join(map(str, sorted({low, high})))
    return quantity, plural[:-1] if high == 1 else plural


def _adjective(name: str) -> Any:
    return next(entry for synonyms, entry in section("adjective").items() if synonyms.partition(", ")[0] == name)


def _shaping(adjective: str, shapes: str, degree: float) -> list[Claim]:
    """An adjective has limits for some types of part, and under `any` for the rest."""
    entry = _adjective(adjective)
    limits = entry.get(shapes, entry.get("any", {}))
    keys = {(key[1:] if key.startswith("/") else f"{shapes}.{key}"): value for key, value in limits.items()}
    claims = []
    for claim in limited({key: value for key, value in keys.items() if key in GENES}, STATED):
        gene, bound = GENES[claim.key], claim.value
        if gene.by_ratio and isinstance(bound, tuple):
            factor = degree ** math.copysign(_DEGREE_OF_SHAPE, bound[0] * bound[1] - 1)
            claim = claim._replace(value=(clamped(gene, bound[0] * factor), clamped(gene, bound[1] * factor)))
        claims.append(claim)
    return claims


def _colouring(key: str, shade: Shade, word: Word) -> list[Claim]:
    """What glows does so in the colour of the eyes."""
    effects = section("colouring")
    claims = [Claim("shade", key, shade)] if word.senses.shade or not glows(word) or key == "coat.eye" else []
    claims += limited(effects.get(key, {}), IMPLIED) if claims else []
    if glows(word):
        claims += limited(effects["glowing eyes" if key == "coat.eye" else "glowing"], IMPLIED)
        claims += [Claim("shade", "coat.eye", shade, IMPLIED)] if key != "coat.eye" else []
    return claims


def of_tone(phrase: Phrase, shade: Shade) -> Meaning:
    """A tone with no colour leaves the hue free, and gives way to any colour that is named."""
    claims = [claim._replace(rank=IMPLIED) for claim in _colouring("coat.main", shade, phrase.head)]
    return Meaning(phrase, phrase.head.text.casefold(), claims)


def of_colours(phrases: Sequence[Phrase]) -> list[Meaning]:
    """Colours in a row form a palette, in which the first is the main colour."""
    shades = [shade for phrase in phrases if (shade := shade_of(phrase.head))]
    roles = [["main"], ["marking", "accent"], ["belly"], ["membrane"], ["eye"]]
    named = any(phrase.head.form != "hex" for phrase in phrases)
    if not named:
        roles = _roles_by_lightness([shade.middle[0] for shade in shades])
    meanings = []
    for phrase, shade, slots in zip(phrases, shades, [*roles, *[[]] * len(shades)], strict=False):
        head = phrase.head
        claims = [claim for slot in slots for claim in _colouring(f"coat.{slot}", shade, head)]
        claims = [claim._replace(rank=IMPLIED) if claim.key == "coat.accent" else claim for claim in claims]
        claims += limited(section("colouring")["second colour"], IMPLIED) if named and "marking" in slots else []
        label = head.text.casefold() if slots[:1] in ([], ["main"]) else f"{slots[0]}: {head.text.casefold()}"
        note = "" if slots else f"A palette has at most {len(roles)} colours."
        meanings.append(Meaning(phrase, label, claims, [shade.swatch], note, overruled=not slots))
    return meanings


def _roles_by_lightness(lightnesses: Sequence[float]) -> list[list[str]]:
    """After the main colour, the lightest is the belly's and the darkest is the marking's."""
    rest = sorted(range(1, min(len(lightnesses), 6)), key=lambda index: lightnesses[index])
    roles = {0: ["main"]}
    if rest and (len(rest) > 1 or lightnesses[rest[-1]] > lightnesses[0]):
        roles[rest.pop()] = ["belly"]
    if rest:
        roles[rest.pop(0)] = ["marking"] if len(rest) > 1 else ["marking", "accent"]
    roles |= {index: [slot] for index, slot in zip(rest, ("accent", "membrane", "eye"), strict=False)}
    return [roles[index] for index in sorted(roles)]
