"""The hints above the grid that lead a new artist to a first export."""

from collections.abc import Mapping

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import ElidedLabel, button, label, push_button, row, stack, style_as_panel

_SETTING = "view/first_steps"
_STEPS = (
    ("roll", "Click two or three creatures that you like, or roll new ones."),
    ("breed", "Breed them. The children mix their parts and colours."),
    ("export", "Pick and breed again, or click your favourite and export it, rigged and animated."),
)
"""Each step has a button for a command, and its text."""


class FirstSteps(QWidget):
    """It shows from the first start until something is exported, or it is dismissed."""

    def __init__(self, context: AppContext, settings: QSettings, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        style_as_panel(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._context, self._settings, self._bred = context, settings, False
        self._count, self.text = label(name="problem"), ElidedLabel()
        self.buttons = [button(commands[key], "primary") for key, _ in _STEPS]
        self.dismiss = push_button("Dismiss", "Help > Show First Steps brings these back.", self._finish)
        line = row(self._count, self.text, *self.buttons, self.dismiss, spacing=10)
        stack(self, line, spacing=0).setContentsMargins(10, 5, 6, 5)
        self._wanted = bool(settings.value(_SETTING, not context.document.generations, bool))
        settings.setValue(_SETTING, self._wanted)
        context.exported.connect(self._finish)

    def start(self) -> None:
        self._bred = False
        self._want(True)

    def refresh(self) -> None:
        self.setVisible(self._wanted)
        if self._wanted:
            document = self._context.document
            self._bred |= bool(document.parents and not document.picks)
            step = 2 if self._bred else int(bool(document.picks))
            self._count.setText(f"{step + 1} of {len(_STEPS)}")
            self.text.setText(_STEPS[step][1])
            for index, each in enumerate(self.buttons):
                each.setVisible(index == step)

    def _finish(self) -> None:
        self._want(False)

    def _want(self, wanted: bool) -> None:
        self._wanted = wanted
        self._settings.setValue(_SETTING, wanted)
        self.refresh()
