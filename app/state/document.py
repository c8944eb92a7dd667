"""An open pool, with the edits that the artist can make to it."""

from numpy.random import Generator

from beastwright.app.state.creature_edits import CreatureEdits
from beastwright.app.state.generation_edits import GenerationEdits
from beastwright.app.state.parent_edits import ParentEdits
from beastwright.app.state.pool_history import PoolHistory
from beastwright.app.state.pool_state import PoolState
from beastwright.core.pool.pool import Pool


class Document(PoolState):
    def __init__(self, pool: Pool, rng: Generator) -> None:
        super().__init__(pool, rng)
        self.history = PoolHistory(self)
        self.picking = ParentEdits(self, self.history)
        self.editing = CreatureEdits(self, self.history)
        self.adding = GenerationEdits(self, self.history)
