"""The stars, tags and note that an artist gives a creature."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from beastwright.core.errors import BeastwrightError
from beastwright.core.validation import TEXT, TEXTS, whole_number

MOST_STARS = 5
_LONGEST_NOTE, _LONGEST_TAG, _MOST_TAGS = 10_000, 60, 100
_STARS = whole_number(MOST_STARS)


@dataclass(frozen=True)
class Mark:
    stars: int = 0
    tags: tuple[str, ...] = ()
    note: str = ""

    def __bool__(self) -> bool:
        return bool(self.stars or self.tags or self.note)

    def check(self) -> None:
        if not 0 <= self.stars <= MOST_STARS:
            raise BeastwrightError(f"A creature cannot have {self.stars} stars. Give it 0 to {MOST_STARS}.")
        if len(self.note) > _LONGEST_NOTE:
            raise BeastwrightError(f"That note is over the limit of {_LONGEST_NOTE:,} characters. Shorten it.")
        if len(self.tags) > _MOST_TAGS or any(len(tag) > _LONGEST_TAG for tag in self.tags):
            raise BeastwrightError(
                f"A creature has at most {_MOST_TAGS} tags, of {_LONGEST_TAG} characters. Separate them with commas."
            )

    def to_fields(self) -> dict[str, Any]:
        return {"stars": self.stars, "tags": list(self.tags), "note": self.note}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        stars, tags = _STARS.read(fields.get("stars") or 0, '"stars"'), TEXTS.read(fields.get("tags") or [], '"tags"')
        mark = cls(int(stars), distinct(tags), TEXT.read(fields.get("note") or "", '"note"'))
        mark.check()
        return mark


def combined(ours: Mark, theirs: Mark) -> tuple[Mark, list[str]]:
    """Add the tags and lines of their mark that ours lacks, and return a sentence for each conflict.

    Combining with the same mark again changes nothing.
    """
    conflicts = []
    if ours.stars and theirs.stars and ours.stars != theirs.stars:
        conflicts.append(f"Kept {ours.stars} stars, not {theirs.stars}.")
    tags = distinct(ours.tags + theirs.tags)
    if len(tags) > _MOST_TAGS:
        conflicts.append(f"Kept its own tags, because both sets together are over the limit of {_MOST_TAGS}.")
        tags = ours.tags
    note, our_lines = ours.note, {line.strip() for line in ours.note.splitlines()}
    their_lines = {line.strip(): line for line in theirs.note.splitlines() if line.strip()}
    if not note:
        note = theirs.note
    elif new_lines := [line for text, line in their_lines.items() if text not in our_lines]:
        note = "\n".join([note, *new_lines])
        if len(note) > _LONGEST_NOTE:
            conflicts.append(f"Kept its own note, because both together are over {_LONGEST_NOTE:,} characters.")
            note = ours.note
        elif our_lines - {"", *their_lines}:
            conflicts.append("The notes differed, so it now has both.")
    return Mark(ours.stars or theirs.stars, tags, note), conflicts


def tags_in(text: str) -> tuple[str, ...]:
    """Split a comma-separated text into tags. Each is kept once, ignoring case."""
    return distinct(" ".join(word.strip().lstrip("#").split()) for word in text.split(","))


def distinct(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({folded(tag): tag for tag in reversed(list(tags)) if tag}.values(), key=folded))


def folded(name: str) -> str:
    """Return the form of a text that is compared when case is ignored."""
    return unicodedata.normalize("NFC", name.strip()).casefold().encode(errors="replace").decode()
