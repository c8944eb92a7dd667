"""The interface between the window and a mode, which is one way of showing or editing creatures in its centre."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beastwright.app.window.actions import Command
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.core.animation import Pose
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.pool.catalog import Entry
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.widgets.grid import Grid
from beastwright.viewer.widgets.viewport import Viewport

if TYPE_CHECKING:
    from beastwright.app.window.modes.playback.page import PlaybackPage


class ModeHost(Protocol):
    """What a mode may use of the window."""

    context: AppContext
    settings: QSettings
    commands: Mapping[str, QAction]

    @property
    def playback_page(self) -> "PlaybackPage": ...

    @property
    def grid_clip(self) -> str | None: ...

    @property
    def grid_paused(self) -> bool: ...

    def subjects(self) -> list[Entry]: ...

    def open(self, name: str, *creature_ids: int, clip: str | None = None) -> None: ...


class Mode(QObject):
    """A mode must set `page`, `viewport` and `toolbar` and define `hint`. Everything else has a default."""

    changed = Signal()

    name: ClassVar[str]
    """The name is also the key of the command that opens the mode."""
    mode_buttons: ClassVar[tuple[str, ...]] = ("design", "pose", "play", "bind")
    """The toolbar has a button for each of these modes while this one is current."""
    in_creature_menu: ClassVar[bool] = False
    allows_breeding: ClassVar[bool] = False
    builds_grid: ClassVar[bool] = True
    """Whether the workers go on building the grid's models meanwhile."""
    reopens_as: ClassVar[str] = ""
    """If the window closes in this mode, it opens in the mode of that name instead."""
    reshapes: ClassVar[bool] = False
    """A mode that changes the creature's shape cannot show a bound mesh."""
    has_selection: ClassVar[bool] = False
    """If so, Delete calls `delete_selected` and spares the creature, and Backspace is left to the mode."""

    page: QWidget
    viewport: Viewport | Grid
    toolbar: QWidget

    def __init__(self, host: ModeHost) -> None:
        super().__init__()
        self._host, self._context = host, host.context
        self.creature: Entry | None = None
        """The one creature that the mode is open on, if there is one."""

    @staticmethod
    def commands() -> Sequence[Command[Any]]:
        """Each command is called with the mode, also while another mode is current."""
        return ()

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        """`refresh` follows. When the current mode opens other creatures, `leave` is not called first."""

    def leave(self) -> None:
        """Stop whatever the mode runs."""

    def refresh(self) -> None:
        """Show the document as it now is."""

    def hint(self) -> str:
        """Return the status bar's advice on what to do next."""
        raise NotImplementedError

    def facts(self) -> str:
        """Return the figures for the right end of the status bar."""
        return ""

    def stays_open(self, new_generation: bool) -> bool:
        """It is asked after each change to the document. On False the window goes back to the grid."""
        return True

    def model_keys(self) -> list[ModelKey]:
        """The workers build these models before any others."""
        return []

    def show_models(self) -> None:
        """It is called after `refresh`, and again whenever models have been built."""

    @property
    def camera(self) -> Camera:
        return self.viewport.camera

    def start_view(self, camera: Camera) -> None:
        """It is called before `enter` with the last mode's camera, unless the viewport and creature stay the same."""

    def frame(self) -> None:
        """Bring everything back into view."""

    def cancel_drag(self) -> bool:
        """Return whether there was a drag to cancel."""
        return False

    @property
    def pending_edit(self) -> str | None:
        """This labels an edit that is on show and still being worked out. Undo then calls `take_back`."""
        return None

    def take_back(self) -> None:
        """See `pending_edit`."""

    def delete_selected(self) -> None:
        """See `has_selection`."""

    def take_mesh(self, path: Path, options: ImportOptions) -> bool:
        """Return whether the mode has used this mesh file."""
        return False

    @property
    def subject(self) -> Entry | None:
        """Commands act on this creature when none is selected in a list."""
        return self.creature

    @property
    def export_subject(self) -> Entry | None:
        return self.subject

    def poses(self) -> dict[int, Pose]:
        """Return, by creature, any pose on show that is not the stored one."""
        return {}

    @property
    def clip(self) -> str | None:
        return self._host.grid_clip

    @property
    def can_choose_clip(self) -> bool:
        return False

    @property
    def can_pause(self) -> bool:
        return False

    @property
    def space_plays(self) -> bool:
        """Whether Space calls `toggle_pause`. Other modes use that key to breed or to restart."""
        return False

    @property
    def paused(self) -> bool:
        return False

    def toggle_clip(self, name: str) -> None:
        """Play the clip, or stop it if it is playing."""

    def toggle_pause(self) -> None:
        """See `can_pause` and `space_plays`."""
