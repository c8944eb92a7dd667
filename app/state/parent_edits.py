"""The undoable edits that choose who breeds next."""

import time
from collections.abc import Sequence
from functools import partial

from beastwright.app.state.pool_history import PoolHistory
from beastwright.app.state.pool_state import PoolState
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.history import PREFERENCES_RESET


class ParentEdits:
    def __init__(self, state: PoolState, history: PoolHistory) -> None:
        self._state, self._history, self._pool = state, history, state.pool

    def set_picks(self, creature_ids: Sequence[int]) -> None:
        self._history.set("Pick" if creature_ids else "Clear Parents", picks=tuple(dict.fromkeys(creature_ids)))

    def toggle_pick(self, creature_id: int) -> None:
        settings = self._state.settings
        picks = tuple(pick for pick in settings.picks if pick != creature_id)
        favourites = tuple(other for other in settings.favourites if other in picks)
        label, picks = ("Unpick", picks) if creature_id in settings.picks else ("Pick", (*picks, creature_id))
        self._history.set(label, creature_id, picks=picks, favourites=favourites)

    def toggle_favourite(self, creature_id: int) -> None:
        """A new favourite is picked too."""
        picks, favourites = self._state.settings.picks, self._state.settings.favourites
        others = tuple(other for other in favourites if other != creature_id and other in picks)
        if self._state.is_favourite(creature_id) and creature_id in picks:
            self._history.set("Unfavourite", favourites=others)
        else:
            picks = tuple(dict.fromkeys((*picks, creature_id)))
            self._history.set("Favourite", favourites=(*others, creature_id), picks=picks)

    def reset_preferences(self) -> None:
        keep = partial(self._pool.store.set_setting, PREFERENCES_RESET)
        log = ChangeLog()
        log.record(partial(keep, time.time()), partial(keep, self._pool.store.setting(PREFERENCES_RESET)))
        self._history.perform("Reset Taste", log, log.redo)
