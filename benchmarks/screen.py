"""Runs a benchmark of the real window."""

import argparse
import os
import tempfile

from tests.support.screen import virtual_screen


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
