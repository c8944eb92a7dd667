"""The skin weights that a mesh brings with it, by the names of joints."""

from typing import NamedTuple

from beastwright.core.vectors import Floats, Ints


class VertexGroups(NamedTuple):
    names: tuple[str, ...]
    groups: Ints
    """Each vertex is in up to four groups (v, 4), which index the names."""
    weights: Floats
    """The weights (v, 4) need not sum to 1. They are all 0 for a vertex that is in no group."""

    def taking(self, vertices: Ints) -> "VertexGroups":
        return VertexGroups(self.names, self.groups[vertices], self.weights[vertices])

    def checked(self, count: int) -> "VertexGroups":
        """Raise `ValueError` unless they are groups of so many vertices."""
        if not (self.groups.shape == self.weights.shape == (count, 4)):
            raise ValueError
        if self.groups.min() < 0 or self.groups.max() >= len(self.names) or not (self.weights >= 0).all():
            raise ValueError
        return self
