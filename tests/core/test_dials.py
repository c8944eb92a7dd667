"""Dials change the body that is built, and leave the other genes alone."""

import numpy as np
import pytest

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.dials.expression import ENDS, expressed, true_size
from beastwright.core.genetics.dials import pushed, with_dial
from beastwright.core.genetics.genome import Genome, default_part
from beastwright.core.genetics.part_cursor import nearest_cursor
from beastwright.core.genetics.schema import CREATURE, GENES
from beastwright.core.genetics.traits import TRAITS
from tests.support.creatures import made_of, stored

PLAIN = made_of({"leg.1.place": 0.9, "coat.realism": 1, "motion.stride": 0.6}).genome.root
BLOB = made_of(
    {"head.count": 0, "leg.count": 0, "tail.count": 0, "torso.axis": "upright", "motion.stride": 0.6}
).genome.root
TURNS = [(name, value) for name in ENDS for value in (0, 1)]


def body_of(root, **dials):
    return build_body(Genome(root.with_values(**dials)))


def face_of(body):
    head = body.having(ChainType.HEAD)[0]
    return head.face, head.eyes[0]


def pupil_of(eye):
    return eye.radii[7].max() / eye.radii.max()


def test_neutral_dials_give_the_same_genes_and_opposite_pushes_cancel():
    assert expressed(PLAIN) is PLAIN
    assert pushed(pushed(PLAIN, {"age": 0.1, "menace": -0.3}), {"age": -0.1, "menace": 0.3}) == PLAIN


def test_every_effect_keeps_its_gene_in_its_limits_and_leaves_its_slider_some_travel():
    kinds = {kind.key: kind for kind in CREATURE.walk()}
    for end in (end for ends in ENDS.values() for end in ends):
        for key, effects in end.effects.items():
            part = default_part(kinds[key])
            for name, effect in effects.items():
                gene = GENES[f"{key}.{name}"]
                low, high = gene.limits
                results = np.array([effect(gene, part.with_values(**{name: v}), 1) for v in np.linspace(low, high, 7)])
                assert np.ptp(results) > 0, gene.key
                assert gene.whole or gene.wraps or low - 1e-9 <= results.min() <= results.max() <= high + 1e-9, gene.key
                assert gene.whole or gene.wraps or (np.diff(results) > 0).all(), gene.key


@pytest.mark.parametrize("value", [0, 1])
def test_all_dials_at_once_give_a_valid_genome(value):
    for creature in stored("wild")[:6]:
        genome = Genome(expressed(creature.genome.root.with_values(**dict.fromkeys(ENDS, value))))
        assert Genome.from_genes(genome.genes()) == genome


@pytest.mark.parametrize("root", [PLAIN, BLOB], ids=["plain", "headless"])
def test_each_end_reshapes_the_body_keeps_its_bones_and_adds_nothing_that_cannot_be_selected(root):
    usual = body_of(root)
    for name, value in TURNS:
        body = body_of(root, **{name: value})
        assert [(c.name, c.bones) for c in body.chains] == [(c.name, c.bones) for c in usual.chains]
        assert not np.allclose(body.chains[0].profile.radii, usual.chains[0].profile.radii, rtol=0.01)
        assert body.motion_style != usual.motion_style
        assert all(nearest_cursor(root, key).key == key for key in body.parts)


def test_age_sets_the_size_and_bulk_adds_mass():
    hatchling, adult, ancient = (true_size(with_dial(PLAIN, "age", age)) for age in (0, 0.5, 1))
    assert 3 * hatchling <= adult < ancient < 1.3 * adult
    spans = np.ptp([corner for chain in body_of(PLAIN, age=0).chains for corner in chain.bounds()], axis=0)
    assert spans.max() == pytest.approx(hatchling, rel=0.15)
    slight, usual, massive = (sum(c.weight()[0] for c in body_of(PLAIN, bulk=bulk).chains) for bulk in (0, 0.5, 1))
    assert 2 * slight < usual < massive / 2


def test_a_menacing_face_glares_and_a_cute_one_is_wide_eyed_and_smiles_even_when_realistic():
    (usual, eye), (mean, glaring), (cute, wide) = (
        face_of(body_of(PLAIN, **dials)) for dials in ({}, {"menace": 0.9}, {"cuteness": 0.9})
    )
    assert glaring.lids.slant > 0.35 and glaring.lids.upper + glaring.lids.lower > 0.8
    assert mean.lip_curl > 0.7 and mean.snarl > 0.5 and mean.shape.smile < 0 < cute.shape.smile
    assert pupil_of(glaring) < 0.6 * pupil_of(eye) and pupil_of(wide) > 0.6
    assert min(wide.lids.upper, wide.lids.lower) > 0.85 and abs(wide.lids.slant) < 0.05
    assert cute.shape.brow < usual.shape.brow / 2 and not cute.fangs
    assert expressed(with_dial(PLAIN, "cuteness", 0.9)).one("leg").one("foot")["claws"] < 0.1


def test_fierceness_bares_the_teeth_and_leaves_the_eyes_open():
    fierceness = next(trait for trait in TRAITS if trait.label == "Fierceness")
    face, eye = face_of(body_of(fierceness.applied(PLAIN, 1)))
    assert face.lip_curl > 0.5 and eye.lids.slant > 0.35 and eye.lids.upper + eye.lids.lower > 0.8
