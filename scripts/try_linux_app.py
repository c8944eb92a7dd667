"""Tries the Linux archive in a minimal Debian that has no Python: the command line, the window and the menu entry.

Run it as root, with debootstrap, Xvfb and xdotool installed. The screenshots are left in WORK/screenshots.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from check_app import check_app, expect
from environment import ROOT
from PIL import ImageGrab, ImageStat

sys.path.insert(0, str(ROOT))

from tests.support.screen import virtual_screen

DESKTOP_PACKAGES = (
    "libgl1", "libegl1", "libgl1-mesa-dri", "libfontconfig1", "fonts-dejavu-core", "libdbus-1-3", "xkb-data",
    "libx11-data", "libglib2.0-bin", "shared-mime-info", "desktop-file-utils",
)  # fmt: skip
USER = "1000:1000"
HOME = "/home/artist"
PROGRAM = f"{HOME}/My Apps/Beastwright/beastwright"
_PATIENCE_SECONDS = 300
_DRAWING_SECONDS = 10


class Desktop:
    """The root, as a user who has just unpacked the archive in an empty home folder."""

    def __init__(self, work: Path, archive: Path) -> None:
        self.root, self.screenshots = work / "root", work / "screenshots"
        self.home = Path(f"{self.root}{HOME}")
        if not (self.root / "usr/bin/gio").exists():
            include = f"--include={','.join(DESKTOP_PACKAGES)}"
            subprocess.run(["debootstrap", "--variant=minbase", include, "bookworm", self.root], check=True)
        expect(not list(self.root.glob("usr/*/python*")), "the root has no Python")
        (self.root / "dev/shm").chmod(0o1777)
        shutil.rmtree(self.home, ignore_errors=True)
        for folder in (self.home / "My Apps", self.home / "work", self.screenshots):
            folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "--extract", "--file", archive, "--directory", self.home / "My Apps"], check=True)
        subprocess.run(["chown", "--recursive", USER, self.home], check=True)

    def command(self, *words: str) -> list[str]:
        """The mount of /proc is private to the command, and goes with it."""
        enter = ["unshare", f"--mount-proc={self.root}/proc", "chroot", f"--userspec={USER}", str(self.root)]
        return [*enter, "env", f"--chdir={HOME}/work", *words]

    @property
    def environment(self) -> dict[str, str]:
        given = {name: os.environ[name] for name in ("DISPLAY", "LP_NUM_THREADS") if name in os.environ}
        return {"HOME": HOME, "PATH": "/usr/bin:/usr/sbin", "LANG": "C.UTF-8", **given}

    def generations(self) -> list[str]:
        """Returns how each generation of the window's pool came about."""
        pool = self.home / ".local/share/Beastwright/Creatures.pool"
        try:
            with closing(sqlite3.connect(f"{pool.as_uri()}?mode=ro", uri=True)) as database:
                return [origin for (origin,) in database.execute("SELECT origin FROM generations ORDER BY id")]
        except sqlite3.OperationalError:  # It is still being created.
            return []

    def wait_until(self, condition: Callable[[], object], claim: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (holds := bool(condition())) and time.monotonic() < deadline:
            time.sleep(0.5)
        time.sleep(_DRAWING_SECONDS if holds else 0)
        screenshot = ImageGrab.grab(xdisplay=os.environ["DISPLAY"])
        screenshot.save(self.screenshots / f"{claim}.png")
        expect(holds and max(ImageStat.Stat(screenshot).stddev) > 10, claim)


def xdotool(*words: str) -> None:
    subprocess.run(["xdotool", *words, "sleep", "1"], check=True, timeout=_PATIENCE_SECONDS)


def press(key: str, title: str = " Beastwright$") -> None:
    """Waits for the window with this title. There is no window manager to give it the keyboard."""
    xdotool("search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync", "sleep", "1")
    xdotool("key", key)


def click(x: int, y: int) -> None:
    xdotool("mousemove", str(x), str(y), "click", "1")


def try_window(desktop: Desktop) -> None:
    def double_click(name: str) -> None:
        subprocess.run(desktop.command("gio", "open", name), env=desktop.environment, check=True)

    desktop.wait_until(lambda: desktop.generations() == ["rolled"], "the window starts with creatures")
    press("r")
    desktop.wait_until(lambda: desktop.generations()[1:] == ["rolled"], "R rolls")
    click(600, 380)
    click(370, 530)
    press("space")
    desktop.wait_until(lambda: desktop.generations()[2:] == ["bred"], "Space breeds")
    click(600, 380)
    press("ctrl+e")
    press("Return", "^Export")
    desktop.wait_until(lambda: list(desktop.home.glob("Documents/Beastwright/*.glb")), "Ctrl+E exports")

    press("ctrl+k")
    press("Home", "^Find a Command")
    xdotool("type", "--args", "1", "applications menu", "key", "Return")
    index = desktop.home / ".local/share/applications/mimeinfo.cache"
    desktop.wait_until(index.exists, "the menu entry is added")
    double_click("child.creature")
    desktop.wait_until(lambda: desktop.generations()[3:] == ["added"], "a double-clicked creature joins the open pool")
    press("ctrl+q")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for the root, which later runs reuse")
    options = parser.parse_args()
    desktop = Desktop(options.work.resolve(), options.archive)
    os.environ.pop("DISPLAY", None)
    check_app(desktop.command(PROGRAM), desktop.home / "work", desktop.environment)
    with virtual_screen(), subprocess.Popen(desktop.command(PROGRAM), env=desktop.environment) as window:
        try:
            try_window(desktop)
            expect(window.wait(_PATIENCE_SECONDS) == 0, "the window closes")
        finally:
            window.kill()
    expect(not list(desktop.home.glob(".local/share/Beastwright/errors.log")), "the window logs no error")


if __name__ == "__main__":
    main()
