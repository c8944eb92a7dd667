"""The pieces of a mesh that the artist can bind, leave unbound or remove."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.scenery_choices import Treatment
from beastwright.core.vectors import Ints

Kind = Literal["floor", "plinth", "prop", "debris", "part", "body"]
"""The last two were taken for the animal: `body` is its largest piece, and a `part` is any other."""
BASES: tuple[Kind, ...] = ("floor", "plinth")
RECOGNISED: tuple[Kind, ...] = (*BASES, "prop", "debris")
_TITLES: dict[Kind, str] = {"part": "Separate piece", "body": "Main piece"}


class Piece(NamedTuple):
    number: int
    """Pieces are numbered from 1, whatever the artist chooses."""
    kind: Kind
    faces: Ints
    treatment: Treatment

    @property
    def recognised(self) -> bool:
        return self.kind in RECOGNISED

    def __str__(self) -> str:
        count = len(self.faces)
        return f"{_TITLES.get(self.kind, self.kind.title())}, {count:,} triangle{'' if count == 1 else 's'}"


class PieceSummary(NamedTuple):
    number: int
    label: str
    recognised: bool
    treatment: Treatment
    picture: NDArray[np.uint8]
    """A small RGBA picture shows where the piece is in the mesh."""
