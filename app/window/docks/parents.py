"""The Parents panel, which lists the picked creatures and has the breeding settings."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.docks.push_menu import PushMenu
from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, button, label, push_button, row, stack
from beastwright.app.window.widgets.creature_list import CreatureList
from beastwright.app.window.widgets.slider_row import SliderRow
from beastwright.core.genetics.breeding.defaults import STEPS
from beastwright.core.genetics.breeding.padlocks import described

MOST_CHILDREN = 200
_TILE = 62


class ParentsPanel(QWidget):
    def __init__(self, context: AppContext, clear: QAction, locks: QAction) -> None:
        super().__init__()
        self._context = context
        self.list = CreatureList(context, _TILE, unpicks=True)
        self.list.placeholder = "Click creatures in the grid to pick them as parents."
        self.list.setMinimumHeight(self.list.tile_height(_TILE + 2))
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.push = PushMenu(context)
        self._summary, self._clear = label(name="quiet", wrap=True), button(clear, "flat")
        self._summary.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.mutation = SliderRow("Mutation", "The chance that each gene of a child changes.", (0, 100), 1, suffix=" %")
        self.count = SliderRow("Count", "Creatures in each new generation; 25 fill a page.", (1, MOST_CHILDREN), 1)
        self.mutation.edited.connect(self._set_mutation)
        self.count.edited.connect(self._set_count)

        tip = "How far each mutation goes. Subtle seldom changes the body plan; wild often does."
        self.steps = ComboBox("Steps", {name: f"{name.title()} steps" for name in STEPS}, tip)
        self.locked = ElidedLabel("problem")
        self.unlock = push_button("Unlock", "Let every part vary again.", self._unlock)
        self._locks = row(button(locks, "flat"), self.locked, self.unlock)
        self.steps.activated.connect(self._set_steps)

        self.steps.setFixedWidth(self.fontMetrics().horizontalAdvance("Subtle steps") + 40)
        self._locks.hide()
        self._beside = QWidget()
        self._beside.setFixedWidth(self.fontMetrics().horizontalAdvance("00 picked"))
        beside = stack(self._beside, self._summary, self._clear, spacing=2)
        beside.setContentsMargins(0, 4, 0, 0)
        beside.addStretch()
        picks, turning = row(self.list, self._beside, spacing=0), row(self.push, self.steps)
        column = stack(self, picks, turning, self._locks, self.mutation, self.count, spacing=4, growing=picks)
        column.setContentsMargins(9, 6, 9, 6)
        context.changed.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._context.document
        self.list.show_entries(document.parents)
        if document.picks:
            self._summary.setText(f"{len(document.picks)} picked")
        else:
            self._summary.setText("This grid's parents")
        self._beside.setVisible(bool(document.parents))
        self._clear.setVisible(bool(document.picks))
        self._locks.setVisible(bool(document.settings.locks))
        self.locked.setText(described(document.settings.locks, document.pool.catalog.name))
        self.steps.select(document.settings.steps)
        self.mutation.show_values([document.settings.mutation])
        self.count.show_values([document.settings.count])

    def _unlock(self) -> None:
        self._context.run_edit(self._context.document.history.set, "Unlock All", locks={})

    def _set_mutation(self, values: list[float]) -> None:
        self._context.run_edit(self._context.document.history.set, "Change Mutation", "mutation", mutation=values[0])

    def _set_steps(self) -> None:
        self._context.run_edit(
            self._context.document.history.set, "Change Steps", "steps", steps=self.steps.currentData()
        )

    def _set_count(self, values: list[float]) -> None:
        self._context.run_edit(self._context.document.history.set, "Change Count", "count", count=int(values[0]))
