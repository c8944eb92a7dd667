"""Opens every mode, dock, window and dialog in turn, and hands each to a function that looks at it."""

from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from beastwright.app.window.modes.bind.fit_dialog import FitDialog
from beastwright.app.window.modes.bind.pages import BindPage
from beastwright.app.window.widgets import prompts
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.skin.decimate import decimate
from tests.support.sculpts import resculpted, write_obj


class Tour:
    def __init__(self, artist, visit):
        """`visit` is called with a name and a window."""
        self.artist, self.window, self._visit = artist, artist.window, visit

    def visit(self, name, window=None):
        window = window or self.window
        window.activateWindow()
        self.artist.until(window.isActiveWindow)
        QApplication.processEvents()
        for _ in range(8):  # A nested layout settles one level at a time.
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._visit(name, window)

    def run(self, command):
        self.window.commands[command].trigger()

    def open(self, command):
        self.run(command)
        self.artist.until(lambda: self.window.mode.viewport.model)
        return self.window.mode

    def dialog(self, name, opening):
        """Visit the dialog that `opening` shows, and cancel it. A failure is raised once it has closed."""
        outcome = []

        def look():
            if (dialog := QApplication.activeModalWidget()) is None:
                QTimer.singleShot(10, look)
                return
            try:
                outcome.append(self.visit(name, dialog))
            except Exception as error:
                outcome.append(error)
            dialog.reject()

        QTimer.singleShot(0, look)
        opening()
        self.artist.until(lambda: outcome)
        if outcome[0]:
            raise outcome[0]

    def docks(self):
        self.run("first_steps")
        self.artist.click(1, 0)
        self.artist.central_view.brief_bar.field.setText("huge red ambusher, six legs, wibble")
        self.visit("grid")
        self.artist.central_view.brief_bar.field.clear()
        self.run("locks")
        self.visit("steer")
        self.window.dock_layout.reveal("Ranges")
        self.artist.until(lambda: self.window.ranges.chances)
        self.visit("ranges")
        self.run("find")

    def modes(self):
        for command in ("view", "physics", "play", "blend", "design"):
            mode = self.open(command)
            self.visit(command)
            if command == "blend":
                self.run("grid")
        mode.controller.select("leg.0")
        mode.panel.page.own_colour.click()
        self.visit("design part")
        self.dialog("colour", mode.panel.page.colour.pick.click)
        self.dialog("take part", lambda: self.run("take_part"))
        mode = self.open("pose")
        self.artist.until(lambda: mode.session)
        self.run("key")
        for index in range(mode.panel.tabs.count()):
            mode.panel.tabs.setCurrentIndex(index)
            self.visit(f"pose {mode.panel.tabs.tabText(index)}")
        self.dialog("take poses", lambda: self.run("take_poses"))

    def bind(self):
        creature = self.artist.document.pool.creature(self.window.subjects()[0].id)
        path = write_obj(Path("sculpt.obj"), *decimate(*resculpted(creature), 2000)).resolve()
        mode = self.open("bind")
        self.visit("bind")
        mode.take_mesh(path, ImportOptions(up="+y", facing="+z"))
        self.artist.until(lambda: mode.controller.showing_mesh and not mode.controller.busy)
        for page in (BindPage.PLACEMENT, BindPage.JOINTS, BindPage.WEIGHTS):
            mode.panel.tabs[page].click()
            self.visit(f"bind {page}")
        self.run("grid")
        self.dialog("fit", FitDialog(self.window, self.window.context, path).open)

    def dialogs(self):
        for command in ("export", "concept", "make_set", "lineup", "save_view", "rename", "palette", "shortcuts"):
            self.artist.settle()
            self.dialog(command, lambda command=command: self.run(command))
        self.dialog("question", lambda: prompts.confirm_emptying_trash(self.window, 2))
        self.dialog("report", lambda: prompts.show_report(self.window, "Exported.", ["A note."] * 9))

    def windows(self):
        tools = self.window.tool_windows
        for command in ("tree", "insight", "stage"):
            self.run(command)
            self.artist.until(lambda command=command: getattr(tools, command))
            self.artist.settle()
            window = getattr(tools, command)
            self.artist.until(lambda command=command, window=window: command != "insight" or window.insight)
            for tab in ("land", "roads", "paint", "herds") if command == "stage" else ():
                window.commands[tab].trigger()
                self.visit(f"stage {tab}", window)
            if command != "stage":
                self.visit(command, window)
            window.close()
        self.dialog("brief", lambda: self.run("crowd"))
        self.visit("crowd", tools.crowd)
        tools.crowd.close()
