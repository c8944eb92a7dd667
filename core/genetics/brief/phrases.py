"""Groups a brief's words into phrases, each of which has one meaning: `no eyes`, `very cute`, `two red bat wings`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from beastwright.core.genetics.brief.vocabulary import ANIMAL
from beastwright.core.genetics.brief.words import BREAK, TextSpan, Word

_ENDS_CLAUSE = (BREAK, "and", "or", "with")
_QUANTIFIERS = ("no", "many", "at least")
_ALWAYS_THERE = ("head", "eye", "ear", "leg", "arm", "tail", "mouth")
_OF_THE_BODY = ("big", "small", "thick", "thin")
"""Before a word such as `horned`, these adjectives describe the whole creature, unless a hyphen joins them."""


@dataclass
class Phrase:
    head: Word
    modifiers: list[Word] = field(default_factory=list)
    negated: bool = False
    before: str = ""
    """This is the role of the nearest word before it, leaving out fillers."""
    article: bool = False
    joiners: list[TextSpan] = field(default_factory=list)
    """These words go with it when it is removed."""

    @property
    def words(self) -> list[Word]:
        return sorted([self.head, *self.modifiers], key=lambda word: word.span)


def phrases_of(words: Sequence[Word]) -> list[Phrase]:
    """Nouns take their modifiers first. Every other word that means something heads a phrase of its own."""
    free, phrases = set(range(len(words))), dict[int, Phrase]()

    def add(index: int, taken: Sequence[int]) -> None:
        free.difference_update((index, *taken))
        start = min((index, *taken))
        roles = (words[each].role for each in range(start - 1, -1, -1) if words[each].role not in ("filler", "a"))
        negated = words[index].form == "less" or any(words[each].role == "no" for each in taken)
        article = start > 0 and words[start - 1].role == "a"
        phrases[index] = Phrase(words[index], [words[each] for each in taken], negated, next(roles, ""), article)

    for index, word in enumerate(words):
        if word.senses.noun and not (word.senses.adjective and _precedes_noun(words, index)):
            add(index, [*_before_noun(words, index, free), *_after_noun(words, index)])
    for index in reversed(range(len(words))):
        if index in free and words[index].role in ("", *_QUANTIFIERS):
            add(index, _before_other(words, index, free))
    _carry_negations(words, phrases)
    return [phrases[index] for index in sorted(phrases) if _stands_alone(phrases[index])]


def _is_animal(word: Word) -> bool:
    return bool(word.senses.theme and word.senses.theme.group == ANIMAL)


def _describes(word: Word) -> bool:
    senses = word.senses
    return bool(senses.adjective or senses.shade or senses.tone or senses.degree)


def _precedes_noun(words: Sequence[Word], index: int) -> bool:
    """Return whether a word such as `furry` describes a part, and not the whole creature."""
    following = next((each for each in words[index + 1 :] if each.senses.noun or not _describes(each)), None)
    return bool(following and (noun := following.senses.noun) and noun.part and following.form != "ed")


def _before_noun(words: Sequence[Word], index: int, free: set[int]) -> list[int]:
    """Other words may come between a noun and its number, as in `six powerful legs`. They keep their own meaning."""
    noun, taken, passed = words[index], list[int](), False
    for place in reversed(range(index)):
        word = words[place]
        if place not in free or (_is_animal(word) and place < index - 1):
            break
        if word.senses.numbers or word.role in _QUANTIFIERS:
            least = place > 0 and words[place - 1].role == "at least"
            return [*taken, place, *([place - 1] if least else [])] if not passed or noun.form != "ed" else taken
        if word.role in _ENDS_CLAUSE:
            listed = word.role == "and" and place > 1 and words[place - 2].role == "with" and taken == [place + 1]
            return [*taken, place, place - 1] if listed and _describes(words[place - 1]) else taken
        if not passed and (_is_animal(word) or _binds(word, words[place + 1], noun)):
            taken.append(place)
        elif word.role not in ("filler", "a"):
            passed = passed or word.known or noun.form == "ed"
    return taken


def _binds(word: Word, following: Word, noun: Word) -> bool:
    """`red wings` and `red-winged` colour the wings, but a `red winged horse` is red."""
    assert noun.senses.noun
    part, colour = noun.senses.noun.part, noun.senses.noun.colour
    if not _describes(word) or (word.senses.theme and not (part or noun.senses.noun.shapes)):
        return False
    if colour == "main" and (word.senses.shade or word.senses.tone):  # It may be one of several in a palette.
        return False
    if following.hyphenated or word.senses.degree:
        return True
    if noun.form in ("ed", "less"):
        if word.senses.adjective:
            return noun.form == "ed" and (word.senses.adjective not in _OF_THE_BODY or part in _ALWAYS_THERE)
        return colour in ("eye", "belly")
    return True


def _after_noun(words: Sequence[Word], index: int) -> list[int]:
    """Take the animal of `head of a wolf`, or the rest of a clause such as `eyes are bright red`."""
    end = next((each for each in range(index + 1, len(words)) if words[each].role in _ENDS_CLAUSE), len(words))
    rest = [each for each in range(index + 1, end) if words[each].role not in ("filler", "a")]
    if len(rest) > 1 and words[rest[0]].role == "of" and _is_animal(words[rest[1]]):
        return list(range(index + 1, rest[1] + 1))
    plain = words[index].form not in ("ed", "less") and all(not words[each].senses.noun for each in rest)
    return rest if plain and all(_describes(words[each]) and not words[each].senses.theme for each in rest) else []


def _before_other(words: Sequence[Word], index: int, free: set[int]) -> list[int]:
    """A theme or a colour takes degrees and a negation, and a unit takes its number."""
    if words[index].senses.metres:
        return [index - 1] if index - 1 in free and words[index - 1].senses.numbers else []
    taken = []
    for place in reversed(range(index)):
        word = words[place]
        if place not in free or not (word.senses.degree or word.role in ("no", "a")):
            break
        if word.role != "a":
            taken.append(place)
    return taken


def _carry_negations(words: Sequence[Word], phrases: dict[int, Phrase]) -> None:
    """A negation covers a list such as `no wings, horns or tail`, and `without` covers one joined by `and`."""
    for index, first in sorted(phrases.items()):
        negation = next((word for word in first.modifiers if word.role == "no"), None)
        if not negation:
            continue
        listed, links, place = [first], list[Word](), index
        while True:
            after = [each for each in range(place + 1, min(place + 5, len(words))) if words[each].role != "a"]
            signs = [words[each] for each in after[:2] if words[each].role in (BREAK, "and", "or")]
            item = phrases.get(after[len(signs)]) if signs and len(after) > len(signs) else None
            if not item or item.modifiers or item.head.form == "ed" or words[after[0]] is not signs[0]:
                break
            listed, links, place = [*listed, item], [*links, signs[-1]], after[len(signs)]
        ends = ("or", "and") if negation.text.casefold() == "without" else ("or",)
        count = max((number for number, link in enumerate(links, 1) if link.role in ends), default=0)
        if count:
            first.modifiers.remove(negation)  # It stays in the text for the rest of the list.
            first.joiners.append(links[0].span)
            for item, link in zip(listed[1 : count + 1], links, strict=False):
                item.negated = True
                item.joiners.append(link.span)


def _stands_alone(phrase: Phrase) -> bool:
    """A degree with nothing to act on is a filler, and so is a unit with no number."""
    senses = phrase.head.senses
    idle = senses.degree or (senses.metres and not phrase.modifiers)
    return bool(not idle or senses.theme or senses.adjective)
