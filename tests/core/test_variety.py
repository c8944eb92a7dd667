from itertools import combinations

import numpy as np
import pytest

from beastwright.core import Genome, archetype_names, load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.analysis.similarity import has_near_duplicate, silhouette_vector
from beastwright.core.genetics.breeding.crossover import morph
from beastwright.core.genetics.sampling.feature_presets import body_type, features
from beastwright.core.skin.build import build_cage
from tests.support.creatures import rng, rolled


def silhouette(body):
    """From the side, 24 pixels across."""
    mesh = build_cage(body, draft=True).mesh
    points = np.concatenate([mesh.positions, mesh.positions[mesh.faces].mean(axis=1)])[:, 1:]
    pixels = ((points - points.min(axis=0)) / np.ptp(points, axis=0).max() * 23.99).astype(int)
    picture = np.zeros((24, 24), bool)
    picture[tuple(pixels.T)] = True
    return picture


def twins(creatures):
    """Pairs whose outlines nearly match, in nearly the same colour."""
    bodies = [build_body(creature.genome) for creature in creatures]
    seen = [(silhouette(body), body.coat.main) for body in bodies]
    return sum(
        (one & other).sum() > 0.75 * (one | other).sum() and np.linalg.norm(colour - other_colour) < 0.1
        for (one, colour), (other, other_colour) in combinations(seen, 2)
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_first_grid_has_many_plans_sizes_and_coats_and_no_near_twins(seed):
    grid = rolled(25, seed)
    genes = [creature.genome.genes() for creature in grid]
    sizes = [each["size"] for each in genes]
    assert len({body_type(creature.genome.root) for creature in grid}) >= 6
    assert max(sizes) > 8 * min(sizes)
    assert len({each["coat.pattern"] for each in genes}) >= 4
    colours = np.array([build_body(creature.genome).coat.main for creature in grid])
    alike = np.linalg.norm(colours[:, None] - colours, axis=2) < 0.04
    assert (~np.tril(alike, -1).any(axis=1)).sum() >= 15  # colours unlike any before them
    assert twins(grid) == 0


def test_one_archetype_at_no_wildness_gives_twins():
    wolves = rolled(4, archetype="wolf", wildness=0)
    assert twins(wolves) > 0
    assert has_near_duplicate(silhouette_vector(wolves[0].genome.root), [silhouette_vector(wolves[1].genome.root)])


def test_a_feature_changes_only_its_own_genes_on_every_build_that_it_suits():
    roots = (load_archetype(name).genome.root for name in archetype_names())
    hosts = {body_type(root): root for root in roots if not oddities(root)}
    for feature in features():
        for build in feature.suits:
            before, after = (Genome(root).genes() for root in (hosts[build], feature.on(hosts[build], rng())))
            lists = tuple(key.removesuffix("count") for key in feature.genes if key.endswith(".count"))
            changed = {key for key, value in after.items() if before.get(key) != value}
            assert all(key in feature.genes or key.startswith(lists) for key in changed)
            assert all(after[key] == feature.genes[key] for key in feature.genes.keys() & after.keys())


def test_a_blend_with_grey_keeps_the_other_parent_s_hue():
    grey, blue = ({"coat.main.chroma": chroma, "coat.main.hue": hue} for chroma, hue in ((0, 1.5), (0.12, 4.4)))
    middle = morph(Genome.from_genes(grey).root, Genome.from_genes(blue).root, 0.5)
    assert middle.one("coat").one("main")["hue"] == pytest.approx(4.4, abs=0.01)


def test_the_middle_of_a_blend_has_parts_of_both_and_its_ends_are_the_parents():
    dragon, deer = (load_archetype(name).genome.root for name in ("dragon", "deer"))
    assert (morph(dragon, deer, 0), morph(dragon, deer, 1).many("wing")) == (dragon, ())
    middle = Genome(morph(dragon, deer, 0.55)).genes()
    assert (middle["head.horn.0.tines"], middle["coat.pattern"]) == (5, "plain")
    assert 0.5 < middle["wing.0.length"] / dragon.one("wing")["length"] < 0.8
