"""The controls that correct what the importer guessed about a mesh."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from beastwright.app.window.widgets.basic import ComboBox, label, push_button, row, spread, stack
from beastwright.app.window.widgets.slider_row import SliderRow, row_title
from beastwright.core.mesh_asset.import_options import AXES, UNITS, ImportOptions, Orientation, Triple

_ROWS = {
    "up": ("Up axis", "Which of the file's axes points up.", AXES),
    "facing": ("Facing", "Which of the file's axes the head points along.", AXES),
    "unit": ("Unit", "What the file's numbers measure.", tuple(UNITS)),
}
_STEPS: dict[str, tuple[str, Triple]] = {
    "Reverse": ("Turn it to face the other way.", (180, 0, 0)),
    "Flip": ("Turn it upside down.", (0, 0, 180)),
    "Turn 90°": ("Turn it a quarter turn to its left.", (90, 0, 0)),
    "Tilt 90°": ("Raise its nose by a quarter turn.", (0, 90, 0)),
}
_ANGLES = {
    "Turn": ("Turn it to its left, from the way that was found.", 180),
    "Tilt": ("Raise its nose, from the way that was found.", 90),
    "Lean": ("Lean it to its left, from the way that was found.", 180),
}


class ImportOptionsForm(QWidget):
    def __init__(self, chosen: Callable[..., None]) -> None:
        """`chosen` is called with the field of `ImportOptions` that has changed."""
        super().__init__()
        self._chosen, self._options = chosen, ImportOptions()
        self.choices: dict[str, ComboBox] = {}
        for name, (title, tip, values) in _ROWS.items():
            self.choices[name] = choice = ComboBox(title, {None: "Guess"} | {value: value for value in values}, tip)
            choice.activated.connect(partial(self._choose, name))
        rows = (row(row_title(title), self.choices[name]) for name, (title, _, _) in _ROWS.items())
        self.steps = {
            title: push_button(title, tip, partial(self._step, turn)) for title, (tip, turn) in _STEPS.items()
        }
        self.angles = [SliderRow(title, tip, (-most, most), 1, suffix="°") for title, (tip, most) in _ANGLES.items()]
        for angle in self.angles:
            angle.slider.origin = 0
            angle.show_values([0])
            angle.edited.connect(self._turn)
        self.found = label(name="quiet", wrap=True)
        column = stack(self, *rows, self.found, spread(*self.steps.values()), *self.angles, spacing=3)
        column.setContentsMargins(0, 0, 0, 0)
        self.found.hide()

    def show_options(
        self, import_options: ImportOptions, orientation: Orientation | None = None, unit: str = ""
    ) -> None:
        """Each control also shows what was found, if that is known. `orientation` includes the artist's turn."""
        self._options, found = import_options, ["", "", unit]
        if orientation:
            unturned = Orientation.of(Orientation().turned(import_options.turn).matrix.T @ orientation.matrix)
            found[:2] = unturned.axes
            self.found.setText(f"Found at an angle: {unturned}.")
            self.found.setVisible(not unturned.square)
        for angle, degrees in zip(self.angles, import_options.turn, strict=True):
            if not angle.slider.held:
                angle.show_values([degrees])
        for index, (name, choice) in enumerate(self.choices.items()):
            chosen = getattr(import_options, name)
            choice.setItemText(0, f"Guess: {found[index]}" if found[index] and not chosen else "Guess")
            choice.select(chosen)

    def _choose(self, name: str, index: int) -> None:
        self._chosen(**{name: self.choices[name].itemData(index)})

    def _step(self, turn: Triple) -> None:
        self._send(self._options.turn_followed_by(turn))

    def _turn(self) -> None:
        left, up, lean = (angle.slider.values[0] for angle in self.angles)
        self._send((left, up, lean))

    def _send(self, turn: Triple) -> None:
        """The turn is kept here too, so that a second click adds to a first that is still being applied."""
        self._options = self._options.corrected(turn=turn)
        self._chosen(turn=turn)
