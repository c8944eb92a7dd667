"""The command `addon`, which writes the Blender add-on."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import add_command
from beastwright.app.cli.output import ending_of, say


def addon(options: Namespace) -> None:
    from beastwright.app.tasks.addon_zip import HOW_TO_INSTALL, save_addon

    ending_of(options.out, "an add-on", "zip")
    save_addon(options.out)
    print(options.out)
    say(HOW_TO_INSTALL)


def add_commands(group: Any) -> None:
    parser = add_command(group, "addon", addon, "Write the Blender add-on.", "addon --out beastwright.zip")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip", help="the zip to write")
