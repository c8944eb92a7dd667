"""The `Behaviour` base class, and the state machine that passes control between behaviours."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beastwright.rig.physics.puppet import Puppet


class Behaviour:
    clip: str | None = None
    """The clip that it plays over, unless another is chosen."""

    @property
    def name(self) -> str:
        """Return the name of the clip that the behaviour is baked to."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()

    def start(self, puppet: "Puppet") -> None:
        """This is called when the behaviour is given control."""

    def step(self, puppet: "Puppet") -> None:
        """This is called before every step of the simulation."""

    def bid(self, puppet: "Puppet") -> float:
        """Return how much the behaviour wants control, for `Priorities` to compare."""
        return 0.0


class Priorities(Behaviour):
    """At each step the highest bid has control. In a tie it stays where it is, and at first goes to the earliest."""

    def __init__(self, *behaviours: Behaviour) -> None:
        self.behaviours = behaviours
        self.current: Behaviour | None = None

    def start(self, puppet: "Puppet") -> None:
        self.current = None

    def step(self, puppet: "Puppet") -> None:
        winner = max(self.behaviours, key=lambda each: (each.bid(puppet), each is self.current))
        if winner is not self.current:
            self.current = winner
            winner.start(puppet)
        winner.step(puppet)
