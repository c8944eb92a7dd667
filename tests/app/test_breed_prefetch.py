from copy import deepcopy
from threading import Event

import pytest

pytestmark = pytest.mark.usefixtures("idle_work")


@pytest.mark.parametrize("late_pick", [(), (1,)], ids=["right guess", "wrong guess"])
def test_breeding_ahead_changes_no_result(artist, late_pick):
    document, guesses = artist.document, []

    def children():
        return [child.genome for child in document.adding.plan_breeding(deepcopy(document.rng)).creatures]

    artist.window.context.generations.prefetcher.predicted.connect(lambda genomes: guesses.append(genomes))
    artist.click(2, 3)
    guess = children()
    artist.until(lambda: guess in guesses)
    artist.click(*late_pick)
    expected = children()
    artist.press("Space")
    assert [document.pool.creature(member.id).genome for member in document.members] == expected
    assert (guess == expected) == (not late_pick)


def test_picks_made_during_another_job_are_bred_ahead_once_it_ends(artist):
    context, guesses, ending = artist.window.context, [], Event()
    artist.until(lambda: not any(cell.provisional for cell in artist.grid.cells))
    context.jobs.run("Waiting", map(ending.wait, [30]))
    artist.qtbot.wait(300)  # A prefetch that was already due starts now.
    artist.click(2, 3)
    artist.qtbot.wait(300)
    context.generations.prefetcher.predicted.connect(lambda genomes: guesses.append(genomes))
    ending.set()
    children = artist.document.adding.plan_breeding(deepcopy(artist.document.rng)).creatures
    expected = [child.genome for child in children]
    artist.until(lambda: expected in guesses)
