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
            ("set", "size", 0.8),
            ("select", "neck"),
            ("set", "length", 3.2),
            ("set", "segment.count", 8),
        ],
        {ChainType.HEAD: 5, ChainType.NECK: 5, ChainType.LEG: 4},
    ),
    "centaur": (
        "horse",
        [
            ("add", "Upper torso"),
            ("select", "neck"),
            ("set", "length", 0.4),
            ("find", "muzzle"),
            ("set", "length", 0.4),
            ("select", "head"),
            ("set", "size", 0.7),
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
