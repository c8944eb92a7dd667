"""Double-clicking our files on the desktop."""

import configparser
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from beastwright.app.cli.parser import parse
from beastwright.app.system import desktop_entry, display_check
from beastwright.app.window.open_requests import OpenRequests, hand_over
from beastwright.app.window.widgets.basic import message_box
from beastwright.core import load_archetype, save_creature
from beastwright.core.resources import asset_path

TYPES = {
    each.find("{*}glob").get("pattern").removeprefix("*"): each.get("type")
    for each in ElementTree.parse(asset_path("beastwright-mime.xml")).getroot()
}


@pytest.mark.parametrize("ending", TYPES)
def test_each_associated_file_goes_to_the_window(ending, monkeypatch):
    monkeypatch.setattr(display_check, "has_display", lambda: True)
    path = Path(f"My File{ending.upper()}")
    options = parse([str(path)])
    assert (options.pool, options.files) == ((path, []) if ending == ".pool" else (None, [path]))


def test_linux_and_windows_associate_the_same_files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(desktop_entry.add_to_menu())
    assert entry["Desktop Entry"]["MimeType"].split(";") == [*TYPES.values(), ""]
    assert Path(entry["Desktop Entry"]["TryExec"]).is_file() and (tmp_path / "mime/packages/beastwright.xml").is_file()
    installer = (Path(__file__).parents[2] / "packaging/installer.nsi").read_text("utf-8")
    assert [f".{name}" for name in re.findall(r'\${ACTION} "(\w+)"', installer)] == list(TYPES)


def test_files_reach_the_window_that_has_the_pool_open(artist, tmp_path):
    def shown():
        return [member.name for member in artist.window.document.members]

    wolf, ape, fox = map(load_archetype, ("wolf", "ape", "fox"))
    for creature, name in ((wolf, "first"), (ape, "zwö"), (fox, "third")):
        save_creature(creature, f"{name}.creature")
    first = artist.document.pool.path
    assert not hand_over(first, [])
    OpenRequests(artist.window, [Path("first.creature")])
    artist.until(lambda: shown() == [wolf.name])

    assert not hand_over(tmp_path / "other.pool", [Path("zwö.creature")])
    assert hand_over(first, [Path("zwö.creature")])
    artist.until(lambda: shown() == [ape.name])

    dialog = message_box(artist.window, "Wait")
    dialog.open()
    artist.until(QApplication.activeModalWidget)
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(tmp_path / "third.creature")))
    QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
    artist.settle()
    assert shown() == [ape.name]
    dialog.close()
    artist.until(lambda: shown() == [fox.name])

    artist.window.context.open_pool(tmp_path / "other.pool", True)
    assert hand_over(tmp_path / "other.pool", []) and not hand_over(first, [])


def test_a_file_that_macos_sends_while_the_window_is_starting_is_opened(artist, tmp_path):
    save_creature(wolf := load_archetype("wolf"), "early.creature")
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(tmp_path / "early.creature")))
    OpenRequests(artist.window)
    artist.until(lambda: [member.name for member in artist.document.members] == [wolf.name])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a temporary folder that every user shares.")
def test_the_socket_is_in_a_folder_of_the_users_own(artist, monkeypatch):
    with TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        OpenRequests(artist.window)
        [socket] = Path(folder).iterdir()
        assert socket.is_socket() and not socket.stat().st_mode & 0o077
        assert hand_over(artist.document.pool.path, [])
