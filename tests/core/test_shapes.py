from copy import deepcopy

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.layout import limb_clearance
from beastwright.core.records import replace
from beastwright.core.vectors import FORWARD, LEFT, UP, sample, tangents
from tests.support.creatures import edited, rng

CAPSULE = SweptTube(np.outer((0, 1, 2), FORWARD), np.full((3, 2), 0.5), LEFT)


def test_the_distance_to_a_capsule_is_exact():
    points = rng().uniform(-1, 3, (200, 3))
    exact = np.linalg.norm(points - np.outer(points[:, 2].clip(0, 2), FORWARD), axis=1) - 0.5
    solids = SdfShapes.of(CAPSULE)
    assert solids.distance(points) == pytest.approx(exact, abs=1e-5)
    assert np.array(solids.bounds) == pytest.approx(np.array([[-0.5, -0.5, -0.5], [0.5, 0.5, 2.5]]))


def test_a_ray_leaves_through_a_mass_only_if_the_shapes_have_it():
    hump = Ellipsoid(FORWARD + 0.6 * UP, FORWARD, np.full(3, 0.4), 0.01)
    for masses, height in (((), 0.5), ((hump,), 1.0)):
        solids = SdfShapes.of(CAPSULE, masses)
        assert solids.anchor(FORWARD, UP) == pytest.approx((0, height, 1), abs=1e-3)
        assert solids.surface(FORWARD[None], UP[None])[0] == pytest.approx((0, height, 1), abs=1e-3)


@pytest.mark.parametrize("at", [-1.0, 0.0, 0.2, 0.5, 1.0, 2.0])
def test_one_sample_is_the_same_as_an_array_of_one(at):
    fractions, values = np.array([0, 0.2, 0.2, 1]), rng().random((4, 3))
    assert sample(at, fractions, values) == pytest.approx(sample(np.array([at]), fractions, values)[0])


@pytest.mark.parametrize("count", [2, 3, 9])
def test_tangents_are_the_gradient(count):
    points = rng().random((count, 3))
    assert tangents(points) == pytest.approx(np.gradient(points, axis=0))


def test_a_changed_copy_forgets_what_the_original_had_cached():
    chain = build_body(load_archetype("wolf").genome).chains[0]
    before = chain.balls
    assert len(replace(chain, profile=CAPSULE, ornaments=()).balls) == 3 and chain.balls is before


def test_a_census_is_not_changed_by_an_earlier_caller():
    root = load_archetype("wolf").genome.root
    census(root)["leg"] += 1
    assert census(root)["leg"] == 4 and census(root.with_parts(leg=()))["leg"] == 0


def test_a_part_that_is_copied_as_for_a_worker_keeps_its_tracking():
    part = load_archetype("wolf").genome.root.with_tracking(identity="a")
    copy = deepcopy(part)
    assert copy == part and copy.identity == "a"


def test_giving_up_early_on_a_worse_attempt_does_not_change_where_limbs_go(monkeypatch):
    genome = edited("dragon", {"tentacle.count": 3, "wing.count": 2, "wing.0.asymmetry": 0.3}).genome
    quick, evaluate, limits = build_body(genome), limb_clearance.ClearanceSolver.evaluate, []

    def in_full(solver, chains, crowded, lying, limit):
        occupancy, depth = evaluate(solver, chains, crowded, lying, np.inf)
        limits.append(depth >= limit)
        return occupancy, depth

    monkeypatch.setattr(limb_clearance.ClearanceSolver, "evaluate", in_full)
    thorough = build_body(genome)
    assert any(limits)
    assert all(np.array_equal(a.joints, b.joints) for a, b in zip(quick.chains, thorough.chains, strict=True))
