"""The genomes that one creature has had during editing, with the tracking data of their parts."""

from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.part_identity import identified, with_first_identities

_MOST = 100


class EditHistory:
    """The genomes are in the order of the undo history, so that an undo or a redo finds their tracking again."""

    def __init__(self) -> None:
        self._roots: list[Part] = []
        self._at = 0

    @property
    def current(self) -> Part:
        return self._roots[self._at]

    @property
    def so_far(self) -> list[Part]:
        """Return the genomes from the oldest to the current one."""
        return self._roots[: self._at + 1]

    def go_to(self, stored: Genome, original: Genome | None) -> None:
        """Make the stored genome the current one. `original` is the creature's first, if it has been edited."""
        matches = [index for index, root in enumerate(self._roots) if root == stored.root]
        if matches:
            self._at = min(matches, key=lambda index: abs(index - self._at))
        else:
            first = with_first_identities(original or stored)
            self._roots = [first, identified(stored.root, first)] if original else [first]
            self._at = len(self._roots) - 1

    def find(self, genome: Genome) -> Part:
        """Return the latest version with this genome. If there is none, it is treated as the creature's first."""
        return next((root for root in reversed(self.so_far) if root == genome.root), with_first_identities(genome))

    def add(self, root: Part) -> None:
        self._roots = [*self.so_far[1 - _MOST :], root]
        self._at = len(self._roots) - 1
