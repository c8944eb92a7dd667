import numpy as np
import pytest

from beastwright.core import BeastwrightError
from beastwright.core.fuzzy_logic import Fuzzy

SETS = {"heat": {"low": (0, 0, 10), "high": (0, 10, 10)}, "fan": {"off": (-1, 0, 1), "on": (3, 4, 5)}}


@pytest.mark.parametrize(
    ("hedge", "degree"), [("", 0.25), ("very", 0.0625), ("somewhat", 0.5), ("not", 0.75), ("not very", 0.9375)]
)
def test_a_hedge_changes_how_strongly_its_rule_fires(hedge, degree):
    rules = f"if heat is {hedge} high then fan is on \n if heat is low then fan is off  # at 0.75"
    sets = SETS | {"fan": {"off": (0, 0, 1), "on": (3, 4, 4)}}
    assert Fuzzy(sets, rules, "peaks")(heat=2.5)["fan"] == pytest.approx(4 * degree / (degree + 0.75))


def test_the_centroid_runs_from_one_set_to_the_other_over_a_whole_array():
    rules = Fuzzy(SETS, "if heat is high then fan is on\nif heat is low then fan is off")
    fan = rules(heat=np.linspace(-5, 15, 21))["fan"]
    assert fan[[0, 10, 20]] == pytest.approx([0, 2, 4], abs=0.02) and (np.diff(fan) > -1e-9).all()


def test_and_binds_more_tightly_than_or():
    rules = Fuzzy(SETS | {"damp": SETS["heat"]}, "if heat is high or heat is low and damp is high then fan is on")
    assert rules(heat=np.array([10, 0, 0]), damp=np.array([0, 0, 10]))["fan"] == pytest.approx([4, 0, 4], abs=0.02)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("if heat is warm then fan is on", "warm is unknown. Use low, high"), ("heat is low", "if ... then")],
)
def test_a_bad_rule_is_named(rule, cause):
    with pytest.raises(BeastwrightError, match=cause):
        Fuzzy(SETS, rule)
