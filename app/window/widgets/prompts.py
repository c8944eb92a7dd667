"""The small dialogs: files, names, confirmations, reports, errors and the list of shortcuts."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QInputDialog,
    QMainWindow,
    QMessageBox,
    QWidget,
)

from beastwright.app.window.saved_settings import export_folder
from beastwright.app.window.widgets.basic import label, message_box, stack
from beastwright.app.window.widgets.scrolling_body import ScrollingBody, room_on_screen
from beastwright.core.errors import BeastwrightError
from beastwright.rig.importers.mesh_formats import MESH_SUFFIXES

_MESH_FILES = f"Meshes ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in MESH_SUFFIXES)});;All files (*)"
POOL_FILES = "Pools (*.pool);;All files (*)"
_LINES_OF_REPORT = 6
_LINES_OF_HELP, _HELP_WIDTH = 24, 50  # A column of the help has at least this many lines, and about this many letters.


def files_to_open(parent: QWidget | None, title: str, folder: Path, kinds: str, many: bool = False) -> list[Path]:
    dialog = QFileDialog(parent, title, str(folder), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    return _answer(dialog)


def file_to_save(parent: QWidget | None, title: str, suggestion: Path, kind: str, replaces: bool = True) -> Path | None:
    dialog = QFileDialog(parent, title, str(suggestion.parent), f"{kind} (*{suggestion.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not replaces)
    dialog.selectFile(suggestion.name)
    return next(iter(_answer(dialog)), None)


def new_pool(parent: QWidget | None, folder: Path) -> Path | None:
    """Naming a pool that exists opens it: a pool is never replaced."""
    names = (folder / f"Creatures {number}.pool" for number in range(2, 10_000))
    return file_to_save(parent, "New Pool", next(path for path in names if not path.exists()), "Pools", replaces=False)


def rename(parent: QWidget, name: str, use: Callable[[str], None], title: str = "Rename") -> None:
    """Ask again, with the reason, for as long as `use` refuses the name."""
    prompt = "Name:"
    while True:
        name, accepted = QInputDialog.getText(parent, title, prompt, text=name)
        if not accepted:
            return None
        try:
            return use(name)
        except BeastwrightError as error:
            prompt = f"<p>{escape(str(error))}</p>"


def confirm_deleting(parent: QWidget, count: int) -> bool:
    question = f"Move {count:,} creatures to the trash? They can be restored from there."
    return QMessageBox.question(parent, "Delete", question) == QMessageBox.StandardButton.Yes


def confirm_loss(parent: QWidget, title: str, question: str) -> bool:
    """Ask before something is lost. Enter says no."""
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    return QMessageBox.question(parent, title, question, yes | no, no) == yes


def confirm_emptying_trash(parent: QWidget, count: int) -> bool:
    trashed = "the creature in the trash with its" if count == 1 else f"the {count:,} creatures in the trash with their"
    lost = f"{trashed} notes, poses and meshes, and " if count else ""
    question = f"Erase {lost}every creature that Undo has taken back? This cannot be undone."
    return confirm_loss(parent, "Empty Trash", question)


def show_report(parent: QWidget, summary: str, notes: Sequence[str]) -> None:
    """Show a finished job's notes. A long list goes behind the details button."""
    lines = [summary, *notes[:_LINES_OF_REPORT]]
    if len(notes) > _LINES_OF_REPORT:
        lines.append(f"And {len(notes) - _LINES_OF_REPORT:,} more.")
    box = message_box(parent, "\n\n".join(lines))
    box.setIcon(QMessageBox.Icon.Information)
    if len(notes) > _LINES_OF_REPORT:
        box.setDetailedText("\n".join(notes))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def show_shortcuts(parent: QWidget, groups: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """The groups share as many columns as the screen has room for."""
    dialog, page = QDialog(parent), QWidget()
    dialog.setWindowTitle("Keys and Mouse")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    columns = QHBoxLayout(page)
    columns.setSpacing(28)
    columns.setContentsMargins(20, 6, 20, 16)
    body = ScrollingBody(page)
    body.setAccessibleName("Keys and mouse")
    stack(dialog, body, spacing=0).setContentsMargins(0, 0, 0, 0)
    most = max(room_on_screen(parent).width() // parent.fontMetrics().horizontalAdvance("n" * _HELP_WIDTH), 1)
    height = max(sum(len(rows) + 1 for rows in groups.values()) / most, _LINES_OF_HELP)
    tables: list[QFormLayout] = []
    lines = 0
    for heading, rows in groups.items():
        if not tables or (len(tables) < most and lines + len(rows) / 2 > height * len(tables)):
            tables.append(QFormLayout(horizontalSpacing=14, verticalSpacing=5))
            columns.addLayout(tables[-1])
        lines += len(rows) + 1
        tables[-1].addRow(label(heading, "section"))
        for keys, does in rows:
            tables[-1].addRow(label(keys, "title"), label(does, "quiet"))
    dialog.resize(body.sizeHint())
    dialog.open()


def _answer(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return paths


def mesh_to_open(parent: QWidget, title: str, settings: QSettings) -> list[Path]:
    folder = settings.value("meshes/folder") or export_folder(settings)
    paths = files_to_open(parent, title, Path(str(folder)), _MESH_FILES)
    for path in paths:
        settings.setValue("meshes/folder", str(path.parent))
    return paths


def show_error(window: QWidget, text: str) -> None:
    """The message opens over whichever window is active, unless the same one is already on show."""
    if all(box.text() != text or not box.isVisible() for box in window.findChildren(QMessageBox)):
        active = QApplication.activeWindow()
        box = message_box(active if isinstance(active, QMainWindow) else window, text)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
