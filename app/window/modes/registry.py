"""The list of modes. Its order is the order of their commands in the menus."""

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
