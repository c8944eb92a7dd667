"""Applies a genome's dials to its other genes."""

from beastwright.core.anatomy.dials.genes import NEUTRAL
from beastwright.core.genes.part import Part


def expressed(root: Part) -> Part:
    """Return the genes that the body is built from. With every dial neutral, they are the same."""
    return root.with_values(size=root["size"] * 3 ** (2 * min(root["age"] - NEUTRAL, 0)))
