"""What the artist wants done with the floor, plinth or props that came with a mesh."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from beastwright.core.errors import BeastwrightError, quoted

Treatment = Literal["unbound", "bound", "removed"]
TREATMENTS: tuple[Treatment, ...] = get_args(Treatment)


@dataclass(frozen=True)
class SceneryChoices:
    recognised: Treatment = "unbound"
    """This applies to each piece that is recognised as scenery. Any other is bound."""
    pieces: tuple[tuple[int, Treatment], ...] = ()
    """These are the exceptions, by the pieces' numbers."""

    def __post_init__(self) -> None:
        for treatment in (self.recognised, *dict(self.pieces).values()):
            if treatment not in TREATMENTS:
                raise BeastwrightError(f"{quoted(treatment)} is not one of {', '.join(TREATMENTS)}.")

    def of(self, number: int, recognised: bool) -> Treatment:
        return dict(self.pieces).get(number, self.recognised if recognised else "bound")

    def choosing(self, number: int, treatment: Treatment) -> "SceneryChoices":
        return SceneryChoices(self.recognised, tuple(sorted((dict(self.pieces) | {number: treatment}).items())))

    def to_fields(self) -> dict[str, Any]:
        return {"recognised": self.recognised, "pieces": self.pieces}

    @classmethod
    def from_fields(cls, fields: dict[str, Any] | None) -> "SceneryChoices":
        """A mesh that was stored with no choices was bound whole."""
        if fields is None:
            return cls("bound")
        return cls(fields["recognised"], tuple((number, treatment) for number, treatment in fields["pieces"]))
