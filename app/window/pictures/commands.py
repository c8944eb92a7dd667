"""The commands that save pictures."""

from beastwright.app.window.actions import Command
from beastwright.app.window.main_window import MainWindow

PICTURE_COMMANDS: tuple[Command[MainWindow], ...] = ()
