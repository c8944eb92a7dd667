import weakref
from dataclasses import replace

import pytest

from beastwright.app.document import Document
from beastwright.core import BeastwrightError, Pool, Ranges, load_archetype
from tests.support.creatures import rng, rolled


@pytest.fixture
def document(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        document = Document(pool, rng())
        document.adjust("Count", count=4)
        hatch(document, document.plan_roll())
        yield document


def hatch(document, brood):
    document.add(list(brood.creatures), brood.origin, brood.parents)


def state(document):
    pool = document.pool
    creatures = [(entry, pool.creature(entry.id), pool.original(entry.id)) for entry in pool.entries()]
    return document.desk, document.generations, document.generation, document.picks, creatures


def test_every_action_is_saved_and_can_be_undone_and_redone(document):
    actions = [
        lambda: document.toggle_pick(1),
        lambda: document.toggle_pick(3),
        lambda: document.adjust("Ranges", ranges=Ranges({"leg.count": (1, 1)})),
        lambda: hatch(document, document.plan_breeding()),
        lambda: document.rename(5, "Favourite"),
        lambda: document.set_picks([5, 6]),
        lambda: document.delete([1, 6]),
        lambda: document.add(rolled(2, 9)),
        lambda: hatch(document, document.plan_roll()),
        lambda: document.reshape(2, "Change", load_archetype("wolf")),
        lambda: document.keep_as_copy(2, replace(document.pool.creature(2), genome=document.pool.original(2))),
        lambda: document.keep_blend((2, 3), 0.3),
        lambda: document.set_picks([2, 3, 4, 5]),
        lambda: hatch(document, document.plan_blending()),
    ]
    states = [state(document)]
    for action in actions:
        action()
        states.append(state(document))
        assert states[-2] != states[-1] == state(Document(document.pool, rng()))
    for expected in states[-2::-1]:
        document.undo()
        assert state(document) == expected == state(Document(document.pool, rng()))
    for expected in states[1:]:
        document.redo()
        assert state(document) == expected


def test_the_undo_history_holds_no_creature_that_the_pool_has(document):
    creatures = rolled(2, 9)
    held = weakref.ref(creatures[0])
    document.add(creatures)
    del creatures
    assert document.undo_label and held() is None


def test_picking_and_at_once_unpicking_leaves_nothing_to_undo(document):
    document.toggle_pick(1)
    document.toggle_pick(1)
    assert document.undo_label == "Roll"


def test_with_nothing_picked_the_same_parents_breed_again(document):
    document.set_picks([1, 2])
    for _ in range(2):
        hatch(document, document.plan_breeding())
        assert (document.picks, [parent.id for parent in document.generation.parents]) == ([], [1, 2])


def test_the_generation_on_show_is_remembered_until_another_program_adds_one(document):
    hatch(document, document.plan_roll())
    document.walk(-1)
    document.walk(-1)
    assert Document(document.pool, rng()).position == 1
    document.pool.add_generation(rolled(2, 9))
    assert Document(document.pool, rng()).position == 3


def test_an_action_that_cannot_be_saved_changes_nothing(document):
    hatch(document, document.plan_roll())
    before = state(document)
    document.pool.store.run("PRAGMA query_only = ON")
    for action in (lambda: document.toggle_pick(1), lambda: document.add(rolled(1, 9)), document.undo):
        with pytest.raises(BeastwrightError, match="read-only"):
            action()
        assert (state(document), document.undo_label) == (before, "Roll")
    document.walk(-1)
    assert document.position == 1
