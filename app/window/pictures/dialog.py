"""The dialog that asks for a saved view's size, transparency and format, and remembers them."""

from PySide6.QtCore import QSettings, QSignalBlocker
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from beastwright.app.window.widgets.basic import ComboBox, check_box, dialog_buttons, label, row
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.viewer.images.captured_view import SIDES, SaveViewOptions

_CUSTOM, _USUAL = "Custom", "Window × 2"
_OF_WINDOW = {"Window": 1, "Window × 2": 2, "Window × 4": 4}
_FIXED = {
    "Full HD": (1920, 1080),
    "4K": (3840, 2160),
    "8K": (7680, 4320),
    "Square 2K": (2048, 2048),
    "Square 4K": (4096, 4096),
    "A4 at 300 dpi": (3508, 2480),
    "A3 at 300 dpi": (4961, 3508),
}
_FORMATS = {"png": "PNG", "psd": "PSD, with passes for painting over"}
_PASSES = "A PSD has layers of clay, line, silhouette, depth, normals, part masks and shadow."


class SaveViewDialog(QDialog):
    def __init__(self, parent: QWidget, settings: QSettings, view_size: tuple[int, int], shadow: bool) -> None:
        """If the view has no `shadow`, the picture starts with none."""
        super().__init__(parent)
        self.setWindowTitle("Save View")
        self._settings, self._has_shadow = settings, shadow
        self._sizes = {name: _enlarged(view_size, times) for name, times in _OF_WINDOW.items()} | _FIXED
        titles = {name: f"{name}  ({width} × {height})" for name, (width, height) in self._sizes.items()}
        self.preset = ComboBox("Size", titles | {_CUSTOM: _CUSTOM})
        self.sides = NumberField(*SIDES, 1, 0), NumberField(*SIDES, 1, 0)
        self.format = ComboBox("Format", _FORMATS, _PASSES)
        self.format.setMinimumContentsLength(len(_FORMATS["psd"]) - 6)
        self.transparent = check_box("Transparent", "Leave out the backdrop and the floor's lines.")
        self.shadow = check_box("Floor shadow", "In a transparent picture it is soft alpha.")
        form = QFormLayout(self, horizontalSpacing=12, verticalSpacing=8)
        form.addRow("Size", self.preset)
        for field, name in zip(self.sides, ("Width", "Height"), strict=True):
            field.setAccessibleName(name)
            field.setFixedWidth(field.fontMetrics().horizontalAdvance("000000") + 14)
            side = settings.value(f"picture/{name.lower()}", 0, int)
            field.show_value(side if isinstance(side, int) else 0)
            field.edited.connect(self._name_size)
            form.addRow(name, row(field, label("pixels", "quiet"), spacing=8))
        form.addRow("Format", self.format)
        form.addRow("", self.transparent)
        form.addRow("", self.shadow)
        form.addRow(dialog_buttons(self, "Save…")[0])

        self.preset.select(settings.value("picture/preset", _USUAL))
        self.format.select(settings.value("picture/format"))
        self.transparent.setChecked(bool(settings.value("picture/transparent", False, bool)))
        self.shadow.setChecked(shadow and bool(settings.value("picture/shadow", True, bool)))
        self.preset.currentIndexChanged.connect(self._show_size)
        self.accepted.connect(self._remember)
        self._show_size()

    def choices(self) -> SaveViewOptions:
        for field in self.sides:
            field.interpretText()
        width, height = (round(field.value()) for field in self.sides)
        return SaveViewOptions(
            size=(width, height),
            format=self.format.currentData(),
            transparent=self.transparent.isChecked(),
            shadow=self.shadow.isChecked(),
        )

    def _show_size(self) -> None:
        for field, side in zip(self.sides, self._sizes.get(self.preset.currentData(), ()), strict=False):
            field.show_value(side)

    def _name_size(self) -> None:
        size = tuple(field.value() for field in self.sides)
        with QSignalBlocker(self.preset):
            self.preset.select(next((name for name, each in self._sizes.items() if each == size), _CUSTOM))

    def _remember(self) -> None:
        choices = self.choices()
        values = {"preset": self.preset.currentData(), "width": choices.size[0], "height": choices.size[1]}
        values |= {"format": choices.format, "transparent": choices.transparent}
        if self._has_shadow:
            values["shadow"] = choices.shadow
        for name, value in values.items():
            self._settings.setValue(f"picture/{name}", value)


def _enlarged(size: tuple[int, int], times: float) -> tuple[int, int]:
    width, height = (max(round(side * min(times, SIDES[1] / max(size))), SIDES[0]) for side in size)
    return width, height
