"""The commands that save pictures, and the one that shows silhouettes."""

from beastwright.app.window.actions import Command
from beastwright.app.window.main_window import MainWindow

# fmt: off
PICTURE_COMMANDS: tuple[Command[MainWindow], ...] = (
    Command("silhouettes", "&View", "Silhouettes", ("Z",), "Show flat black shapes, or go back to the lighting before",
            lambda w: w.view_settings.toggle_silhouettes(), checked=lambda w: w.view_settings.silhouettes,
            icon="silhouettes", before="wireframe"),
)
# fmt: on
