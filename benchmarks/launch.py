"""From starting the program until creatures are on the screen, going by the screen's own pixels."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict

import numpy as np
from PySide6.QtGui import QGuiApplication, QImage

from benchmarks.checkouts import HERE, add_release_flag, prepared
from tests.support.screen import virtual_screen

GRID = 20, 190, 860, 160  # a band across its upper cells, clear of every button and hint
POLL_SECONDS = 0.01
BARE_WINDOW = """
from PySide6.QtWidgets import QApplication, QWidget
application, widget = QApplication(), QWidget(styleSheet="background: red")
widget.resize(900, 600), widget.show(), application.exec()
"""


def is_coloured():
    """The window and its empty cells are grey. A coloured line, such as a focus ring, is too thin to count."""
    image = QGuiApplication.primaryScreen().grabWindow(0, *GRID).toImage().convertToFormat(QImage.Format.Format_RGB32)
    blue, green, red, _ = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[::3, ::3].T
    coloured = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue) > 30
    return (coloured[1:, 1:] & coloured[:-1, :-1]).sum() > 10


def until_coloured(arguments, environment, home):
    assert not is_coloured()
    start, command = time.perf_counter(), [sys.executable, *arguments]
    with subprocess.Popen(
        command, env=environment | {"BEASTWRIGHT_HOME": home}, cwd=home, stderr=subprocess.DEVNULL
    ) as program:
        while program.poll() is None:
            time.sleep(POLL_SECONDS)
            if is_coloured():
                seconds = time.perf_counter() - start
                program.kill()
                program.wait()
                time.sleep(1)  # Its workers end meanwhile.
                return seconds
    raise RuntimeError("The program ended.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    add_release_flag(parser)
    options, times = parser.parse_args(), defaultdict(list)
    with virtual_screen():
        application = QGuiApplication()
        versions = {"this version": prepared(HERE)} | (
            {"the release": prepared(options.release)} if options.release else {}
        )
        for _ in range(options.runs):
            for version, environment in versions.items():
                with tempfile.TemporaryDirectory() as home:
                    for start in ("first", "again"):
                        times[version, start].append(until_coloured(["-m", "beastwright.app"], environment, home))
                    times["bare"].append(until_coloured(["-c", BARE_WINDOW], os.environ, home))
        application.shutdown()
    bare = statistics.median(times["bare"])
    print(f"an empty Qt window: {bare:.3f} s")
    for version in versions:
        first, again = (statistics.median(times[version, start]) for start in ("first", "again"))
        print(f"{version}: with a pool {again:.2f} s, or {again / bare:.1f} x that;", end=" ")
        print(f"first run {first:.2f} s, or {first / bare:.1f} x")


if __name__ == "__main__":
    main()
