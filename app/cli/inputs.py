"""Turns the CREATURE arguments into creatures."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.generation import MAX_COUNT
from beastwright.core.pool.pool import Pool
from beastwright.rig.formats.sources import read_creature


@dataclass(frozen=True)
class Inputs:
    """Read afresh on each pass, so that a long list takes no memory."""

    words: Sequence[str]
    pool: Pool | None

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Creature]:
        for word in self.words:
            if self.pool and not os.path.isfile(word):  # noqa: PTH113 (Path.is_file raises on an overlong name)
                entry = self.pool.find(word)
                if entry is None:
                    raise BeastwrightError(
                        f"{quoted(word)} is neither a file nor a name in {self.pool.path}. 'pool list' shows the names."
                    )
                yield self.pool.creature(entry.id)
            else:
                yield read_creature(word)


def checked_inputs(words: Sequence[str], pool: Pool | None) -> Inputs:
    """All are read once here, so that a bad one stops the command before it has done anything."""
    expanded = [match for word in words for match in _expanded(word, pool)]
    if len(expanded) > MAX_COUNT:
        raise BeastwrightError(f"That is over the limit of {MAX_COUNT:,} creatures a command. Split the list.")
    inputs = Inputs(expanded, pool)
    for _ in inputs:
        pass
    return inputs


@contextmanager
def optional_pool(path: Path | None, create: bool = False) -> Iterator[Pool | None]:
    if path is None:
        yield None
    else:
        with Pool(path, create=create) as pool:
            yield pool


def _expanded(word: str, pool: Pool | None) -> list[str]:
    """Windows shells leave wildcards to the program."""
    literal = os.path.lexists(word) or (pool and pool.find(word))
    return [word] if literal else sorted(glob.glob(word)) or [word]  # noqa: PTH207
