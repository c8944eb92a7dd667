"""The dialog that copies the selected part from another creature."""

from PySide6.QtWidgets import QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.dialogs.creature_chooser import CreatureChooser
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.core.genetics.part_cursor import PartCursor
from beastwright.core.pool.catalog import Entry


class CopyPartDialog(CreatureChooser):
    """It previews each creature's part in the viewport."""

    def __init__(self, parent: QWidget, context: AppContext, controller: DesignController, part: PartCursor) -> None:
        shown = part.kind.key.partition(".segment")[0]  # The skin does not tell segments apart.
        super().__init__(parent, context, f"Take {part.title} From", "Click a creature to try its part on.", shown)
        self._controller, self._label = controller, f"Take {part.title}"

    def offer(self, donor: Entry) -> str:
        if self._controller.design:
            self._controller.try_out(self._controller.design.with_part_of(donor.id), settled=True)
        return f"From {donor.name}"

    def settle(self, donor: Entry | None) -> None:
        if donor:
            self._controller.do(lambda design: design.commit(self._label, design.with_part_of(donor.id)))
        else:
            self._controller.refresh()
