"""A command as one record, and the actions, menus and help that a window builds from its records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar, cast

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QMenu

from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.app.window.widgets.theme import icon

T = TypeVar("T", contravariant=True)
U = TypeVar("U")
W = TypeVar("W", bound=QMainWindow)
KEYBOARD = (
    ("Tab, Shift+Tab", "Next or previous control"),
    ("Ctrl+Tab", "Next panel or view"),
    ("Enter, Space", "Press the button"),
    ("Ctrl+arrows", "Orbit the view"),
    ("Ctrl+Shift+arrows", "Pan the view"),
    ("+, -", "Zoom the view"),
)


@dataclass(frozen=True)
class Command(Generic[T]):
    """`run`, `enabled` and `checked` are called with the window or the mode that the command belongs to."""

    key: str
    menu: str
    title: str
    shortcuts: tuple[str, ...]
    tip: str
    run: Callable[[T], object]
    enabled: Callable[[T], object] = lambda owner: True
    checked: Callable[[T], bool] | None = None
    short_title: str = ""
    """A button shows this in place of the title."""
    icon: str = ""
    starts_group: bool = False
    before: str = ""
    """The key of the command that this one precedes in its menu, if it does not go at the end."""
    submenu: str = ""
    keywords: str = ""
    """The command palette also finds it by these words, such as the choices in its dialog."""

    def via(self, owner: Callable[[U], T]) -> "Command[U]":
        """Return the command for a window, given the function that finds its owner in that window."""
        run, enabled, checked = self.run, self.enabled, self.checked
        changes: dict[str, Any] = {"run": lambda w: run(owner(w)), "enabled": lambda w: enabled(owner(w))}
        if checked:
            changes["checked"] = lambda w: checked(owner(w))
        return cast("Command[U]", replace(self, **changes))

    @property
    def shortcut_text(self) -> str:
        return ", ".join(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText) for keys in self.shortcuts)


def build_actions(commands: Sequence[Command[W]], window: W, after_each: Callable[[], None]) -> dict[str, QAction]:
    """`after_each` is called after each command, unless that has closed the window."""

    def perform(command: Command[W]) -> None:
        finish_typing()
        command.run(window)
        if window.isVisible():
            after_each()

    actions = {}
    for command in commands:
        action = actions[command.key] = QAction(
            command.title, window, checkable=bool(command.checked), autoRepeat=False
        )
        action.setShortcuts([QKeySequence(keys) for keys in command.shortcuts])
        action.setToolTip(f"{command.tip} ({command.shortcut_text})".removesuffix(" ()"))
        action.setIconText(command.short_title or command.title.rstrip("…"))
        action.setData(command.keywords)
        if command.icon:
            action.setIcon(icon(command.icon))
            action.setIconVisibleInMenu(False)
        action.triggered.connect(partial(perform, command))
        window.addAction(action)
    return actions


def build_menus(commands: Sequence[Command[W]], window: W, actions: Mapping[str, QAction]) -> dict[str, QMenu]:
    menus, submenus = dict[str, QMenu](), dict[str, QMenu]()
    for command in commands:
        if command.menu not in menus:
            menus[command.menu] = window.menuBar().addMenu(command.menu)
        if command.starts_group:
            menus[command.menu].addSeparator()
        if command.submenu and command.submenu not in submenus:
            submenus[command.submenu] = menus[command.menu].addMenu(command.submenu)
        (submenus[command.submenu] if command.submenu else menus[command.menu]).addAction(actions[command.key])
    return menus


def update_actions(commands: Sequence[Command[W]], window: W, actions: Mapping[str, QAction]) -> None:
    for command in commands:
        actions[command.key].setEnabled(bool(command.enabled(window)))
        if command.checked:
            actions[command.key].setChecked(command.checked(window))


def show_help(commands: Sequence[Command[W]], window: W, mouse: Sequence[tuple[str, str]]) -> None:
    groups = {"In the views": list(mouse), "Without a mouse": list(KEYBOARD)}
    for command in commands:
        if command.shortcuts:
            groups.setdefault(command.menu.replace("&", ""), []).append(
                (command.shortcut_text, command.title.rstrip("…"))
            )
    prompts.show_shortcuts(window, groups)


def finish_typing() -> None:
    """Commit the text that is being typed into a field."""
    if isinstance(field := QApplication.focusWidget(), NumberField):
        field.interpretText()
        field.clearFocus()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()
