"""Runs this checkout or that of an earlier release in a process of its own, so that one run can time both."""

import argparse
import compileall
import os
from pathlib import Path

HERE = Path(__file__).resolve().parent.parent


def checkout_at(text):
    if not Path(text, ".dev", "beastwright").is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a checkout of Beastwright")
    return Path(text).resolve()


def add_release_flag(parser):
    parser.add_argument("--release", type=checkout_at, metavar="CHECKOUT", help="measure this earlier release too")


def prepared(checkout):
    """Compiles its bytecode, as installing does, and returns the environment in which Python imports it."""
    for layer in ("app", "core", "rig", "viewer"):
        compileall.compile_dir(checkout / layer, quiet=1)
    return os.environ | {"PYTHONPATH": str(checkout / ".dev")}
