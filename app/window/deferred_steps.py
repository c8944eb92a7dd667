"""What the window starts without, and loads once its first creatures are on show."""

import gc
import pkgutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import cast

from beastwright.app.window import dialogs, modes, pictures
from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.modes.design.mode import DesignMode

_LIBRARIES = (
    "PIL.Image",
    "beastwright.core.genetics.brief.brief",
    "beastwright.core.genetics.breeding.reproduction",
    "beastwright.core.genetics.breeding.population",
    "beastwright.rig.controls.control_rig",
    "beastwright.rig.motion.procedural_clip",
    "beastwright.rig.motion.clip_generator",
    "beastwright.rig.animation.clip_library",
    "beastwright.app.window.pool_jobs",
    "beastwright.app.window.history.family_tree_window",
    "beastwright.core.preference.guided_breeding",
)
"""These would make the step that first imports them too long."""
_LOADED_BY_A_JOB = ".footfall_chart"  # It needs pyqtgraph, which is too slow to import on the UI thread.


def deferred_steps(window: MainWindow) -> Iterator[Callable[[], object]]:
    """Each is short, and only saves time later: the artist may need its result before it has run."""
    for name in _LIBRARIES:
        yield partial(import_module, name)
    yield _read_vocabulary
    yield gc.freeze
    yield lambda: window.steering
    yield lambda: window.ranges
    for package in (modes, dialogs, pictures):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(_LOADED_BY_A_JOB):
                yield partial(import_module, module.name)
    yield _read_part_presets
    yield lambda: window.central_view.playback_page
    for name in window.central_view.modes:
        yield from (gc.freeze, partial(window.mode_named, name), partial(_lay_out_mode, window, name))
    yield lambda: cast(DesignMode, window.mode_named(DesignMode.name)).palette
    yield gc.freeze


def _read_vocabulary() -> None:
    from beastwright.core.genetics.brief.vocabulary import lexicon

    lexicon()


def _read_part_presets() -> None:
    from beastwright.core.genetics.part_presets import part_presets

    part_presets()


def _lay_out_mode(window: MainWindow, name: str) -> None:
    """Qt would otherwise style and measure its widgets when it is first shown."""
    mode = window.mode_named(name)
    for widget in (mode.page, mode.toolbar):
        widget.ensurePolished()
        widget.sizeHint()
