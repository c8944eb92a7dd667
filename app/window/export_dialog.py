"""Asks what to export, in what form, and where to."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from beastwright.app.window.widgets import Line, push_button, row
from beastwright.core.genetics.genome import MAX_JOINTS
from beastwright.rig.formats.options import FEWEST_JOINTS, GEOMETRIES, ExportOptions, Geometry

_FORMATS = {
    "glb": "GLB: skinned and rigged, in one file",
    "gltf": "glTF: the same, as text",
    "obj": "OBJ: the mesh, with weights beside it",
    "creature": "Creature file: the genes, to share",
}


class ExportDialog(QDialog):
    def __init__(
        self, parent: QWidget, scopes: Mapping[str, Sequence[int]], geometry: Geometry, settings: QSettings
    ) -> None:
        """`scopes` holds the groups of creatures on offer, likeliest first."""
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._scopes, self._settings = scopes, settings
        self.scope, self.format, self.surface = QComboBox(), QComboBox(), QComboBox()
        self.scope.addItems(list(scopes))
        self.scope.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for key, text in _FORMATS.items():
            self.format.addItem(text, key)
        self.format.setCurrentIndex(max(self.format.findData(settings.value("export/format")), 0))
        self.surface.addItems([name.title() for name in GEOMETRIES])
        self.surface.setCurrentIndex(GEOMETRIES.index(geometry))
        self.texture = QCheckBox("Bake to a texture (slower)")
        self.texture.setToolTip("For tools that ignore vertex colours, as Unity does.")
        self.capped = QCheckBox("At most")
        self.capped.setToolTip("Merge the least important bones, for engines that cap them.")
        self.joints = QSpinBox(minimum=FEWEST_JOINTS, maximum=MAX_JOINTS, value=256)
        self.joints.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self.folder = QLineEdit(str(settings.value("export/folder", str(Path(documents) / "Beastwright"))))
        self.folder.setMinimumWidth(300)
        browse = push_button("Choose…", "Pick the folder to write to.", self._browse)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self._go.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        form = QFormLayout(self, verticalSpacing=10)
        form.addRow("Creatures", self.scope)
        form.addRow("Format", self.format)
        form.addRow("Geometry", self.surface)
        form.addRow("Colours", self.texture)
        form.addRow("Joints", row(self.capped, self.joints, Line()))
        form.addRow("Folder", row(self.folder, browse))
        form.addRow(buttons)
        for signal in (self.format.currentIndexChanged, self.capped.toggled, self.folder.textChanged):
            signal.connect(self._enable)
        self._enable()

    def choices(self) -> tuple[Sequence[int], Path, ExportOptions | None]:
        """The creatures, the folder, and the options, which `.creature` files do without."""
        options = None
        if self.format.currentData() != "creature":
            options = ExportOptions(
                format=self.format.currentData(),
                geometry=GEOMETRIES[self.surface.currentIndex()],
                texture=self.texture.isChecked(),
                max_joints=self.joints.value() if self.capped.isChecked() else None,
            )
        return self._scopes[self.scope.currentText()], Path(self.folder.text().strip()).expanduser(), options

    def accept(self) -> None:
        self._settings.setValue("export/format", self.format.currentData())
        self._settings.setValue("export/folder", self.folder.text().strip())
        super().accept()

    def _enable(self) -> None:
        meshed = self.format.currentData() != "creature"
        for widget in (self.surface, self.texture, self.capped):
            widget.setEnabled(meshed)
        self.joints.setEnabled(meshed and self.capped.isChecked())
        self._go.setEnabled(bool(self.folder.text().strip()))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export To", self.folder.text()):
            self.folder.setText(folder)
