"""The palette, the outliner, and dragging parts over the body."""

from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from beastwright.core import load_archetype
from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.census import census
from beastwright.core.genetics.genome import Genome
from beastwright.core.vectors import unit
from beastwright.viewer.tools.design_handles import PartRef, point_along
from tests.support.designer import LEFT, PLAIN, DesignDriver
from tests.support.widgets import choose

pytestmark = pytest.mark.slow


@pytest.fixture
def designer(artist):
    artist.window.context.set_geometry("proxy")
    return DesignDriver(artist, PLAIN)


def on_the_back(designer):
    """The pixel of the top of the torso, half way along it."""
    model, view = designer.viewport.model, designer.viewport
    middle = point_along(PartRef("torso").landmark(model.landmarks), 0.5)
    near = model.points[np.linalg.norm((model.points - middle)[:, ::2], axis=1) < 0.06]
    return view.camera.pixels(np.array([[middle[0], near[:, 1].max(), middle[2]]]), view.view_size)[0]


def test_a_dropped_part_is_mirrored_on_the_side_single_on_the_midline_and_repeated_as_set(designer):
    artist, side, back = designer.artist, designer.pixel("torso"), on_the_back(designer)
    designer.hold("Horn", side)
    assert census(designer.design.trial)["horn"] == 2 and not designer.changed()
    artist.press("Esc")
    artist.qtbot.mouseRelease(designer.palette.list.viewport(), LEFT)
    designer.drop("Horn", (3, 3))
    assert designer.design.trial is None and not designer.changed()

    def dropped(pixel):
        designer.built()
        designer.drop("Tentacle", pixel)
        part, count = designer.design.cursor.part, census(designer.design.stored)["tentacle"]
        assert artist.document.history.undo_label == "Add Tentacle"
        designer.select("")
        artist.press("Ctrl+Z")
        assert not designer.changed()
        return part, count

    part, count = dropped(side)
    assert count == 2 and part["place"] == pytest.approx(0.5, abs=0.25)
    part, count = dropped(back)
    assert (count, part["around"]) == (1, 0)
    choose(designer.palette.symmetry, "radial")
    artist.enter(designer.palette.copies, "5")
    assert dropped(side)[1] == 5


def test_a_part_is_moved_copied_coloured_and_deleted_and_each_step_is_undone(designer):
    artist, versions = designer.artist, [designer.genes]

    def stored():
        designer.built()
        versions.append(designer.genes)
        return versions[-1]

    designer.drag_part(designer.pixel("head", 0.3), designer.pixel("tail", 0.5), Qt.KeyboardModifier.AltModifier)
    assert (stored()["tail.head.count"], census(designer.design.stored)["head"]) == (1, 3)
    designer.select("")
    designer.drag_part(designer.pixel("leg.1", 0.6), designer.pixel("torso", 0.5))
    assert stored()["leg.count"] == 2 and designer.genes["leg.1.place"] < 0.8
    designer.find("tail ear")
    assert designer.design.selected == "tail.head.ear"
    designer.panel.page.own_colour.click()
    stored()
    artist.enter(designer.panel.page.colour.field, "#c8553d")
    assert stored()["tail.head.ear.colour.chroma"] > 0.1
    artist.press("U", "Del")
    assert "tail.head.count" not in designer.genes
    for version in reversed(versions):
        artist.press("Ctrl+Z")
        assert designer.genes == version


def test_the_outliner_tells_a_second_head_from_what_the_first_carries(designer):
    designer.select("head")
    designer.artist.press("Shift+D")
    for text, key in (("head 2 mu", "head.1.muzzle"), ("1 ear", "head.ear"), ("front fo", "leg.1.foot")):
        designer.find(text)
        assert designer.design.selected == key
    designer.find("head 1")
    designer.add("Trunk")
    designer.find("head 2")
    designer.artist.press("Del")
    assert (census(designer.design.stored)["head"], designer.genes["head.trunk.count"]) == (1, 1)


def test_a_click_adds_to_the_part_that_the_artist_selected_and_never_to_one_that_was_just_added(designer):
    artist = designer.artist
    designer.find("eye")
    artist.press("Del", "Del")
    assert designer.design.selected == "" and census(designer.design.stored)["head"] == 1
    for add_trunk in (lambda: designer.add("Trunk"), lambda: designer.drop("Trunk", designer.pixel("head", 0.8))):
        designer.built()
        add_trunk()
        assert designer.design.selected == "head.trunk"
        designer.add("Sail")
        assert designer.design.cursor.parent.key == ""
        artist.press("Ctrl+Z", "Ctrl+Z")
        assert designer.design.selected == ""
    designer.add("Trunk")
    designer.select("head.trunk")
    designer.add("Sail")
    assert designer.design.cursor.parent.key == "head.trunk"
    designer.select("torso")
    designer.add("Eye")
    assert designer.design.selected == "eye"
    assert designer.panel.outliner.items["eye"].parent().text(0) == "Torso"


def test_an_upper_torso_is_one_step_of_undo_and_holds_the_neck_and_head_in_the_outliner(designer):
    designer.add("Upper torso")
    designer.select("")
    designer.find("upper torso")
    items = designer.panel.outliner.items
    assert designer.design.selected == "body.0" and "neck.length" in designer.changed()
    assert items["head"].parent() is items["neck"].parent() is items["body.0"]
    designer.find("upper ear")
    designer.artist.press("U", "U")
    assert designer.design.selected == "body.0"
    designer.artist.press("Ctrl+Z")
    assert not designer.changed()


def test_a_search_leaves_open_only_the_way_to_the_selection(designer):
    def expanded():
        return {key for key, item in designer.panel.outliner.items.items() if item.isExpanded()}

    designer.find("foot")
    assert expanded() == {"", "leg.0"}
    designer.find("muzzle")
    assert expanded() == {"", "head"}


def test_one_head_is_split_off_a_fan_in_one_step_of_undo(designer):
    designer.select("head")
    assert not designer.panel.split.isVisible()
    designer.set("symmetry", "Fan")
    designer.set("repeat", 5)
    before = designer.genes
    designer.panel.split.click()
    assert (designer.design.selected, designer.genes["head.repeat"]) == ("head.1", 4)
    designer.artist.press("Ctrl+Z")
    assert designer.genes == before


def test_an_edit_over_a_limit_gives_one_message_and_changes_nothing(designer):
    designer.select("head")
    designer.set("symmetry", "Fan")
    designer.set("repeat", 8)
    before = designer.genes
    designer.built()
    for edit in (lambda: designer.artist.press("Shift+D"), lambda: designer.drop("Head", designer.pixel("tail"))):
        choose(designer.palette.symmetry, "fan")
        edit()
        assert "heads, and the limit is 9" in designer.artist.complaint()
        assert QApplication.activeModalWidget() is None
        assert (designer.genes, designer.design.trial) == (before, None)


def test_the_window_rolls_from_the_chosen_archetype(artist):
    artist.window.context.set_geometry("proxy")
    choose(artist.central_view.modes["grid"].toolbar.archetypes, "hydra")
    artist.press("R")
    creatures = [artist.document.pool.creature(member.id) for member in artist.document.members]
    assert len(creatures) == 4 and np.median([census(each.genome.root)["head"] for each in creatures]) >= 3


# An action is one click, one typed search or value, or one key.
RECIPES = {
    "hydra": (
        "wolf",
        [
            ("select", "head"),
            ("set", "symmetry", "Fan"),
            ("set", "repeat", 5),
            ("select", "neck"),
            ("set", "length", 4),
            ("set", "curve", 1),
            ("set", "pitch", 55),
            ("set", "width", 0.8),
            ("set", "breadth", 0.8),
            ("set", "segment.count", 8),
        ],
        {ChainType.HEAD: 5, ChainType.NECK: 5, ChainType.LEG: 4},
    ),
    "centaur": (
        "horse",
        [
            ("add", "Upper torso"),
            ("find", "muzzle"),
            ("set", "length", 0.4),
        ],
        {ChainType.TORSO: 1, ChainType.ARM: 2, ChainType.HEAD: 1, ChainType.LEG: 4},
    ),
    "grazer": (
        "horse",
        [("find", "hind"), ("set", "symmetry", "Single"), ("find", "eye"), ("press", "Del")],
        {ChainType.HEAD: 1, ChainType.LEG: 3},
    ),
}


@pytest.mark.parametrize("name", RECIPES)
def test_a_new_body_plan_takes_under_15_actions(artist, name):
    start, actions, chains = RECIPES[name]
    artist.window.context.set_geometry("proxy")
    designer = DesignDriver(artist, load_archetype(start))
    for verb, *arguments in actions:
        getattr(artist if verb == "press" else designer, verb)(*arguments)
    genome = Genome.from_genes(designer.genes)
    assert len(actions) < 15
    assert Counter(chain.role for chain in build_body(genome).chains).items() >= chains.items()
    assert bool(census(genome.root)["eye"]) == (name != "grazer")
    for neck in build_body(genome).having(ChainType.NECK) if name == "hydra" else ():
        steps = unit(np.diff(neck.joints, axis=0))
        assert (steps @ steps.T).min() < np.cos(1)  # It bends by more than a radian.
