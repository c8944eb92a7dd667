"""The control that asks for children "like these, but meaner", by turning their dials."""

import math
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import ElidedLabel, menu_button

_WORDS = {
    "menace": ("meaner", "gentler"),
    "cuteness": ("cuter", "uglier"),
    "age": ("older", "younger"),
    "bulk": ("bulkier", "slighter"),
    "strangeness": ("stranger", "plainer"),
    "realism": ("more realistic", "more stylised"),
}
_STEP, _LARGE_STEP = 0.25, 0.5


class PushMenu(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.button = menu_button("Like these, but", "Turn the dials of the next children.", self._fill)
        self.summary = ElidedLabel()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.button)
        layout.addWidget(self.summary, 1)
        context.changed.connect(self._refresh)

    @property
    def _push(self) -> dict[str, float]:
        return self._context.document.settings.push

    @property
    def _large(self) -> bool:
        return any(abs(amount) > _STEP for amount in self._push.values())

    def _refresh(self) -> None:
        words = ", ".join(pair[self._push[dial] < 0] for dial, pair in _WORDS.items() if self._push.get(dial))
        text = f"much {words}" if self._large else words
        self.summary.setText(text or "as they are")
        self.summary.setToolTip(text)
        self.summary.setEnabled(bool(text))

    def _fill(self, menu: QMenu) -> None:
        step = _LARGE_STEP if self._large else _STEP
        for dial, pair in _WORDS.items():
            others = {name: amount for name, amount in self._push.items() if name != dial}
            for word, way in zip(pair, (1, -1), strict=True):
                chosen = self._push.get(dial, 0) * way > 0
                self._offer(menu, word.title(), chosen, others if chosen else others | {dial: way * step})
            menu.addSeparator()
        other_step = _STEP if self._large else _LARGE_STEP
        if self._push:
            scaled = {name: math.copysign(other_step, amount) for name, amount in self._push.items()}
            self._offer(menu, "Much More So", self._large, scaled)
        self._offer(menu, "As They Are", not self._push, {})

    def _offer(self, menu: QMenu, text: str, chosen: bool, push: dict[str, float]) -> None:
        action = menu.addAction(text, partial(self._set, push))
        action.setCheckable(True)
        action.setChecked(chosen)

    def _set(self, push: dict[str, float]) -> None:
        self._context.run_edit(self._context.document.history.set, "Change Next Children", push=push)
