"""The Steer panel, which has the padlocks of each parent's parts, and says what has been learned."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from beastwright.app.state.breeding_settings import preference_learner
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import (
    ElidedLabel,
    check_box,
    label,
    menu_button,
    push_button,
    row,
    scrolling_stack,
    stack,
)
from beastwright.app.window.widgets.lock_card import LockCard
from beastwright.core.errors import CreatureGoneError
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.breeding.gene_mask import PARTS, SIZE
from beastwright.core.genetics.breeding.locks import all_but
from beastwright.core.genetics.breeding.padlocks import (
    COVERING,
    DIALS,
    TITLES,
    holder,
    own_padlocks,
    padlocks_shown,
    toggled,
)
from beastwright.core.preference.model import PreferenceModel

_MENU = {
    key: title if key == outer else f"    {title}"
    for outer in ("leg", "tail", "coat", "head", *PARTS)
    for key, title in PARTS.items()
    if key.partition(".")[0] == outer
}
"""The parts that are most often varied come first, each followed by the parts that it carries."""
_MOST_CARDS = 12  # Further parents have a card only if something is locked to them.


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
        self.learned.setFixedHeight(3 * self.fontMetrics().lineSpacing())  # so that the row below never moves
        self.keeping = check_box("Favourites stay in the next grid", "Shift+click a creature to make it a favourite.")
        self.keeping.clicked.connect(lambda on: self._adjust("Keep Favourites", keep_favourites=on))
        self.only = menu_button("Vary only", "Lock everything else to the first parent.", self._list_parts)
        self.unlock = push_button("Unlock all", "Let every part vary.", partial(self._adjust, "Unlock All", locks={}))
        self.cards: dict[int, LockCard] = {}
        self._shown: list[str] = []
        self._empty = label("Pick a parent, and its parts show here with padlocks.", "quiet", wrap=True)
        deck = QWidget()
        self._deck = stack(deck, spacing=6)
        self._deck.setContentsMargins(0, 0, 0, 0)
        area = scrolling_stack(
            row(label("Locks", "heading"), ElidedLabel(), self.only, self.unlock),
            self._empty,
            deck,
            row(self.guided, ElidedLabel(), self.reset),
            self.learned,
            self.keeping,
            spacing=4,
        )
        stack(self, area, spacing=0, growing=area)
        self._later = QTimer(self, singleShot=True, interval=200)
        self._later.timeout.connect(self._learn)
        self._outdated = False
        context.changed.connect(self._refresh_if_seen)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._outdated:
            self._outdated = False
            QTimer.singleShot(0, self, self._refresh)

    def _refresh_if_seen(self) -> None:
        """Behind another panel's tab it counts as visible, but is not painted."""
        self._outdated = self.visibleRegion().isEmpty()
        if not self._outdated:
            self._refresh()

    def _adjust(self, title: str, **choices: object) -> None:
        self._context.run_edit(self._context.document.history.set, title, None, **choices)

    def _forget(self) -> None:
        self._context.run_edit(self._context.document.picking.reset_preferences)

    def _toggle(self, creature: int, padlock: str) -> None:
        locks = self._context.document.settings.locks
        title = f"{'Unlock' if holder(locks, padlock) == creature else 'Lock'} {TITLES[padlock]}"
        self._adjust(title, locks=toggled(locks, padlock, creature, self._shown))

    def _list_parts(self, menu: QMenu) -> None:
        first = self._context.document.parents[0].id
        worn = {SIZE, *parts_by_type(self._context.document.pool.creature(first).genome.root)}
        for key in (key for key in _MENU if key in worn):
            locks = dict.fromkeys(all_but([key]), first)
            menu.addAction(_MENU[key], partial(self._adjust, f"Vary Only {PARTS[key]}", locks=locks))

    def _refresh(self) -> None:
        if not (self.isVisible() and self._context.open):
            return
        document = self._context.document
        settings = document.settings
        self.guided.setChecked(settings.guided)
        self.keeping.setChecked(settings.keep_favourites)
        self.learned.setEnabled(settings.guided)
        self.only.setEnabled(bool(document.parents))
        self.unlock.setEnabled(bool(settings.locks))
        self._show_cards()
        self._later.start()

    def _show_cards(self) -> None:
        document = self._context.document
        locks = document.settings.locks
        ids = dict.fromkeys([*(parent.id for parent in document.parents[:_MOST_CARDS]), *locks.values()])
        creatures = {number: document.pool.creature(number) for number in ids}
        own = {number: own_padlocks(creature.genome.root) for number, creature in creatures.items()}
        self._shown = padlocks_shown(locks, own.values())
        for number in self.cards.keys() - ids.keys():
            gone = self.cards.pop(number)
            gone.hide()
            gone.deleteLater()
        for place, (number, creature) in enumerate(creatures.items()):
            if not (card := self.cards.get(number)):
                card = self.cards[number] = LockCard(self._context, number)
                card.toggled.connect(partial(self._toggle, number))
            if self._deck.indexOf(card) != place:
                self._deck.insertWidget(place, card)
            keys = (key for key in self._shown if key in own[number] or "." not in key or locks.get(key) == number)
            locked = {key: holder(locks, key) == number for key in keys}
            card.show_locks(creature.name, locked, [*own[number], COVERING, DIALS])
        self._empty.setVisible(not ids)

    def _learn(self) -> None:
        if self._context.open:
            taste = preference_learner(self._context.document.pool, self._context.document.settings.picks)
            self._context.jobs.run("Learning", _liking(taste), 0, self._say)

    def _say(self, found: list[str]) -> None:
        for words in found:
            self.learned.setText(
                f"You seem to like {words}." if words else "It has learned nothing yet. Pick or star some."
            )


def _liking(taste: Callable[[], PreferenceModel]) -> Iterator[str]:
    with suppress(CreatureGoneError):  # The trash has been emptied meanwhile, and it will learn again.
        yield ", ".join(taste().words())
