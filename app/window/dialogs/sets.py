"""The dialogs that ask what a set holds, and what a lineup shows."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSettings, QSize
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLayout, QLineEdit, QWidget

from beastwright.app.window.dialogs.folder_field import FolderField
from beastwright.app.window.widgets.basic import ComboBox, dialog_buttons, label, row
from beastwright.core.colour import linear_rgb, to_bytes, to_srgb
from beastwright.core.creature import Creature
from beastwright.core.genetics.colourways import colourways_for, shown_colours
from beastwright.core.genetics.sets import MOST_AGES, MOST_COLOURWAYS, USUAL_AGES, SetOptions, age_names
from beastwright.core.name_rules import MAX_NAME
from beastwright.core.vectors import Floats
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS

_USUAL_COLOURWAYS = 3
_CHIP = 14  # pixels
_SAVES = "sets/saves_lineup"


class _LineupForm(QDialog):
    """Its last rows choose a lineup's lighting and folder."""

    def __init__(self, parent: QWidget, title: str, accept_text: str, settings: QSettings) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.lighting = ComboBox("Lighting", {key: each.title for key, each in LIGHTINGS.items()})
        self.lighting.select(DEFAULT_LIGHTING)
        self.folder = FolderField(settings)
        self._folder_row = self.folder.with_button()
        self._buttons, self._go = dialog_buttons(self, accept_text)
        self._go.setDefault(True)

    @property
    def light(self) -> str:
        return str(self.lighting.currentData())

    def _lay_out(self, *rows: tuple[str, QWidget]) -> None:
        form = QFormLayout(self, verticalSpacing=8)
        form.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        for title, field in (*rows, ("Lighting", self.lighting), ("Folder", self._folder_row)):
            form.addRow(title, field)
        form.addRow(self._buttons)
        rows[0][1].setFocus()
        self.folder.textChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self._go.setEnabled(bool(self.folder.text().strip()))

    def accept(self) -> None:
        if self.folder.text().strip():
            self.folder.remember()
        super().accept()


class SetDialog(_LineupForm):
    def __init__(self, parent: QWidget, original: Creature, settings: QSettings) -> None:
        super().__init__(parent, "Make a Set", "Make the Set", settings)
        self._settings, root = settings, original.genome.root
        self.ages = {name: QCheckBox(name) for name in age_names(MOST_AGES)}
        for name in age_names(USUAL_AGES):
            self.ages[name].setChecked(True)
        ages = row(*self.ages.values(), spacing=10)
        ages.setToolTip("With none ticked, the creature keeps its own age.")
        ages.setFocusProxy(next(iter(self.ages.values())))
        colourways = colourways_for(root, MOST_COLOURWAYS - 1)
        mains = [shown_colours(root)["main"], *(each.colours["main"] for each in colourways)]
        self.colourways = ComboBox(
            "Colourways", tip="They suit the creature, and leave its covering and pattern alone."
        )
        self.colourways.setIconSize(QSize(MOST_COLOURWAYS * _CHIP, _CHIP))
        for count in range(1, MOST_COLOURWAYS + 1):
            text = "Its own colours" if count == 1 else f"{count}: its own, and {count - 1} more"
            self.colourways.addItem(_chips(mains[:count], self.devicePixelRatioF()), text, count)
        self.colourways.select(_USUAL_COLOURWAYS)
        self.roles, self.saves = QCheckBox("A runt, an elite and a boss"), QCheckBox("Save a lineup at true scale")
        self.saves.setChecked(bool(settings.value(_SAVES, True, bool)))
        self.summary = label(name="quiet")
        self._lay_out(
            ("Ages", ages),
            ("Colourways", self.colourways),
            ("Roles", self.roles),
            ("", self.summary),
            ("Picture", self.saves),
        )
        self.colourways.currentIndexChanged.connect(self._follow)
        for check in (*self.ages.values(), self.roles, self.saves):
            check.toggled.connect(self._follow)

    @property
    def options(self) -> SetOptions:
        ages = [name for name, box in self.ages.items() if box.isChecked()]
        return SetOptions(ages=ages, colourways=self.colourways.currentData(), roles=self.roles.isChecked())

    def accept(self) -> None:
        self._settings.setValue(_SAVES, self.saves.isChecked())
        super().accept()

    def _follow(self) -> None:
        count, saves = self.options.count, self.saves.isChecked()
        varied = count > 1 or bool(self.options.named_ages)
        self.summary.setText(f"A new generation of {count}" if varied else "Choose ages, colourways or roles.")
        for field in (self.lighting, self._folder_row):
            field.setEnabled(saves)
        self._go.setEnabled(varied and bool(self.folder.text().strip() or not saves))


class LineupDialog(_LineupForm):
    def __init__(self, parent: QWidget, scopes: Mapping[str, Sequence[int]], title: str, settings: QSettings) -> None:
        """`scopes` holds the groups of creatures on offer, likeliest first. The first that has several is chosen."""
        super().__init__(parent, "Save Lineup", "Save", settings)
        self._scopes = scopes
        self.scope = ComboBox("Creatures", {text: text for text in scopes})
        self.scope.select(next((text for text, ids in scopes.items() if len(ids) > 1), None))
        self.title = QLineEdit(title, maxLength=MAX_NAME)
        self.title.setAccessibleName("Title")
        self._lay_out(("Creatures", self.scope), ("Title", self.title))

    @property
    def creature_ids(self) -> Sequence[int]:
        return self._scopes[self.scope.currentData()]


def _chips(colours: Sequence[Floats], ratio: float) -> QIcon:
    """Return a row of squares in these OKLab colours."""
    pixmap = QPixmap(QSize(MOST_COLOURWAYS * _CHIP, _CHIP) * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(QColor(0, 0, 0, 0))
    with QPainter(pixmap) as painter:
        for index, colour in enumerate(colours):
            painter.fillRect(
                index * _CHIP, 0, _CHIP - 1, _CHIP, QColor(*to_bytes(to_srgb(linear_rgb(colour))).tolist())
            )
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Qt would tint it.
    return icon
