"""The control panel: a tab for each kind of part that the creature has, and its named poses."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QScrollArea, QTabBar, QWidget

from beastwright.app.posing import PoseSession
from beastwright.app.sheets import ControlGroup, tabs_of
from beastwright.app.window import dialogs
from beastwright.app.window.pose.blocks import ControlGroupView
from beastwright.app.window.pose.display import DisplayOptions
from beastwright.app.window.pose.poser import PoseController
from beastwright.app.window.widgets import button, literal, menu_button, spread, stack, style_as_panel


class PosePanel(QWidget):
    def __init__(self, poser: PoseController, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._poser, self._actions = poser, actions
        style_as_panel(self)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 44))
        self.tabs = QTabBar(expanding=True, usesScrollButtons=False)
        self.tabs.setObjectName("inner")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.currentChanged.connect(self._show_values)
        self.display: DisplayOptions | None = None
        self._sheets: list[ControlGroup] = []
        self._pages: dict[int, ControlGroupView] = {}
        self._content = QWidget()
        self._column = stack(self._content, spacing=2)
        self._column.setContentsMargins(0, 0, 4, 0)
        self._column.addStretch()
        self._area = QScrollArea(widgetResizable=True)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setWidget(self._content)
        self.poses = menu_button("Poses", "Save, apply and manage named poses.", self._list_poses)
        stack(
            self,
            self.tabs,
            self._area,
            spread(*(button(actions[key]) for key in ("mirror", "flip", "copy_pose", "paste_pose"))),
            spread(self.poses, *(button(actions[key]) for key in ("save_pose", "reset_all"))),
            spacing=6,
            growing=self._area,
        )
        poser.opened.connect(self._rebuild)
        poser.changed.connect(self._show_values)
        poser.shown.connect(self._show_values)
        poser.view.selected_changed.connect(self._reveal)

    @property
    def page(self) -> ControlGroupView | None:
        return self._pages.get(self.tabs.currentIndex())

    def _rebuild(self) -> None:
        posing = self._poser.posing
        for old in filter(None, (self.display, *self._pages.values())):
            old.hide()
            old.deleteLater()
        self._pages, self.display = {}, None
        self.poses.setEnabled(posing is not None)
        if posing is None:
            return
        title, self._sheets = self.tabs.tabText(self.tabs.currentIndex()), tabs_of(posing.rig)
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for sheet in self._sheets:
                self.tabs.addTab(sheet.title)
            self.tabs.setCurrentIndex(next((i for i, sheet in enumerate(self._sheets) if sheet.title == title), 0))
        self.display = DisplayOptions(self._poser.view, posing.rig, self._actions, self._content)
        self._column.insertWidget(0, self.display)
        self._reveal()

    def _show_values(self) -> None:
        posing, tab, knob = self._poser.posing, self.tabs.currentIndex(), self._poser.view.selected
        if not posing or not self.display:
            return
        if tab not in self._pages:
            self._pages[tab] = ControlGroupView(self._poser, posing.rig, self._sheets[tab], self._content)
            self._column.insertWidget(0, self._pages[tab])
        self._pages[tab].show_values(posing.values, knob.controls if knob else [])
        for index, page in self._pages.items():
            page.setVisible(index == tab)
        self.display.setVisible(tab == 0)

    def _reveal(self) -> None:
        posing, knob = self._poser.posing, self._poser.view.selected
        control = knob.controls[0] if knob and posing and posing.trial is None else None  # a slider keeps its page
        if knob and control is not None and not (self.page and any(map(self.page.sheet.shows, knob.controls))):
            self.tabs.setCurrentIndex(next(i for i, tab in enumerate(self._sheets) if tab.lead_to(control)))
        self._show_values()
        if control is not None:
            QTimer.singleShot(0, self, partial(self._scroll_to, control))  # once the page is laid out

    def _scroll_to(self, control: int) -> None:
        if block := self.page and self.page.block_of(control):
            self._area.ensureWidgetVisible(block, 0, 90)

    def _list_poses(self, menu: QMenu) -> None:
        poser, posing = self._poser, self._poser.posing
        if posing is None:
            return
        for name, pose in (("Bind pose", {}), *posing.animation.poses.items()):
            menu.addAction(literal(name), partial(poser.do, PoseSession.apply, "Apply Pose", pose))
        menu.addSeparator()
        renaming, deleting = menu.addMenu("Rename"), menu.addMenu("Delete")
        for name in posing.animation.poses:
            renaming.addAction(literal(name), partial(self._rename, name))
            deleting.addAction(literal(name), partial(poser.do, PoseSession.delete_pose, name))
        for inner in (renaming, deleting):
            inner.setEnabled(bool(posing.animation.poses))
        menu.addAction(self._actions["take_poses"])

    def _rename(self, name: str) -> None:
        self._poser.do(lambda posing: dialogs.rename(self, name, partial(posing.rename_pose, name)))
