"""An id can outlive its creature: in a step of undo, a job that ends late, or a list that is still on show."""

from dataclasses import replace

import pytest

from beastwright.app.state.document import Document
from beastwright.core import Pool
from beastwright.core.errors import CreatureGoneError
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.history import evidence
from beastwright.core.pool.trash import purge
from tests.support.creatures import rng, stored
from tests.support.pools import everything

GONE = 3
LATE_EDITS = {
    "pick": lambda document: document.picking.toggle_pick(GONE),
    "favourite": lambda document: document.picking.toggle_favourite(GONE),
    "lock": lambda document: document.history.set("Lock", locks={"head": GONE}),
    "rate": lambda document: document.editing.mark([1, GONE], "Rate", lambda mark: replace(mark, stars=2)),
    "delete": lambda document: document.editing.delete([GONE]),
    "bind": lambda document: document.editing.set_mesh(GONE, "Bind", PackedBinding(b"sculpt", b"binding")),
    "breed": lambda document: document.adding.add(stored("usual")[3:], "bred", [1, GONE]),
    "set": lambda document: document.editing.add_set(GONE, stored("usual")[3:]),
}


@pytest.fixture
def document(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        pool.store.run("PRAGMA synchronous = OFF")
        pool.add_generation(stored("usual")[:2], "rolled")
        document = Document(pool, rng())
        document.adding.add(stored("usual")[2:3])
        yield document


@pytest.mark.parametrize("erased", [False, True])
def test_a_late_edit_of_a_creature_that_has_gone_is_refused_and_redo_is_kept(document, erased):
    document.history.undo()
    if erased:
        purge(document.pool)
    before = everything(document.pool)
    for edit in LATE_EDITS.values():
        with pytest.raises(CreatureGoneError, match="erased" if erased else "Redo returns it"):
            edit(document)
    assert everything(document.pool) == before and document.history.redo_label == "Add Creatures"


@pytest.mark.parametrize("by_the_window", [True, False])
def test_undo_never_picks_or_locks_to_an_erased_creature(document, by_the_window):
    document.picking.toggle_pick(1)
    document.picking.toggle_favourite(GONE)
    document.history.set("Lock", locks={"head": GONE})
    document.history.set("Unlock", locks={})
    document.picking.set_picks([])
    document.pool.delete([GONE])
    purge(document.pool)
    if by_the_window:
        document.history.drop_purged()
        assert [step.label for step in document.history.done] == ["Pick", "Clear Parents"]
    for _ in range(1 if by_the_window else 2):
        document.history.undo()
    settings = document.settings
    assert (settings.picks, settings.favourites, settings.locks) == ((1,), (), {})
    assert len(evidence(document.pool, settings.picks).rounds) == 1


def test_the_window_lets_go_of_a_creature_that_has_gone(artist):
    window, errors, gone = artist.window, [], artist.document.members[1]
    window.context.failed.connect(errors.append)
    window.pool.show_like(gone)
    window.context.run_edit(artist.document.editing.delete, [gone.id])
    assert window.pool.order.currentText() == "Newest"
    purge(artist.document.pool)
    window.context.thumbnails.get(window.context.key(gone.id), 3.0)
    window.context.models.outdate(gone.id)
    window.central_view.open("design", gone.id)
    artist.qtbot.wait(20)
    artist.settle()
    assert window.mode.name == "grid" and "deleted" in window.status_bar.hint.text() and not errors
