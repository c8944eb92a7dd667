"""Finds the genes of a part that make no difference to this creature, such as the lids of a compound eye.

It tries them, and so needs to know nothing of anatomy. It runs in workers.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass

import numpy as np

from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.census import excess
from beastwright.core.anatomy.parts.colour import COLOUR
from beastwright.core.anatomy.realism import hide_of
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part
from beastwright.core.genetics.dials import DIALS
from beastwright.core.genetics.editing import clamp, with_genes
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.part_cursor import cursor_at
from beastwright.viewer.scene.build_model import build_model


def inactive_genes(root: Part, key: str) -> frozenset[str]:
    cursor = cursor_at(root, key)
    outcome = _colours_of if key.partition(".")[0] == "coat" or cursor.kind.name == COLOUR.name else _body_of
    now = outcome(root)

    def shows(gene: Gene) -> bool:
        if gene.needs and not cursor.part[gene.needs]:
            return False
        low, high = gene.limits
        values = range(len(gene.choices)) if gene.choices else (high, low, clamp(gene, (low + high) / 2))
        others = (with_genes(cursor, {gene.name: value}) for value in values if value != cursor.part[gene.name])
        return any(
            excess(other) or hide_of(other) != hide_of(root) or not _same(outcome(other), now) for other in others
        )

    return frozenset(gene.name for gene in cursor.kind.genes if gene.key not in DIALS and not shows(gene))


def _body_of(root: Part) -> object:
    return build_body(Genome(root))


def _colours_of(root: Part) -> object:
    model = build_model(Genome(root))
    return model.surface, model.ink


def _same(one: object, other: object) -> bool:
    """For dataclasses, mappings and tuples of arrays, to any depth."""
    if is_dataclass(one):
        names = (field.name for field in fields(one))
        return type(one) is type(other) and all(_same(getattr(one, name), getattr(other, name)) for name in names)
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return _same(tuple(one.items()), tuple(other.items()))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    return np.array_equal(np.asarray(one), np.asarray(other))
