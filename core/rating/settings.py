"""The text of a brief and the settings of its campaign."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, Self

from beastwright.core.errors import BeastwrightError, check_range, quoted
from beastwright.core.genetics.breeding.defaults import DEFAULT_WILDNESS
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.pool.briefs import brief_key
from beastwright.core.validation import TEXT, TEXTS, Rule

BEST_SCORE = 5
LONGEST_BRIEF = 1000
COUNTS, LEAST_RATINGS, LEAST_SECONDS = (4, 200), (1, 1000), (0, 7 * 24 * 3600)
CLIPS = ("walk", "run", "idle")
_MISTYPED_FRACTION, _MISTYPED_LETTERS = 0.15, 2
_NUMBER = Rule[float](int | float, "a number")
_STORED: dict[str, tuple[str, Rule[Any]]] = {  # Each stored key has an attribute and a rule.
    "count": ("count", _NUMBER),
    "least_ratings": ("least_ratings", _NUMBER),
    "least_seconds": ("least_seconds", _NUMBER),
    "mutation": ("mutation", _NUMBER),
    "wildness": ("wildness", _NUMBER),
    "clip": ("clip", TEXT),
}


def clean_brief(text: str) -> str:
    """Remove control characters other than line breaks, and check the length."""
    text = re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]+", " ", "\n".join(text.splitlines())).strip()
    if not text:
        raise BeastwrightError("The brief is empty. Say what the raters should look for.")
    if len(text) > LONGEST_BRIEF:
        raise BeastwrightError(f"The brief is over the limit of {LONGEST_BRIEF:,} characters. Shorten it.")
    return text


def nearly_same(first: str, second: str) -> bool:
    """Return whether two briefs differ only in case, punctuation, word order or a few letters."""
    ours, theirs = (re.findall(r"\w+", brief_key(text)) or [brief_key(text)] for text in (first, second))
    if sorted(ours) == sorted(theirs):
        return True
    shorter, longer = sorted(("".join(ours), "".join(theirs)), key=len)
    allowed = min(max(_MISTYPED_FRACTION * len(longer), _MISTYPED_LETTERS), len(longer) / 2)
    if len(longer) - len(shorter) > allowed:
        return False
    blocks = SequenceMatcher(None, shorter, longer, autojunk=False).get_matching_blocks()
    return len(longer) - sum(block.size for block in blocks) <= allowed


@dataclass(frozen=True)
class CampaignSettings:
    count: int = 20
    """This is the number of candidates in a generation."""
    least_ratings: int = 3
    least_seconds: float = 30
    mutation: float = 8
    wildness: float = DEFAULT_WILDNESS
    ranges: Ranges = field(default_factory=Ranges)
    mask: GeneMask = field(default_factory=GeneMask)
    clip: str = "walk"

    def __post_init__(self) -> None:
        check_range("count", self.count, *COUNTS)
        check_range("minimum number of ratings", self.least_ratings, *LEAST_RATINGS)
        check_range("minimum time", self.least_seconds, *LEAST_SECONDS)
        check_range("mutation rate", self.mutation, 0, 100)
        check_range("wildness", self.wildness, 0, 1)
        if self.clip not in CLIPS:
            raise BeastwrightError(f"Raters cannot be shown {quoted(self.clip)}. Use one of {', '.join(CLIPS)}.")

    def to_document(self) -> dict[str, Any]:
        plain = {key: getattr(self, attribute) for key, (attribute, _) in _STORED.items()}
        return plain | {"ranges": self.ranges.to_document(), "scope": self.mask.keys}

    @classmethod
    def from_document(cls, document: dict[str, Any], source: str) -> Self:
        values = {
            attribute: rule.read(document[key], f'{source}: "{key}" of a brief')
            for key, (attribute, rule) in _STORED.items()
            if key in document
        }
        mask = GeneMask(TEXTS.read(document["scope"], f'{source}: "scope" of a brief'))
        return cls(ranges=Ranges.from_document(document["ranges"], source), mask=mask, **values)
