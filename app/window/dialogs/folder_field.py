"""The field for the folder that exports and pictures are written to."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from beastwright.app.window.widgets.basic import push_button, row

_SETTING = "export/folder"


class FolderField(QLineEdit):
    """It starts with the folder that was last used."""

    def __init__(self, settings: QSettings) -> None:
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        super().__init__(str(settings.value(_SETTING, str(Path(documents) / "Beastwright"))))
        self.setMinimumWidth(300)
        self.setAccessibleName("Folder")
        self._settings = settings

    @property
    def path(self) -> Path:
        return Path(os.path.expanduser(self.text().strip()))  # noqa: PTH111 - pathlib raises on an unknown user

    def with_button(self) -> QWidget:
        return row(self, push_button("Choose…", "Pick the folder to write to.", self._browse))

    def remember(self) -> None:
        self._settings.setValue(_SETTING, self.text().strip())

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Write To", self.text()):
            self.setText(folder)
