"""The commands that move the panel that has the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDockWidget

from beastwright.app.window.actions import Command
from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.panel_moves import PanelMoves


def _command(
    key: str, title: str, shortcut: str, tip: str, move: Callable[[PanelMoves, QDockWidget], None]
) -> Command[MainWindow]:
    def run(window: MainWindow) -> None:
        if not window.dock_layout.moves.apply(move):
            window.context.announced.emit("Go to a panel first, with Ctrl+Tab or a click.")

    return Command(f"panel_{key}", "&View", title, (shortcut,), tip, run, submenu="Panel", keywords="dock layout")


PANEL_COMMANDS = (
    *(
        _command(
            way.lower(),
            f"Move Panel {way}",
            f"Alt+Shift+{way}",
            f"Dock the panel that has the keyboard {where}, or move it if it floats",
            partial(PanelMoves.move, right=right, down=down),
        )
        for way, where, right, down in (
            ("Left", "on the left", -1, 0),
            ("Right", "on the right", 1, 0),
            ("Up", "above the others", 0, -1),
            ("Down", "below the others", 0, 1),
        )
    ),
    _command("float", "Float or Dock Panel", "Ctrl+Shift+F", "Give it a window of its own", PanelMoves.toggle_floating),
    _command("tab", "Tab Panel with Next", "Ctrl+Shift+T", "Have it share another panel's tabs", PanelMoves.join_next),
    *(
        _command(
            way.lower(),
            f"Make Panel {way}",
            f"Alt+Shift+{key}",
            "Resize the panel that has the keyboard",
            partial(PanelMoves.resize, wider=wider, taller=taller),
        )
        for way, key, wider, taller in (
            ("Wider", "End", 1, 0),
            ("Narrower", "Home", -1, 0),
            ("Taller", "PgUp", 0, 1),
            ("Shorter", "PgDown", 0, -1),
        )
    ),
)
