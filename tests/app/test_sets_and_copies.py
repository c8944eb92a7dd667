from dataclasses import replace

import pytest
from PIL import Image

from beastwright.app.state.document import Document
from beastwright.app.tasks.lineup_export import save_lineup
from beastwright.core import Pool
from beastwright.core.animation import Animation
from beastwright.core.errors import BeastwrightError
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.rig.exporters.output_paths import Destination
from beastwright.viewer.images.options import LineupOptions
from tests.support.creatures import made_of, rng, stored
from tests.support.pools import everything


def test_a_duplicate_has_all_of_the_work_and_is_one_step_of_undo(tmp_path):
    parent, other = stored("usual")[:2]
    work = {"animation": Animation(poses={"Mine": {"jaw": (0.1,)}}), "mark": Mark(4, ("boss",), "A note")}
    first = replace(other, name="Rex", parents=(parent.name,), bound=PackedBinding(b"sculpt", b"binding"), **work)
    with Pool(tmp_path / "test.pool", create=True) as pool:
        pool.add_generation([parent, first, replace(parent, name="Rex 2", id="")])
        document, before = Document(pool, rng()), everything(pool)
        copies = document.editing.duplicate(document.editing.copies([2, 3]))
        assert [entry.name for entry in document.members] == ["Rex", "Rex 3", "Rex 2", "Rex 4"]
        copy = pool.with_mesh_and_mark(copies[0].id)
        assert (replace(copy, name="Rex"), copy.mark, copy.bound) == (first, first.mark, first.bound)
        assert pool.parentage.ids(copies[0].id) == [1] and copy.id != pool.creature(2).id
        document.history.undo()
        assert everything(pool) == before

        document.history.redo()
        document.editing.rename(copies[0].id, "Fang")
        assert document.editing.duplicate(document.editing.copies([2]))[0].id not in (2, copies[0].id)


def test_a_creature_that_is_deleted_while_it_is_copied_is_left_out(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        pool.add_generation(stored("usual")[:2])
        document, before = Document(pool, rng()), everything(pool)
        copies, name = list(document.editing.copies([1, 2])), pool.catalog.name(2)
        assert everything(pool) == before
        document.editing.delete([1])
        with pytest.raises(BeastwrightError, match="Nothing was copied"):
            document.editing.duplicate(copies[:1])
        document.editing.duplicate(copies)
        assert [entry.name for entry in document.members] == [name, f"{name} 2"]


def test_a_cancelled_lineup_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("beastwright.app.tasks.lineup_export._draw", lambda *_: b"picture")
    steps = save_lineup([made_of({})], Destination(tmp_path), LineupOptions("A", ("A",), geometry="proxy"), None, 1)
    assert next(steps) and next(steps) is None  # It has been built and drawn.
    steps.close()
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.slow
def test_a_set_is_made_drawn_and_undone_from_the_keyboard(artist, tmp_path):
    def choose(dialog):
        assert dialog.summary.text() == "A new generation of 9"
        dialog.colourways.select(1)
        dialog.ages["Juvenile"].click()
        dialog.folder.setText(str(tmp_path / "out"))

    def title(dialog):
        assert dialog.scope.currentText() == "This generation (2)"
        dialog.scope.setCurrentIndex(0)
        dialog.title.setText("<b>Cast")

    document, original = artist.document, artist.document.members[1]
    artist.click(1)
    artist.answering(choose, lambda: artist.qtbot.keySequence(artist.window.windowHandle(), "Shift+M"))
    assert [entry.name for entry in document.members] == [f"{original.name} Baby", f"{original.name} Adult"]
    assert [document.pool.parentage.ids(entry.id) for entry in document.members] == [[original.id]] * 2
    assert max(Image.open(tmp_path / "out" / f"{original.name}_lineup.png").size) > 2000

    artist.click(0)
    artist.answering(title, artist.window.commands["lineup"].trigger)
    assert len(list((tmp_path / "out").glob("*Cast_lineup.png"))) == 1
    artist.press("Ctrl+Shift+D")
    assert [entry.name for entry in document.members] == [f"{original.name} Baby", f"{original.name} Baby 2"]
    for _ in range(3):
        artist.window.commands["undo"].trigger()
    assert len(document.pool.entries()) == 4 and document.picks == [original]
