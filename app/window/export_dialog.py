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
from beastwright.rig.formats.options import FEWEST_JOINTS, FORMATS, GEOMETRIES, ExportOptions, Geometry
from beastwright.rig.motion.mover import EVERY_CREATURES, clip_title
from beastwright.viewer.film_options import FILM_FORMATS, TURNTABLE, FilmOptions

_FORMATS = {
    "glb": "GLB: skinned, rigged and animated, in one file",
    "gltf": "glTF: the same, as text",
    "obj": "OBJ: the mesh, with weights beside it",
    "creature": "Creature file: the genes, to share",
    "gif": "GIF: a looping picture",
    "webp": "WebP: the same, smaller and smoother",
}


_ON_THE_SPOT, _ROOT_MOTION, _NO_CLIPS = range(3)


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        scopes: Mapping[str, Sequence[int]],
        geometry: Geometry,
        clip: str | None,
        settings: QSettings,
    ) -> None:
        """`scopes` holds the groups of creatures on offer, likeliest first. `clip` is the one that is playing."""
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
        self.clips, self.shows = QComboBox(), QComboBox()
        self.clips.addItems(["All, on the spot", "All, with root motion", "None"])
        self.clips.setToolTip("The generated clips, and the poses and clips that you have made.")
        self.clips.setCurrentIndex(max(self.clips.findText(str(settings.value("export/clips", ""))), 0))
        for name in dict.fromkeys((TURNTABLE, *EVERY_CREATURES, *filter(None, [clip]))):
            self.shows.addItem(clip_title(name), name)
        self.shows.setCurrentIndex(max(self.shows.findData(clip), 0))
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self.folder = QLineEdit(str(settings.value("export/folder", str(Path(documents) / "Beastwright"))))
        self.folder.setMinimumWidth(300)
        browse = push_button("Choose…", "Pick the folder to write to.", self._browse)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self._go.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        form = self._form = QFormLayout(self, verticalSpacing=10)
        form.addRow("Creatures", self.scope)
        form.addRow("Format", self.format)
        form.addRow("Geometry", self.surface)
        form.addRow("Clips", self.clips)
        form.addRow("Shows", self.shows)
        form.addRow("Colours", self.texture)
        self._cap = row(self.capped, self.joints, Line())
        form.addRow("Joints", self._cap)
        form.addRow("Folder", row(self.folder, browse))
        form.addRow(buttons)
        for signal in (self.format.currentIndexChanged, self.capped.toggled, self.folder.textChanged):
            signal.connect(self._enable)
        self._enable()

    def choices(self) -> tuple[Sequence[int], Path, ExportOptions | FilmOptions | None]:
        """The creatures, the folder, and the options, which `.creature` files do without."""
        kind, geometry = self.format.currentData(), GEOMETRIES[self.surface.currentIndex()]
        options: ExportOptions | FilmOptions | None = None
        if kind in FILM_FORMATS:
            options = FilmOptions(format=kind, clip=self.shows.currentData(), geometry=geometry)
        elif kind in FORMATS:
            clips = _NO_CLIPS if kind == "obj" else self.clips.currentIndex()
            options = ExportOptions(
                format=kind,
                geometry=geometry,
                texture=self.texture.isChecked(),
                max_joints=self.joints.value() if self.capped.isChecked() else None,
                clips=() if clips == _NO_CLIPS else None,
                root_motion=clips == _ROOT_MOTION,
            )
        return self._scopes[self.scope.currentText()], Path(self.folder.text().strip()).expanduser(), options

    def accept(self) -> None:
        self._settings.setValue("export/format", self.format.currentData())
        self._settings.setValue("export/folder", self.folder.text().strip())
        self._settings.setValue("export/clips", self.clips.currentText())
        super().accept()

    def _enable(self) -> None:
        kind = self.format.currentData()
        self.surface.setEnabled(kind != "creature")
        self._form.setRowVisible(self.clips, kind not in FILM_FORMATS)
        self._form.setRowVisible(self.shows, kind in FILM_FORMATS)
        self.clips.setEnabled(kind in ("glb", "gltf"))
        for widget in (self.texture, self._cap):
            widget.setEnabled(kind in FORMATS)
        self.joints.setEnabled(self.capped.isChecked())
        self._go.setEnabled(bool(self.folder.text().strip()))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export To", self.folder.text()):
            self.folder.setText(folder)
