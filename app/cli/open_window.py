"""What runs when no command is given: the window, or a contact sheet and rigs if there is no display."""

from argparse import Namespace

from beastwright.app.system import display_check
from beastwright.core.errors import BeastwrightError


def open_window(options: Namespace) -> None:
    if display_check.has_display():
        from beastwright.app.window.launch import launch

        launch(options.pool, options.files)
    elif options.files:
        raise BeastwrightError(
            f"There is no display to open {options.files[0]} on. Use a command, such as export or info."
        )
    else:
        from beastwright.app.cli.no_display import write_sheet_and_rigs

        write_sheet_and_rigs(options.pool)
