"""What a brief asks of a creature, and how each of its words was understood."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from numpy.random import Generator

from beastwright.core.genes.part import Part
from beastwright.core.genetics.brief import claims
from beastwright.core.genetics.brief.claims import Meaning
from beastwright.core.genetics.brief.conflicts import settled
from beastwright.core.genetics.brief.phrases import Phrase, phrases_of
from beastwright.core.genetics.brief.requirements import Requirements
from beastwright.core.genetics.brief.vocabulary import ANIMAL, Theme
from beastwright.core.genetics.brief.words import BREAK, TextSpan, near_miss, words_of

_MOST_SUGGESTIONS = 12
_LINKS = (BREAK, "and", "or", "with", "of", "to", "a", "filler")


@dataclass(frozen=True)
class Reading:
    """A reading says how one word or phrase was understood."""

    words: str
    meaning: str
    """It is empty if they were not."""
    spans: tuple[TextSpan, ...] = ()
    swatches: tuple[str, ...] = ()
    """These are in hex."""
    note: str = ""
    """It says what was meant, or why the words cannot be followed as they stand."""
    overruled: bool = False
    suggestion: str = ""
    """This known word was probably meant."""


class Stress(NamedTuple):
    theme: Theme
    degree: float = 1.0
    """It is below 0 for a negated theme."""


@dataclass(frozen=True)
class Brief:
    """Make one with `parse`. Briefs with the same text are equal."""

    text: str = ""
    readings: tuple[Reading, ...] = field(default=(), compare=False, repr=False)
    requirements: Requirements = field(default_factory=Requirements, compare=False, repr=False)
    dials: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    themes: tuple[Stress, ...] = field(default=(), compare=False, repr=False)
    borrowed: Mapping[str, Theme] = field(default_factory=dict, compare=False, repr=False)
    """The parts with these keys are taken from these animals."""
    hybrid: bool = field(default=False, compare=False, repr=False)
    """Its animals are crossed with each other, and are not alternatives."""

    @staticmethod
    def parse(text: str) -> "Brief":
        """Any text is a brief. The `readings` say what became of each word."""
        return _parsed(text)

    @property
    def is_empty(self) -> bool:
        """Return whether no word of it was understood."""
        return not any(reading.meaning for reading in self.readings)

    @property
    def unknown_words(self) -> tuple[str, ...]:
        return tuple(reading.words for reading in self.readings if not reading.meaning)

    @property
    def animals(self) -> list[Theme]:
        return list(dict.fromkeys(theme for theme, degree in self.themes if theme.group == ANIMAL and degree > 0))

    def conformed(self, root: Part, rng: Generator) -> Part:
        """Change as little as is needed for a creature to obey. One that obeys already stays as it is."""
        return self.requirements.conformed(root, rng)

    def text_without(self, reading: Reading) -> str:
        """Return the text without one reading's words, and without the commas and links that they leave idle."""
        gone = {index for start, end in reading.spans for index in range(start, end)}
        start = min(gone)
        words = [word for word in words_of(self.text) if word.span[0] not in gone]
        following = next((word for word in words if word.span[0] > start), None)
        for word in reversed([word for word in words if word.span[0] < start]):
            at_end = following is None or following.role in (BREAK, "and", "or", "with")
            if word.role not in _LINKS or (word.role != "a" and not at_end) or word.form == "alias":
                break
            gone.update(range(*word.span))
        text = "".join(" " if index in gone else letter for index, letter in enumerate(self.text))
        text = re.sub(r"\s+([,;.])", r"\1", " ".join(re.sub(r"(?<!\w)-|-(?!\w)", " ", text).split()))
        return re.sub(r"^(?:[,;.]\s*|(?:and|or|with)\b\s*)+", "", text).strip(",; ")

    def text_with(self, reading: Reading, words: str) -> str:
        """Return the text with other words in place of one reading's."""
        return self.text[: reading.spans[0][0]] + words + self.text[reading.spans[-1][1] :]


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Brief:
    phrases = phrases_of(words_of(text))
    meanings = sorted(_meanings(phrases), key=lambda meaning: meaning.phrase.head.span)
    avoided = [claims.shade_of(each.head) for each in phrases if each.negated and not each.head.senses.noun]
    requirements, dials = settled(meanings, [shade for shade in avoided if shade])
    themes, borrowed, either = [], {}, False
    for meaning in (each for each in meanings if each.label and not each.overruled):
        phrase, noun = meaning.phrase, meaning.phrase.head.senses.noun
        if noun and meaning.donor and noun.shapes == "torso":
            themes.append(Stress(meaning.donor))
        elif noun and meaning.donor and (key := noun.shapes or noun.part):
            borrowed[key] = meaning.donor
        elif not noun and (theme := phrase.head.senses.theme):
            themes.append(Stress(theme, -1.0 if phrase.negated else claims.degree_of(phrase)))
            either = either or (theme.group == ANIMAL and phrase.before == "or")
    return Brief(text, _readings(text, meanings), requirements, dials, tuple(themes), borrowed, not either)


def _meanings(phrases: Sequence[Phrase]) -> Iterator[Meaning]:
    palette: list[Phrase] = []
    for index, phrase in enumerate(phrases):
        senses = phrase.head.senses
        if senses.noun:
            yield claims.of_noun(phrase, senses.noun)
        elif senses.theme:
            yield claims.of_theme(phrase, senses.theme)
        elif senses.metres:
            yield claims.of_size(phrase)
        elif (shade := claims.shade_of(phrase.head)) and phrase.negated:
            yield Meaning(phrase, f"not {phrase.head.text.casefold()}", swatches=[shade.swatch])
        elif shade and not senses.shade:  # A tone with no colour is never part of a palette.
            yield claims.of_tone(phrase, shade)
        elif shade:
            if palette and palette[-1] is not phrases[index - 1] and phrase.before not in ("and", "with"):
                yield from claims.of_colours(palette)
                palette = []
            palette.append(phrase)
        else:
            yield Meaning(phrase, note="It needs a part to describe." if phrase.head.known else "")
    yield from claims.of_colours(palette)


def _readings(text: str, meanings: Sequence[Meaning]) -> tuple[Reading, ...]:
    readings, suggestions = [], _MOST_SUGGESTIONS
    for meaning in meanings:
        phrase, note, near = meaning.phrase, meaning.note, ""
        spans = sorted({word.span for word in phrase.words})
        if not phrase.head.known:
            spans, near = [phrase.head.span], near_miss(phrase.head.text) if suggestions > 0 else ""
            note, suggestions = f"Did you mean “{near}”?" if near else "", suggestions - 1
        words, removed = " ".join(text[spans[0][0] : spans[-1][1]].split()), tuple(sorted([*spans, *phrase.joiners]))
        readings.append(Reading(words, meaning.label, removed, tuple(meaning.swatches), note, meaning.overruled, near))
    return tuple(readings)
