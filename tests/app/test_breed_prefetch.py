from copy import deepcopy

import pytest


@pytest.mark.parametrize("late_pick", [(), (1,)], ids=["right guess", "wrong guess"])
def test_breeding_ahead_changes_no_result(artist, late_pick):
    document = artist.document
    with artist.qtbot.waitSignal(artist.window.context.generations.prefetcher.predicted, timeout=60_000) as guess:
        artist.click(2, 3)
    artist.click(*late_pick)
    expected = [child.genome for child in document.adding.plan_breeding(deepcopy(document.rng)).creatures]
    artist.press("Space")
    assert [document.pool.creature(member.id).genome for member in document.members] == expected
    assert (guess.args[0] == expected) == (not late_pick)
