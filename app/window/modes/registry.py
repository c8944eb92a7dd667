"""The list of modes, and a window's own modes, which are built when they are first needed."""

from collections.abc import Callable, Iterator, Mapping

from beastwright.app.window.modes.base import Mode
from beastwright.app.window.modes.bind.mode import BindMode
from beastwright.app.window.modes.blend.mode import BlendMode
from beastwright.app.window.modes.design.mode import DesignMode
from beastwright.app.window.modes.grid.mode import GridMode
from beastwright.app.window.modes.physics.mode import PhysicsMode
from beastwright.app.window.modes.play.mode import PlayMode
from beastwright.app.window.modes.playback.mode import PlaybackMode
from beastwright.app.window.modes.pose.mode import PoseMode

MODES: tuple[type[Mode], ...] = (
    GridMode,
    PlaybackMode,
    DesignMode,
    BlendMode,
    PoseMode,
    PlayMode,
    PhysicsMode,
    BindMode,
)
"""Their order is the order of their commands in the menus."""

_KINDS = {kind.name: kind for kind in MODES}
_MODE_OF_COMMAND = {command.key: kind.name for kind in MODES for command in kind.commands()}
_OPEN_ON_A_CREATURE = {*_KINDS, "bind_file"}
_ALWAYS_ENABLED = {"blend"}


class Modes(Mapping[str, Mode]):
    """Looking a mode up by its name builds it."""

    def __init__(self, build: Callable[[type[Mode]], Mode]) -> None:
        self._build = build
        self._built: dict[str, Mode] = {}

    @property
    def built(self) -> list[Mode]:
        return list(self._built.values())

    def unbuilt_commands(self, has_subject: bool) -> dict[str, bool]:
        """Say whether each command of the modes that are not built is enabled. Only those that open a mode can be."""
        return {
            key: key in _ALWAYS_ENABLED or (has_subject and key in _OPEN_ON_A_CREATURE)
            for key, mode in _MODE_OF_COMMAND.items()
            if mode not in self._built
        }

    def __getitem__(self, name: str) -> Mode:
        if name not in self._built:
            self._built[name] = self._build(_KINDS[name])
        return self._built[name]

    def __contains__(self, name: object) -> bool:
        return name in _KINDS

    def __iter__(self) -> Iterator[str]:
        return iter(_KINDS)

    def __len__(self) -> int:
        return len(_KINDS)
