"""Generates pronounceable names. A child's name often starts with a parent's first syllable."""

import re
from collections.abc import Iterable, Sequence

from numpy.random import Generator

_STARTS = "b br d dr f g gr h j k kr l m n p qu r s sk sh t th tr v y z".split()  # noqa: SIM905
_LINKS = "b d g k l ll m mb n nd r rg rn rr s sk st th v z".split()  # noqa: SIM905
_VOWELS = "a a a e e i i o o o u u".split()  # noqa: SIM905
_ENDS = "a ak an ar ath ax el en et ia ik in is o ok on or os ow u ul um ur us yx".split()  # noqa: SIM905
_FIRST_SYLLABLE = re.compile(r"[^aeiou\W\d_]{1,3}[aeiou]", re.ASCII)
_RUDE = re.compile("nig|neg|fag|fuk|kik|dik|kok|kum|kun|shit|jiz|naz|semen|anus|dild|porn|tit|turd|gook|sex")


class NameGenerator:
    """Makes names that differ from each other and from the names already taken."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def name(self, rng: Generator, parents: Sequence[str] = ()) -> str:
        def pick(options: Sequence[str]) -> str:
            return options[int(rng.integers(len(options)))]

        echo = _FIRST_SYLLABLE.match(pick(parents).lower()) if parents else None
        tries = 0
        while True:
            start = echo[0] if echo and not tries and rng.random() < 0.6 else pick(_STARTS) + pick(_VOWELS)
            extra = int(rng.random() < 0.3) + tries // 4
            name = start + "".join(pick(_LINKS) + pick(_VOWELS) for _ in range(extra)) + pick(_LINKS) + pick(_ENDS)
            if name not in self._taken and not _RUDE.search(name):
                self._taken.add(name)
                return name.title()
            tries += 1
