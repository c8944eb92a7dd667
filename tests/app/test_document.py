import weakref
from dataclasses import replace
from pathlib import Path

import pytest

from beastwright.app.state.design_session import DesignSession
from beastwright.app.state.document import Document
from beastwright.core import BeastwrightError, Pool, Ranges, load_archetype
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.trash import purge
from tests.support.creatures import bred, edited, rng, rolled
from tests.support.pools import bound_to, everything

MESH = PackedBinding(b"sculpt", b"binding")


@pytest.fixture
def document(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        document = Document(pool, rng())
        document.history.set("Count", count=4)
        hatch(document, document.adding.plan_roll())
        yield document


def hatch(document, pending):
    document.adding.add(list(pending.creatures), pending.origin, pending.parents)


def state(document):
    pool = document.pool
    creatures = [(entry, pool.creature(entry.id), pool.documents.original(entry.id)) for entry in pool.entries()]
    return document.settings, document.generations, document.generation, document.picks, creatures


def test_every_action_is_saved_and_can_be_undone_and_redone(document):
    actions = [
        lambda: document.picking.toggle_pick(1),
        lambda: document.picking.toggle_pick(3),
        lambda: document.history.set("Ranges", ranges=Ranges({"leg.count": (1, 1)})),
        lambda: hatch(document, document.adding.plan_breeding()),
        lambda: document.editing.rename(5, "Favourite"),
        lambda: document.picking.set_picks([5, 6]),
        lambda: document.editing.delete([1, 6]),
        lambda: document.adding.add(rolled(2, 9)),
        lambda: hatch(document, document.adding.plan_roll()),
        lambda: document.editing.reshape(2, "Change", load_archetype("wolf")),
        lambda: document.editing.keep_as_copy(
            2, replace(document.pool.creature(2), genome=document.pool.documents.original(2))
        ),
        lambda: document.adding.keep_blend((2, 3), 0.3),
        lambda: document.picking.set_picks([2, 3, 4, 5]),
        lambda: hatch(document, document.adding.plan_blending()),
    ]
    states = [state(document)]
    for action in actions:
        action()
        states.append(state(document))
        assert states[-2] != states[-1] == state(Document(document.pool, rng()))
    for expected in states[-2::-1]:
        document.history.undo()
        assert state(document) == expected == state(Document(document.pool, rng()))
    for expected in states[1:]:
        document.history.redo()
        assert state(document) == expected


def test_the_undo_history_holds_no_creature_that_the_pool_has(document):
    creatures = rolled(2, 9)
    held = weakref.ref(creatures[0])
    document.adding.add(creatures)
    del creatures
    assert document.history.undo_label and held() is None


def test_picking_and_at_once_unpicking_leaves_nothing_to_undo(document):
    document.picking.toggle_pick(1)
    document.picking.toggle_pick(1)
    assert document.history.undo_label == "Roll"


def test_with_nothing_picked_the_same_parents_breed_again(document):
    document.picking.set_picks([1, 2])
    for _ in range(2):
        hatch(document, document.adding.plan_breeding())
        assert (document.picks, [parent.id for parent in document.generation.parents]) == ([], [1, 2])


def test_the_generation_on_show_is_remembered_until_another_program_adds_one(document):
    hatch(document, document.adding.plan_roll())
    document.step_generation(-1)
    document.step_generation(-1)
    assert Document(document.pool, rng()).position == 1
    document.pool.add_generation(rolled(2, 9))
    assert Document(document.pool, rng()).position == 3


def test_an_action_that_cannot_be_saved_changes_nothing(document):
    hatch(document, document.adding.plan_roll())
    before = state(document)
    document.pool.store.run("PRAGMA query_only = ON")
    for action in (
        lambda: document.picking.toggle_pick(1),
        lambda: document.adding.add(rolled(1, 9)),
        document.history.undo,
    ):
        with pytest.raises(BeastwrightError, match="read-only"):
            action()
        assert (state(document), document.history.undo_label) == (before, "Roll")
    document.step_generation(-1)
    assert document.position == 1


@pytest.mark.parametrize(
    "work",
    [
        lambda pool: pool.documents.set_mesh(5, MESH),
        lambda pool: pool.add_generation(bred([pool.creature(5)], 1), "bred", [5]),
        lambda pool: pool.marks.set({5: Mark(note="Keep")}),
        lambda pool: pool.rename(5, "Keeper"),
    ],
)
def test_undo_leaves_a_generation_that_another_program_has_worked_on(document, work):
    document.picking.toggle_pick(1)
    hatch(document, document.adding.plan_roll())
    with Pool(document.pool.path) as other:
        work(other)
    before = everything(document.pool)
    with pytest.raises(BeastwrightError, match="Cannot undo Roll"):
        document.history.undo()
    assert everything(document.pool) == before
    document.history.undo()
    assert document.picks == []


def test_undo_and_redo_never_overwrite_another_programs_mesh_or_note(document):
    document.editing.mark([1], "Rate", lambda mark: replace(mark, stars=2))
    document.editing.mark([2], "Write Note", lambda mark: replace(mark, note="Mine"))
    document.editing.set_mesh(1, "Bind", MESH)
    with Pool(document.pool.path) as other:
        other.documents.set_mesh(1, theirs := MESH._replace(asset=b"theirs"))
        other.marks.set({2: Mark(note="Theirs")})
    for label in ("Bind", "Write Note"):
        with pytest.raises(BeastwrightError, match=f"Cannot undo {label}"):
            document.history.undo()
    document.history.undo()
    assert (document.mesh_of(1), document.pool.marks.of(2).note, document.stars) == (theirs, "Theirs", {})


def test_a_copy_takes_the_mesh_the_marks_the_parents_and_the_next_number(document):
    pool = document.pool
    document.picking.set_picks([1, 2])
    hatch(document, document.adding.plan_breeding())
    first = replace(pool.creature(5), name="Rex 2")
    document.editing.rename(5, first.name)
    document.editing.mark([5], "Rate", lambda mark: replace(mark, stars=4))
    document.editing.reshape(5, "Change", replace(load_archetype("wolf"), bound=MESH))
    before = everything(pool)
    copy = pool.with_mesh_and_mark(document.editing.keep_as_copy(5, first).id)
    assert (copy.name, copy.bound, copy.mark.stars, copy.parents) == ("Rex 3", MESH, 4, first.parents)
    assert (pool.creature(5), pool.with_mesh(5).bound) == (first, None) and copy.id != first.id
    document.history.undo()
    assert everything(pool) == before
    document.history.undo()
    document.history.undo()
    document.history.undo()
    document.history.undo()
    assert document.position == 1


def test_purging_drops_the_locks_and_steps_of_the_purged_alone(document):
    document.editing.rename(2, "Stays")
    document.history.set("Lock", locks={"head": 1, "leg": 2})
    document.editing.delete([1])
    purge(document.pool)
    document.history.drop_purged()
    assert (document.settings.locks, document.history.undo_label) == ({"leg": 2}, "Lock")


@pytest.mark.slow
@pytest.mark.parametrize("bound_first", [True, False])
def test_the_original_keeps_a_mesh_that_was_bound_to_its_first_shape(document, bound_first):
    wolf = load_archetype("wolf")
    longer = edited("wolf", {"neck.length": 1.5})
    document.adding.add([wolf])
    design = DesignSession(document, creature := document.members[0].id)
    design.commit("Change", longer.genome.root)
    document.editing.set_mesh(creature, "Bind", bound_to(wolf if bound_first else longer, Path("sculpt.obj"))[1])
    design.keep_as_copy()
    assert document.meshed == ({creature, design.creature} if bound_first else {design.creature})
