"""The grid's part of the toolbar: breeding, generations, pages, silhouettes and clips."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beastwright.app.state.document import Document
from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, button, label, row, stack
from beastwright.core.genetics.sampling.archetypes import archetype_names


class GridToolBar(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()

        def stepper(before: str, text: QWidget, after: str) -> QWidget:
            return row(button(actions[before], "flat", True), text, button(actions[after], "flat", True))

        self._generation, self._page = label(), label()
        self._generation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._generation.setMinimumWidth(self.fontMetrics().horizontalAdvance("Generation 00 of 00"))
        names = {None: "Any"} | {name: name.replace("_", " ").capitalize() for name in archetype_names()}
        self.archetypes = ComboBox("Roll from", names, "Roll variations of one archetype, or blends of any.")
        self.archetypes.setMaxVisibleItems(27)
        self.archetypes.setMinimumContentsLength(5)
        self.archetypes.setMinimumWidth(36)  # It gives way to the pager in a small window.
        self.archetypes.view().setMinimumWidth(self.archetypes.view().sizeHintForColumn(0) + 40)
        breed = button(actions["breed"], "primary")
        breed.setMinimumWidth(self.fontMetrics().horizontalAdvance("Breed again") + 46)  # Its text changes.
        self._pager = stepper("previous_page", self._page, "next_page")
        breeding = row(
            row(button(actions["roll"]), self.archetypes, spacing=2), breed, button(actions["blend"]), spacing=6
        )
        clips = (button(actions[key], icon_only=key == "pause") for key in ("idle", "walk", "run", "pause"))
        generations = stepper("back", self._generation, "forward")
        silhouettes = button(actions["silhouettes"], icon_only=True)
        line = row(breeding, generations, self._pager, ElidedLabel(), silhouettes, row(*clips, spacing=2), spacing=8)
        stack(self, line, spacing=0).setContentsMargins(0, 0, 0, 0)

    def show_position(self, document: Document, page_index: int, page_count: int) -> None:
        self._generation.setText(f"Generation {document.position} of {len(document.generations)}")
        self.archetypes.select(document.settings.archetype)
        self._page.setText(f"Page {page_index + 1} of {page_count}")
        self._pager.setVisible(page_count > 1)
