"""Undo gives back the pool's whole content, as it is read from the file, and the check of that can fail."""

from collections import Counter
from dataclasses import replace

import pytest

from beastwright.app.rating_server.process import serving
from beastwright.app.state import brief_edits
from beastwright.app.state.document import Document
from beastwright.core import BeastwrightError, Pool
from beastwright.core.animation import Animation
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.trash import purge
from beastwright.core.rating.campaign import Outcome, Rating
from tests.support.creatures import bred, rng, stored
from tests.support.pools import merged
from tests.support.raters import breed_now, campaign_with_pictures
from tests.support.undo_check import UndoCheck


@pytest.fixture
def check(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        pool.store.run("PRAGMA synchronous = OFF")
        pool.add_generation(stored("usual"), "rolled")
        document = Document(pool, rng())
        yield UndoCheck(document, document.history.undo, document.history.redo, Counter())


def empty_trash(document):
    purge(document.pool)
    document.history.drop_purged()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda pool: pool.rename(2, "Other"), "creatures"),
        (lambda pool: pool.marks.set({2: Mark(tags=("tag",))}), "tags"),
        (lambda pool: pool.meshes.set(2, PackedBinding(b"sculpt", b"binding")), "meshes"),
        (lambda pool: pool.documents.amend(2, genome=pool.creature(3).genome), "document.genome"),
        (lambda pool: pool.store.set_setting("taste_since", 1), "taste_since"),
        (lambda pool: pool.store.run("DELETE FROM members WHERE creature = 2"), "members"),
    ],
)
def test_the_check_finds_a_change_that_is_not_in_the_history(check, change, named):
    check.document.picking.toggle_pick(1)
    change(check.document.pool)
    assert any(named in fault for fault in check.end_run())
    assert check.end_run() == []


def test_the_check_finds_an_undo_or_a_redo_that_does_nothing(check):
    check.document.editing.rename(1, "Other")
    check.document.history.done_last.log.undo = lambda: None
    assert "After Undo of ['Rename']" in check.end_run()[0]
    check.document.editing.rename(2, "Another")
    check.document.history.done_last.log.redo = lambda: None
    assert "After Redo of ['Rename']" in check.end_run()[0]


def test_stars_keep_their_time_and_a_restored_creature_gets_its_name_back(check):
    editing, name = check.document.editing, check.document.pool.catalog.name(1)
    editing.mark([1, 2], "Rate", lambda mark: replace(mark, stars=3))
    editing.delete([1])
    editing.rename(2, name)
    editing.restore([1])
    assert check.document.pool.catalog.name(1) == f"{name} 2"
    assert check.end_run() == [] and check.counts["Undo"] == 4


def test_emptying_the_trash_leaves_the_rest_of_each_step_to_be_undone(check):
    document = check.document
    document.picking.set_picks([1, 2])
    document.adding.add(bred([document.pool.creature(1), document.pool.creature(2)], 2), "bred", [1, 2])
    document.editing.mark([3, 5], "Rate", lambda mark: replace(mark, stars=3))
    document.editing.rename(5, "Doomed")
    document.editing.delete([1, 5])
    empty_trash(document)
    document.editing.duplicate(document.editing.copies([6]))
    assert [step.label for step in document.history.done] == ["Pick", "Breed", "Rate", "Duplicate"]
    assert check.end_run() == []


def test_undoing_a_merge_takes_back_members_and_briefs(check, tmp_path):
    pool = check.document.pool
    pool.store.run("VACUUM INTO ?", str(tmp_path / "other.pool"))
    with Pool(tmp_path / "other.pool") as other:
        other.store.run("INSERT INTO members VALUES (?, 9, 2, 0)", other.add_generation([other.creature(1)]))
        merged(pool, other.path)
        other.store.run("INSERT INTO members VALUES (2, 10, 3, 0)")
        other.marks.set({1: Mark(4)})
        campaign_with_pictures(other, "A cave hunter")
    check.end_run()
    check.document.adding.merged(merged(pool, tmp_path / "other.pool"))
    assert len(pool.generation(2).members) == 3 and check.end_run() == []


def test_briefs_are_undone_but_never_while_served_or_with_a_new_rating(check):
    history, campaign = check.document.history, campaign_with_pictures(check.document.pool, "A swamp grazer")
    brief_edits.note_begun(history, campaign)
    brief_edits.change_terms(history, campaign, "A grazer", replace(campaign.brief().settings, clip="run"))
    brief_edits.renew_link(history, campaign)
    brief_edits.delete(history, campaign)
    assert check.end_run() == [] and check.counts["Undo"] == 4
    for _ in range(3):
        history.undo()
    with serving(campaign), pytest.raises(BeastwrightError, match="being served"):
        history.undo()
    campaign.record([Rating(campaign.latest_round().candidates[0], "ticket", 1, 4, "", 0.0)])
    with pytest.raises(BeastwrightError, match="Cannot undo New Brief"):
        history.undo()
    assert campaign.rating_count() == 1


def test_emptying_a_renamed_parent_from_the_trash_keeps_the_step_that_bred_from_it(check):
    document = check.document
    document.adding.add(bred([document.pool.creature(1), document.pool.creature(2)], 2), "bred", [1, 2])
    check.end_run()
    document.editing.set_animation(5, "Pose", Animation(poses={"Mine": {"jaw": (0.1,)}}))
    document.editing.rename(1, "Renamed")
    document.editing.delete([1])
    empty_trash(document)
    assert "Renamed" in document.pool.creature(5).parents
    assert check.end_run(2) == [] and [step.label for step in document.history.done] == ["Breed", "Pose"]


def test_breed_now_is_undone_with_its_generation_until_that_is_rated(check):
    history, campaign = check.document.history, campaign_with_pictures(check.document.pool, "A swamp grazer")

    def rate(candidate, number):
        return campaign.record([Rating(candidate, f"ticket{number}", number, 4, "", 0.0)])[0]

    breed_now(campaign)
    rate(campaign.latest_round().candidates[0], 2)
    check.end_run()
    brief_edits.breed_now(history, campaign, 2)
    assert campaign.latest_round().end_requested and check.end_run() == []
    breed_now(campaign)
    newcomer = campaign.latest_round().candidates[-1]
    assert check.end_run(2) == [] and campaign.latest_round().number == 3
    with serving(campaign), pytest.raises(BeastwrightError, match="being served"):
        history.undo()
    history.undo()
    assert campaign.latest_round()[::2] == (2, False) and campaign.rating_count() == 1

    brief_edits.breed_now(history, campaign, 2)
    breed_now(campaign)
    assert rate(newcomer, 3) is Outcome.LATE  # A browser may still show the candidate that was undone.
    assert rate(campaign.latest_round().candidates[-1], 3) is Outcome.NEW
    with pytest.raises(BeastwrightError, match="Cannot undo Breed Now: raters"):
        history.undo()
    assert (campaign.latest_round().number, campaign.rating_count()) == (3, 2)


def test_a_brief_that_could_not_be_served_leaves_no_step(check):
    history, campaign = check.document.history, campaign_with_pictures(check.document.pool, "A swamp grazer")
    brief_edits.note_begun(history, campaign)
    brief_edits.withdraw(history, campaign)
    assert not history.done and check.end_run() == []
