"""Redo gives creatures their parents back, and emptying the trash leaves earlier steps to be undone."""

from collections import Counter

import pytest

from beastwright.app.state.document import Document
from beastwright.core import Pool
from beastwright.core.pool.trash import purge
from tests.support.creatures import bred, rng, stored
from tests.support.undo_check import UndoCheck


@pytest.fixture
def check(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        pool.store.run("PRAGMA synchronous = OFF")
        document = Document(pool, rng())
        yield UndoCheck(document, document.history.undo, document.history.redo, Counter())


@pytest.mark.parametrize("arrivals", [[[0, 1]], [[1, 0]], [[0], [1]], [[1], [0]]])
def test_a_parent_and_its_child_are_linked_again_in_whatever_order_they_came(check, arrivals):
    pool, parent = check.document.pool, stored("usual")[0]
    family = [parent, *bred([parent], 1)]
    for arrival in arrivals:
        check.document.adding.add([family[each] for each in arrival])
    assert check.end_run() == []
    assert pool.parentage.names(pool.find(family[1].name).id) == [parent.name]


def test_a_copy_is_linked_again_to_a_parent_that_has_a_twin_in_the_trash(check):
    document, parent = check.document, stored("usual")[0]
    document.adding.add([parent])
    document.adding.add(bred([parent], 1), "bred", [1])
    document.editing.duplicate(document.editing.copies([1]))
    document.editing.delete([1, 3])
    [copy] = document.editing.duplicate(document.editing.copies([2]))
    assert check.end_run() == []
    assert document.pool.parentage.ids(copy.id) == [1]


def test_a_generation_that_outlasts_its_new_creatures_is_still_a_step(check):
    document = check.document
    document.adding.add(stored("usual")[:2])
    [copy] = document.editing.duplicate(document.editing.copies([1]))
    document.editing.delete([copy.id])
    purge(document.pool)
    document.history.drop_purged()
    assert check.end_run() == [] and check.counts["Undo"] == 2
