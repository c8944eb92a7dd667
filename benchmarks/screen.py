"""Runs a benchmark of the real window."""

import argparse
import os
import tempfile

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from tests.support.screen import virtual_screen


def opened_window(width, height):
    """The application, and its window on a new pool. Qt is imported only now, so that workers do not load it."""
    from beastwright.app.window.application import create_application
    from beastwright.app.window.startup import open_window

    application = create_application()
    window = open_window(None, start_workers(usual_workers()), usual_workers(), seed=1)
    window.resize(width, height)
    return application, window


def sized(parser):
    parser.add_argument("--size", default="1280x720")
    return parser


def on_own_screen(measure, size):
    """`measure(width, height)` on a screen and in a home of its own."""
    with tempfile.TemporaryDirectory() as home, virtual_screen():
        os.environ["BEASTWRIGHT_HOME"] = home
        return measure(*map(int, size.split("x")))


def measured(measure, description):
    """Measures at the size that the command line asks for."""
    return on_own_screen(measure, sized(argparse.ArgumentParser(description=description)).parse_args().size)
