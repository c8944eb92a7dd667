"""The window starts with only its grid, and what it puts off makes no difference to the artist."""

from beastwright.app.window.deferred_steps import deferred_steps
from beastwright.app.window.docks.ranges import RangesPanel
from beastwright.app.window.modes.registry import MODES
from beastwright.app.window.services.new_creatures import new_creatures
from beastwright.app.window.services.stepped_work import SteppedWork
from tests.support.creatures import stored

_RUN_WHEN_IDLE = SteppedWork.run_when_idle  # The window's tests do no idle work of their own.


def command_states(artist):
    """They are taken with and without a current cell."""
    states = []
    for cell in (None, 1):
        artist.grid.set_current(cell)
        states.append({key: (each.isEnabled(), each.isChecked()) for key, each in artist.window.commands.items()})
    return states


def test_modes_are_built_when_idle_and_change_nothing_that_the_artist_sees(artist, monkeypatch):
    window, modes = artist.window, artist.central_view.modes
    window.view_settings.set_lighting("daylight")
    before, size = command_states(artist), (window.size(), artist.grid.size())
    assert [mode.name for mode in modes.built] == ["grid"]
    assert before[1]["design"] == (True, False) and before[0]["design"] == (False, False)

    monkeypatch.setattr("beastwright.app.window.services.stepped_work._IDLE_GAP_MS", 0)
    _RUN_WHEN_IDLE(window.idle, deferred_steps(window), window.is_busy)
    artist.until(lambda: not window.idle.isActive())
    assert len(modes.built) == len(MODES)
    assert (command_states(artist), (window.size(), artist.grid.size()), window.mode.name) == (before, size, "grid")
    assert {viewport.render_options.lighting for viewport in artist.central_view.viewports} == {"daylight"}
    assert [mode.name for mode in modes.built if mode.toolbar.isVisible()] == ["grid"]


def test_a_panel_behind_a_tab_is_built_when_it_is_first_seen_and_moves_nothing(artist):
    window, size = artist.window, artist.grid.size()
    assert not window.findChild(RangesPanel)
    window.dock_layout.reveal("Ranges")
    artist.until(lambda: (panel := window.findChild(RangesPanel)) and panel.rows)
    assert window.ranges.presets.currentText() == "Default" and artist.grid.size() == size


def test_it_reopens_on_the_part_that_was_being_designed(artist):
    artist.central_view.open("design", artist.document.members[0].id)
    artist.window.mode.controller.select("leg.0")
    artist.quit()
    artist.start(as_left=True)
    assert artist.window.mode.controller.design.selected == "leg.0"


def test_a_generation_is_announced_creature_by_creature_before_any_is_packed():
    creatures, events = stored("usual"), []
    for step in filter(None, new_creatures(iter(creatures), lambda genomes: events.append(len(genomes)))):
        events.append(step.packed.name)
    assert events == [*range(1, len(creatures) + 1), *(creature.name for creature in creatures)]
