"""Pools of more than a page of rows are searched and drawn by jobs. Here a page is a few rows."""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from beastwright.app.window.docks.pool import PoolPanel
from beastwright.core import Pool
from beastwright.core.pool import catalog, history, store
from beastwright.core.pool.search import ORDERS, Query, search
from tests.support.creatures import stored

QUERIES = (*(Query(order=order) for order in ORDERS), Query("legs"), Query("a", like=2), Query(trash=True))


def small_pages(monkeypatch):
    for module in (store, catalog):
        monkeypatch.setattr(module, "PAGE_ROWS", 2)


def test_pages_change_no_result_and_a_long_read_can_be_cancelled(monkeypatch):
    def results():
        families = [history.family(pool), history.family(pool, False, 3)]
        return [search(pool, query) for query in QUERIES], families

    sample = Path(__file__).parents[1] / "samples/0.1.0/pool/studio.pool"
    Path("a.pool").write_bytes(sample.read_bytes())
    with Pool("a.pool") as pool:
        pool.add_generation(stored("usual"), "bred", [1, 2])
        whole = results()
        with pool.store.cancellable(lambda: True):
            assert results() == whole and len(pool.entries()) > 4
            small_pages(monkeypatch)
            with pytest.raises(store.ReadCancelled):
                search(pool, Query())
        assert results() == whole


def test_the_window_shows_the_last_search_and_the_tree_when_their_jobs_end(artist, monkeypatch):
    small_pages(monkeypatch)
    panel, members, jobs = artist.window.pool, artist.document.members, artist.window.context.jobs
    panel.search.setFocus()
    for text in (members[0].name, members[1].name):
        panel.search.setText(text)
    artist.qtbot.keyClick(panel.search, Qt.Key.Key_Return)
    assert jobs.running and len(panel.list.entries) == 4
    artist.settle()
    assert panel.list.entries == panel.list.selected() == [members[1]] and panel.list.hasFocus()

    panel.search.setText(members[0].name)
    artist.window.status_bar.cancel.click()
    artist.until(lambda: not jobs.running)
    assert not panel.list.entries and "stopped" in panel.list.placeholder

    artist.window.tool_windows.show_tree(members[2].id)
    canvas = artist.window.tool_windows.tree.canvas
    assert jobs.running and not canvas.family.rows
    artist.settle()
    assert canvas.selected == members[2]
    artist.qtbot.keyClick(canvas, Qt.Key.Key_Left)
    assert canvas.selected == members[1]


def test_a_list_that_is_closed_during_its_search_is_given_no_result(artist, monkeypatch):
    small_pages(monkeypatch)
    panel = PoolPanel(artist.window.context)
    panel.setParent(artist.window)
    panel.refresh()
    [job] = artist.window.context.jobs.running
    panel.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert job.cancelled
    artist.settle()
