"""The Steer panel, which shows the learned preferences and the part locks."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QScrollArea, QWidget

from beastwright.app.state.breeding_settings import preference_learner
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import (
    ComboBox,
    ElidedLabel,
    check_box,
    label,
    menu_button,
    push_button,
    row,
    stack,
)
from beastwright.app.window.widgets.sliders import row_title
from beastwright.core.genes.gene import Gene
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.breeding.gene_mask import PARTS, SIZE
from beastwright.core.genetics.breeding.locks import all_but
from beastwright.core.genetics.schema import CREATURE

_TITLES = {
    key: title if key == outer else f"    {title}"
    for outer in ("leg", "tail", "coat", "head", *PARTS)
    for key, title in PARTS.items()
    if key.partition(".")[0] == outer
}
"""The parts that are most often locked come first, each followed by the parts that it carries."""
_RARE = {kind.key for kind in CREATURE.parts if isinstance(kind.count, Gene) and not kind.count.usual[1]}
_ALWAYS_SHOWN = {key for key in PARTS if "." not in key} - _RARE


class SteeringPanel(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.guided = check_box("Learn my taste", "Breed many, and show those that suit your picks and stars.")
        self.guided.clicked.connect(lambda on: self._adjust("Switch Guidance", guided=on))
        self.reset = push_button("Reset", "Forget every pick and star so far.", self._forget)
        self.learned = label(name="quiet")
        self.learned.setWordWrap(True)
        self.learned.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.learned.setFixedHeight(3 * self.fontMetrics().lineSpacing())  # so that the rows below never move
        self.keeping = check_box("Favourites stay in the next grid", "Shift+click a creature to make it a favourite.")
        self.keeping.clicked.connect(lambda on: self._adjust("Keep Favourites", keep_favourites=on))
        self.only = menu_button("Vary only", "Lock everything else to the first parent.", self._list_parts)
        self.unlock = push_button("Unlock all", "Let every part vary.", partial(self._adjust, "Unlock All", locks={}))
        self.locks = {key: ComboBox(f"Lock {title}") for key, title in PARTS.items()}
        for key, choice in self.locks.items():
            choice.setToolTip("Every child takes this part exactly from the creature chosen here.")
            choice.activated.connect(partial(self._lock, key))
        self._rows = {key: row(row_title(title), self.locks[key]) for key, title in _TITLES.items()}
        content = QWidget()
        column = stack(
            content,
            row(self.guided, ElidedLabel(), self.reset),
            self.learned,
            self.keeping,
            row(label("Locks", "heading"), ElidedLabel(), self.only, self.unlock),
            *self._rows.values(),
            spacing=4,
        )
        column.setContentsMargins(0, 0, 4, 0)
        column.addStretch()
        area = QScrollArea(widgetResizable=True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setWidget(content)
        stack(self, area, spacing=0, growing=area)
        self._later = QTimer(self, singleShot=True, interval=200)
        self._later.timeout.connect(self._learn)
        context.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _adjust(self, title: str, **choices: object) -> None:
        self._context.run_edit(self._context.document.history.set, title, None, **choices)

    def _forget(self) -> None:
        self._context.run_edit(self._context.document.picking.reset_preferences)

    def _lock(self, key: str, index: int) -> None:
        donor, locks = self.locks[key].itemData(index), self._context.document.settings.locks
        others = {part: source for part, source in locks.items() if part not in (key, f"{key}.*")}
        if donor is None and key not in locks:  # it was only locked around some part of it
            others = {part: source for part, source in others.items() if not part.startswith(f"{key}.")}
        self._adjust("Lock" if donor else "Unlock", locks=others | ({key: donor} if donor else {}))

    def _list_parts(self, menu: QMenu) -> None:
        first = self._context.document.parents[0].id
        worn = {SIZE, *parts_by_type(self._context.document.pool.creature(first).genome.root)}
        for key in (key for key in _TITLES if key in worn):
            locks = dict.fromkeys(all_but([key]), first)
            menu.addAction(_TITLES[key], partial(self._adjust, f"Vary Only {PARTS[key]}", locks=locks))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document = self._context.document
        settings = document.settings
        self.guided.setChecked(settings.guided)
        self.keeping.setChecked(settings.keep_favourites)
        self.learned.setEnabled(settings.guided)
        self.only.setEnabled(bool(document.parents))
        self.unlock.setEnabled(bool(settings.locks))
        ids = dict.fromkeys([*(parent.id for parent in document.parents), *settings.locks.values()])
        creatures = {creature: document.pool.creature(creature) for creature in ids}
        names = {number: creature.name for number, creature in creatures.items()}
        worn = {key for creature in creatures.values() for key in parts_by_type(creature.genome.root)}
        varying_only = len(settings.locks) > len(_ALWAYS_SHOWN) - 2  # That also locks parts that nobody has.
        for key, choice in self.locks.items():
            outer = settings.locks.get(key.partition(".")[0]) if "." in key else None
            choice.clear()
            choice.addItem(f"With {names[outer]}'s {key.partition('.')[0]}" if outer else "Varies", None)
            for creature, name in names.items():
                choice.addItem(f"Locked to {name}", creature)
            choice.setCurrentIndex(max(choice.findData(settings.locks.get(key, settings.locks.get(f"{key}.*"))), 0))
            choice.setEnabled(bool(names))
            self._rows[key].setVisible(
                key in worn or key in _ALWAYS_SHOWN or (key in settings.locks and not varying_only)
            )
        self._later.start()

    def _learn(self) -> None:
        if self._context.open:
            taste = preference_learner(self._context.document.pool, self._context.document.settings.picks)
            self._context.jobs.run("Learning", (taste().words() for _ in [None]), 0, self._say)

    def _say(self, found: list[list[str]]) -> None:
        words = ", ".join(found[0])
        self.learned.setText(
            f"You seem to like {words}." if words else "It has learned nothing yet. Pick or star some."
        )
