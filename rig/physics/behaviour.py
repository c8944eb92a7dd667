"""What a behaviour is, and the state machine that hands control from one to another."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beastwright.rig.physics.puppet import Puppet


class Behaviour:
    clip: str | None = None
    """The clip that it plays over, unless another is chosen."""

    @property
    def name(self) -> str:
        """Of the clip that it is baked to."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()

    def start(self, puppet: "Puppet") -> None:
        """It has been given control."""

    def step(self, puppet: "Puppet") -> None:
        """Before every step of the simulation."""

    def bid(self, puppet: "Puppet") -> float:
        """How much it wants control, among `Priorities`."""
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
