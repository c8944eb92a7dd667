"""What a brief asks of a creature."""

from dataclasses import dataclass
from typing import Self

from numpy.random import Generator

from beastwright.core.genes.part import Part


@dataclass(frozen=True)
class Brief:
    text: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(text)

    @property
    def unknown_words(self) -> tuple[str, ...]:
        return tuple(self.text.split())

    def conformed(self, root: Part, rng: Generator) -> Part:
        """Change as little as is needed for a creature to obey. One that obeys already stays as it is."""
        return root
