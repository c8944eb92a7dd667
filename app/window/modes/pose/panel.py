"""The control panel: a tab for each kind of part that the creature has, and its named poses."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QScrollArea, QTabBar, QWidget

from beastwright.app.state.control_groups import FACE, ControlGroup, tabs_of
from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.modes.pose.control_widgets import ControlGroupView
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.modes.pose.display_options import DisplayOptions
from beastwright.app.window.modes.pose.expression_picker import ExpressionPicker
from beastwright.app.window.modes.pose.library_menu import add_stock_poses
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import button, literal, menu_button, restyle, spread, stack, style_as_panel

_ROOMY_TABS = 5  # More tabs than this have less padding.


class PosePanel(QWidget):
    def __init__(self, controller: PoseController, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller, self._actions = controller, actions
        style_as_panel(self)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 44))
        self.tabs = QTabBar(expanding=True, usesScrollButtons=False)
        self.tabs.setObjectName("inner")
        self.tabs.setAccessibleName("Groups of controls")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.currentChanged.connect(self._show_values)
        self.tabs.tabBarClicked.connect(self._close_in_on_face)
        self.display: DisplayOptions | None = None
        self.expressions: ExpressionPicker | None = None
        self._groups: list[ControlGroup] = []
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
        controller.opened.connect(self._rebuild)
        controller.changed.connect(self._show_values)
        controller.shown.connect(self._show_values)
        controller.selected_changed.connect(self._reveal)

    @property
    def page(self) -> ControlGroupView | None:
        return self._pages.get(self.tabs.currentIndex())

    def _rebuild(self) -> None:
        pose_session = self._controller.pose_session
        for old in filter(None, (self.display, self.expressions, *self._pages.values())):
            old.hide()
            old.deleteLater()
        self._pages, self.display, self.expressions = {}, None, None
        self.poses.setEnabled(pose_session is not None)
        if pose_session is None:
            return
        title, self._groups = self.tabs.tabText(self.tabs.currentIndex()), tabs_of(pose_session.rig)
        restyle(self.tabs, "crowded", len(self._groups) > _ROOMY_TABS)
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for group in self._groups:
                self.tabs.addTab(group.title)
            self.tabs.setCurrentIndex(next((i for i, group in enumerate(self._groups) if group.title == title), 0))
        self.display = DisplayOptions(self._controller.view, pose_session.rig, self._actions, self._content)
        self._column.insertWidget(0, self.display)
        self._reveal()

    def _show_values(self) -> None:
        pose_session = self._controller.pose_session
        tab = self.tabs.currentIndex()
        rig_handle = self._controller.selected
        if not pose_session or not self.display:
            return
        if tab not in self._pages:
            self._pages[tab] = ControlGroupView(self._controller, pose_session.rig, self._groups[tab], self._content)
            self._column.insertWidget(0, self._pages[tab])
        on_face = self._groups[tab].title == FACE
        if on_face and not self.expressions:
            self.expressions = ExpressionPicker(self._controller, pose_session.rig, self._groups[tab], self._content)
            self._column.insertWidget(0, self.expressions)
        if self.expressions:
            self.expressions.setVisible(on_face)
            if on_face:
                self.expressions.show_values(pose_session.values)
        self._pages[tab].show_values(pose_session.values, rig_handle.controls if rig_handle else [])
        for index, page in self._pages.items():
            page.setVisible(index == tab)
        self.display.setVisible(tab == 0)

    def _close_in_on_face(self, tab: int) -> None:
        if (pose_session := self._controller.pose_session) and tab >= 0 and self._groups[tab].title == FACE:
            head = pose_session.rig.face.faces[self._groups[tab].chosen].head
            if head:
                self._controller.view.close_in_on(head)

    def _reveal(self) -> None:
        """Bring the selected handle's row into view. A slider that is being dragged keeps its page."""
        pose_session, rig_handle = self._controller.pose_session, self._controller.selected
        controls = rig_handle.controls if rig_handle and pose_session and pose_session.trial is None else []
        if controls and not (self.page and any(map(self.page.group.shows, controls))):
            self.tabs.setCurrentIndex(next(i for i, tab in enumerate(self._groups) if tab.lead_to(controls[0])))
        self._show_values()
        if controls:
            QTimer.singleShot(0, self, partial(self._scroll_to, controls[0]))  # The page has to be laid out first.

    def _scroll_to(self, control: int) -> None:
        if control_row := self.page and self.page.row_of(control):
            self._area.ensureWidgetVisible(control_row, 0, 90)

    def _list_poses(self, menu: QMenu) -> None:
        controller, pose_session = self._controller, self._controller.pose_session
        if pose_session is None:
            return
        for name, pose in (("Bind pose", {}), *pose_session.animation.poses.items()):
            menu.addAction(literal(name), partial(controller.do, PoseSession.apply, "Apply Pose", pose))
        menu.addSeparator()
        add_stock_poses(menu.addMenu("Stock Poses"), controller)
        renaming, deleting = menu.addMenu("Rename"), menu.addMenu("Delete")
        for name in pose_session.animation.poses:
            renaming.addAction(literal(name), partial(self._rename, name))
            deleting.addAction(literal(name), partial(controller.do, PoseSession.delete_pose, name))
        for inner in (renaming, deleting):
            inner.setEnabled(bool(pose_session.animation.poses))
        menu.addAction(self._actions["take_poses"])

    def _rename(self, name: str) -> None:
        self._controller.do(lambda pose_session: prompts.rename(self, name, partial(pose_session.rename_pose, name)))
