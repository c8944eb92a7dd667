"""Splits a brief into words, and finds each in the vocabulary whatever its ending."""

import difflib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from beastwright.core.genetics.brief.shades import Shade
from beastwright.core.genetics.brief.vocabulary import Senses, known_words, lexicon, spelled

TextSpan = tuple[int, int]
BREAK = "break"
"""This is the role of punctuation."""

_TOKEN = re.compile(
    r"(?P<hex>#(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{3})\b)|(?P<number>[0-9]+(?:\.[0-9]+)?)"
    r"|(?P<word>#\w+|(?:[^\W0-9_]|[\u0300-\u036f])+(?:['\u2019]s?)?)|(?P<sign>[&+/])|(?P<break>[,;.:!?()\n—])"
)
_SIGNS = {"&": "and", "+": "and", "/": "or"}
_LONGEST_PHRASE = 4
_NEAR = 0.83  # This is the least similarity of a near miss.
_NEAR_HUES = 1.5  # Two colours in a row are one mixed colour if their hues are within this many radians.
# Each form of a word has its endings, what replaces each in the stem, and the senses that it can have.
_FORMS: dict[str, tuple[tuple[str, ...], Callable[[Senses], object]]] = {
    "plural": (("s>", "es>", "ies>y", "ves>f", "men>man"), lambda s: s.noun or s.theme or s.shade or s.alias),
    "ed": (("ed>", "ed>e", "ed>s", "ed>es", "gged>gs", "nned>ns", "rred>r"), lambda s: s.noun),
    "less": (("less>", "less>s", "less>es"), lambda s: s.noun),
    "ish": (("ish>", "ish>e", "ddish>d", "like>", "esque>"), lambda s: s.theme or s.shade or s.adjective),
    "more": (
        ("er>", "er>e", "ier>y", "gger>g", "tter>t", "nner>n", "est>", "est>e", "iest>y", "ggest>g"),
        lambda s: s.adjective or s.tone or (s.theme and s.theme.dials),
    ),
    "singular": ((">s", ">es"), lambda s: s.noun),
}


@dataclass(frozen=True)
class Word:
    """A word may be a whole phrase of the vocabulary, a number such as `two pairs of`, or a colour with its tones."""

    text: str
    span: TextSpan
    senses: Senses
    form: str = ""
    hyphenated: bool = False
    """A hyphen joins it to the word before."""
    glows: bool = False

    @property
    def role(self) -> str:
        return self.senses.role

    @property
    def known(self) -> bool:
        return self.senses != Senses()


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    for word in _looked_up(text):
        if word.senses.alias:  # The words before an alias do not describe the parts that it names.
            apart = replace(word, senses=Senses(role=BREAK), form="alias")
            words += [] if words and words[-1].role == "no" else [apart]
            words += [*(replace(each, span=word.span) for each in words_of(word.senses.alias)), apart]
        else:
            words.append(word)
        while joined := _joined_numbers(words) or _joined_colours(words):
            count, last = joined
            span = words[-count].span[0], words[-1].span[1]
            words[-count:] = [replace(last, text=text[slice(*span)], span=span, hyphenated=words[-count].hyphenated)]
    return words


@lru_cache(maxsize=1024)
def near_miss(word: str) -> str:
    """Return the known word that was probably meant, if there is one."""
    typed = word.casefold()[:40]
    alike = [each for each in known_words() if each[0] == typed[0]] if len(typed) > 3 else []
    swapped = (typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1))
    known = (each for each in swapped if alike and each in lexicon())
    return next(known, "") or next(iter(difflib.get_close_matches(typed, alike, n=1, cutoff=_NEAR)), "")


def _looked_up(text: str) -> Iterator[Word]:
    """The longest phrase that is known wins."""
    tokens, index = list(_TOKEN.finditer(text)), 0
    while index < len(tokens):
        first = tokens[index]
        runs = (tokens[index : index + count] for count in range(_LONGEST_PHRASE, 0, -1))
        phrases = ((run, _senses(run)) for run in runs)
        run, (senses, form) = next(((run, found) for run, found in phrases if found), ([first], (Senses(), "")))
        span, index = (first.start(), run[-1].end()), index + len(run)
        yield Word(text[slice(*span)], span, senses, form, text[: span[0]][-1:] in ("-", "\u2011", "\u2013"))


def _senses(run: Sequence[re.Match[str]]) -> tuple[Senses, str] | None:
    if any(token.lastgroup != "word" or token[0].startswith("#") for token in run):
        kind, text = run[0].lastgroup, run[0][0]
        if len(run) > 1 or kind == "word":
            return None
        if kind == "hex":
            return Senses(shade=Shade.from_hex(text)), "hex"
        return Senses(numbers=(float(text),)) if kind == "number" else Senses(role=_SIGNS.get(text, BREAK)), ""
    return _inflected(" ".join(word for token in run for word in spelled(token[0])))


@lru_cache(maxsize=4096)
def _inflected(phrase: str) -> tuple[Senses, str] | None:
    if senses := lexicon().get(phrase):
        return senses, "ed" if senses.noun and phrase.endswith("ed") else ""
    for form, (endings, allows) in _FORMS.items():
        for ending, _, stem_end in (each.partition(">") for each in endings):
            stem = phrase.removesuffix(ending).rstrip() if phrase.endswith(ending) else ""
            if len(stem) > 1 and (senses := lexicon().get(stem + stem_end)) and allows(senses):
                return senses, form
    return None


def _joined_numbers(words: Sequence[Word]) -> tuple[int, Word] | None:
    """Return how many of the last words make one number or range, and the word that they make."""
    *before, last = words[-3:]
    numbers, previous = last.senses.numbers, before[-1].senses.numbers if before else ()

    def counting(count: int, *values: float) -> tuple[int, Word]:
        return count, replace(last, senses=Senses(numbers=values))

    if times := last.senses.times:
        return counting(1 + bool(previous), *(times * each for each in previous or (1,)))
    if previous and last.role == "of":
        return counting(2, *previous)
    if numbers and previous:
        tens = previous[0] >= 20 and previous[0] % 10 == 0 and numbers[0] < 10
        if tens or last.hyphenated:
            return counting(2, *((previous[0] + numbers[0],) if tens else (*previous, *numbers)))
    if numbers and len(before) == 2 and before[1].role in ("or", "to") and before[0].senses.numbers:
        return counting(3, *before[0].senses.numbers, *numbers)
    return None


def _joined_colours(words: Sequence[Word]) -> tuple[int, Word] | None:
    """Join a colour to the tone or the other colour before it, as in `very dark blue-green`."""
    *before, last = words[-3:]
    if not (shade := last.senses.shade) or not before or last.form == "hex":
        return None
    previous = before[-1]
    if (other := previous.senses.shade) and previous.form != "hex":
        alike = other.has_hue and shade.has_hue and abs(math.remainder(other.hue - shade.hue, math.tau)) < _NEAR_HUES
        if last.hyphenated or previous.form == "ish" or alike or (other.has_hue and spelled(last.text) == ["grey"]):
            return 2, replace(last, senses=Senses(shade=shade.tinged(other)), glows=previous.glows)
    elif tone := previous.senses.tone:
        degree = before[0].senses.degree if len(before) == 2 else 0.0
        toned = shade.toned(tone.lighter * (degree or 1), tone.brighter ** (degree or 1))
        return 2 + bool(degree), replace(last, senses=Senses(shade=toned), glows=last.glows or tone.glows)
    return None
