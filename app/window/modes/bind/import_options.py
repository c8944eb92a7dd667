"""The controls that correct what the importer guessed about a mesh."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from beastwright.app.window.widgets.basic import ComboBox, row, stack
from beastwright.app.window.widgets.sliders import row_title
from beastwright.core.mesh_asset.import_options import AXES, UNITS, ImportOptions

_ROWS = {
    "up": ("Up axis", "Which of the file's axes points up.", AXES),
    "facing": ("Facing", "Which of the file's axes the head points along.", AXES),
    "unit": ("Unit", "What the file's numbers measure.", tuple(UNITS)),
}


class ImportOptionsForm(QWidget):
    def __init__(self, chosen: Callable[..., None]) -> None:
        """`chosen` is called with the field of `ImportOptions` that has changed."""
        super().__init__()
        self._chosen = chosen
        self.choices: dict[str, ComboBox] = {}
        for name, (title, tip, values) in _ROWS.items():
            self.choices[name] = choice = ComboBox(title, {None: "Guess"} | {value: value for value in values}, tip)
            choice.activated.connect(partial(self._choose, name))
        rows = (row(row_title(title), self.choices[name]) for name, (title, _, _) in _ROWS.items())
        stack(self, *rows, spacing=3).setContentsMargins(0, 0, 0, 0)

    def show_options(self, import_options: ImportOptions, *found: str) -> None:
        """Each control also shows the value in `found`, if that is known."""
        for index, (name, choice) in enumerate(self.choices.items()):
            chosen = getattr(import_options, name)
            choice.setItemText(0, f"Guess: {found[index]}" if found and not chosen else "Guess")
            choice.select(chosen)

    def _choose(self, name: str, index: int) -> None:
        self._chosen(**{name: self.choices[name].itemData(index)})
