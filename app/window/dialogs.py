"""Asking for files and names."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

POOL_FILES = "Pools (*.pool);;All files (*)"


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


def new_name(parent: QWidget, name: str) -> str | None:
    text, accepted = QInputDialog.getText(parent, "Rename", "Name:", text=name)
    return text if accepted else None


def _answer(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return paths
