"""Limbs keep out of the body, and the dead out of the floor, on creatures that have little room for either."""

from functools import cache

import pytest

from tests.support.clip_checks import ClipChecks
from tests.support.creatures import rolled


@cache
def creatures():
    return rolled(13, 81)


def test_an_elbow_passes_beside_the_flank_in_a_walk():
    checks = ClipChecks(creatures()[12], level=0)
    assert not checks.crossings("walk_loop", 3)
    assert not checks.faults("walk_loop")


@pytest.mark.parametrize("number", [6, 10], ids=["antenna", "mane"])
def test_what_sticks_out_of_a_dead_body_stays_above_the_floor(number):
    assert not ClipChecks(creatures()[number], level=0).faults("death")
