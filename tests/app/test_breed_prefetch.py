from copy import deepcopy

import pytest


@pytest.mark.parametrize("late_pick", [(), (1,)], ids=["right guess", "wrong guess"])
def test_breeding_ahead_changes_no_result(artist, late_pick):
    document, guesses = artist.document, []

    def litter():
        return [child.genome for child in document.adding.plan_breeding(deepcopy(document.rng)).creatures]

    artist.window.context.generations.prefetcher.predicted.connect(lambda genomes: guesses.append(genomes))
    artist.click(2, 3)
    guess = litter()
    artist.until(lambda: guess in guesses)
    artist.click(*late_pick)
    expected = litter()
    artist.press("Space")
    assert [document.pool.creature(member.id).genome for member in document.members] == expected
    assert (guess == expected) == (not late_pick)
