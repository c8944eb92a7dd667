"""From starting the program until creatures are on the screen, going by the screen's own pixels."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
from PIL import ImageGrab

from tests.support.screen import virtual_screen

RUNS = 5
GRID = 0, 90, 1100, 300  # its first rows, below the buttons
BARE_WINDOW = """
from PySide6.QtWidgets import QApplication, QWidget
application, widget = QApplication(), QWidget(styleSheet="background: red")
widget.resize(900, 600), widget.show(), application.exec()
"""


def until_coloured(arguments, home):
    """The window and its empty cells are grey."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], env=os.environ | {"BEASTWRIGHT_HOME": home}, stderr=subprocess.DEVNULL
    ) as program:
        while program.poll() is None:
            time.sleep(0.08)
            seen = time.perf_counter()
            if (np.ptp(np.asarray(ImageGrab.grab(GRID))[::3, ::3], axis=2) > 30).sum() > 10:
                program.kill()
                return seen - start
    raise RuntimeError("The program ended.")


def main():
    times = []
    with virtual_screen():
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as home:
                for arguments in (["-m", "beastwright.app"], ["-m", "beastwright.app"], ["-c", BARE_WINDOW]):
                    times.append(until_coloured(arguments, home))
                    time.sleep(1)
    new, kept, bare = (statistics.median(times[kind::3]) for kind in range(3))
    print(f"first run {new:.2f} s, with a pool {kept:.2f} s: {kept / bare:.1f} x an empty Qt window's {bare:.2f} s")


if __name__ == "__main__":
    main()
