import pytest

from beastwright.core import Genome, Ranges
from beastwright.core.genetics.sampling.corrections import corrected
from tests.support.creatures import edited


def genes_after(archetype, genes, bounds=()):
    return Genome(corrected(edited(archetype, genes).genome.root, Ranges(dict(bounds)))).genes()


@pytest.mark.parametrize(
    ("archetype", "key", "wrong", "direction"),
    [
        ("bear", "head.size", 0.5, 1),
        ("bear", "leg.0.width", 0.5, 1),
        ("wolf", "leg.0.length", 1.9, -1),
        ("raptor", "coat.shag", 0.8, -1),
        ("beetle", "coat.main.lightness", 0.9, -1),
    ],
)
def test_a_part_that_does_not_suit_its_body_is_corrected_unless_it_has_a_range(archetype, key, wrong, direction):
    assert direction * (genes_after(archetype, {key: wrong})[key] - wrong) > 0.1
    assert genes_after(archetype, {key: wrong}, {key.replace(".0", ""): (wrong, wrong)})[key] == wrong
