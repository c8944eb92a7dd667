"""Runs a benchmark of the real window."""

import argparse
import os
import tempfile

from tests.support.screen import virtual_screen


def measured(measure, description):
    """`measure(width, height)` at the size asked for, on a screen and in a home of its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--size", default="1280x720")
    width, height = map(int, parser.parse_args().size.split("x"))
    with tempfile.TemporaryDirectory() as home, virtual_screen():
        os.environ["BEASTWRIGHT_HOME"] = home
        return measure(width, height)
