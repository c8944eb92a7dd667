"""Reads and sets the dials of a genome."""

from collections.abc import Mapping

from beastwright.core.anatomy.parts.dial_genes import DIAL_GENES
from beastwright.core.genes.part import Part
from beastwright.core.genetics.schema import GENES

DIAL_GENE_OF = {gene.key: gene for gene in DIAL_GENES} | {"realism": GENES["coat.realism"]}
DIALS = tuple(DIAL_GENE_OF)
_DECIMALS = 6  # Opposite pushes then cancel exactly.


def dial_of(root: Part, name: str) -> float:
    return (root.one("coat") if name == "realism" else root)[name]


def with_dial(root: Part, name: str, value: float) -> Part:
    """The value is held between 0 and 1."""
    value = min(max(value, 0.0), 1.0)
    if name == "realism":
        return root.with_parts(coat=(root.one("coat").with_values(realism=value),))
    return root.with_values(**{name: value})


def pushed(root: Part, push: Mapping[str, float]) -> Part:
    """Turn each dial by its amount."""
    for name, amount in push.items():
        root = with_dial(root, name, round(dial_of(root, name) + amount, _DECIMALS))
    return root
