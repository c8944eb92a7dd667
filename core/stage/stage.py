"""The records that describe a stage. Lengths are metres, angles are radians, and the land is centred on the origin."""

from dataclasses import dataclass, field
from typing import NamedTuple

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError

ERAS = (1950, 2000, 2050)
CLIMATES = ("meadow", "savanna", "snow")
KINDS = ("tree", "rock", "building", "creature")
ACTIONS = ("idle", "walk", "flock")
MOST_ROADS, MOST_POINTS, MOST_PROPS, MOST_CREATURES = 200, 500, 8_000, 500
LARGEST = 2000
ASPECT = 16 / 9
LIMITS: dict[str, tuple[float, float]] = {
    "terrain.size": (5, LARGEST),
    "terrain.height": (0, 300),
    "road.width": (0.1, 40),
    "road.depth": (-5, 5),
    "prop.size": (0.02, 60),
    "herd.count": (1, MOST_CREATURES),
    "herd.size": (0.02, 60),
    "herd.variety": (0, 1),
    "herd.pace": (0.5, 4),
    "light.height": (0.05, 1.5),
    "light.haze": (0, 1),
    "view.pitch": (-0.6, 1.56),
    "view.distance": (0.1, 5 * LARGEST),
    "view.lens": (16, 135),
    "stage.seconds": (2, 30),
}


class Terrain(NamedTuple):
    size: float = 120.0
    height: float = 9.0
    """This is measured from the lowest point to the highest."""
    seed: int = 1
    climate: str = CLIMATES[0]


class Road(NamedTuple):
    points: tuple[tuple[float, float], ...]
    """Each point is x and z. The road is a ring if the last point equals the first."""
    width: float = 5.0
    depth: float = 0.2
    """The road is sunk by this much. Below 0 it is raised."""
    colour: str = "#a58a64"


class Prop(NamedTuple):
    kind: str
    x: float
    z: float
    size: float
    """This is the prop's width."""
    turn: float = 0.0
    seed: int = 0
    built: int = ERAS[0]
    """The prop is hidden in earlier eras than this."""
    creature: Creature | None = None

    @property
    def radius(self) -> float:
        return self.size * (0.62 if self.creature else 0.5)  # A creature's size is a side of its box.


class Herd(NamedTuple):
    creature: Creature
    x: float
    z: float
    size: float
    """This is the size of the leader."""
    turn: float = 0.0
    count: int = 12  # type: ignore[assignment]
    action: str = "flock"
    variety: float = 0.5
    pace: float = 1.0
    """This is a multiple of the leader's walking speed."""
    seed: int = 0


class Light(NamedTuple):
    turn: float = 1.9
    height: float = 0.5
    """This is the sun's elevation."""
    haze: float = 0.35


class View(NamedTuple):
    yaw: float = 0.6
    pitch: float = 0.28
    distance: float = 90.0
    x: float = 0.0
    y: float = 4.0
    z: float = 0.0
    """The camera looks at x, y and z."""
    lens: float = 28.0
    """The focal length is in millimetres, on a frame that is 36 wide."""

    @property
    def spread(self) -> float:
        """Return the tangent of half the horizontal field of view."""
        return 18 / self.lens


@dataclass(frozen=True)
class Stage:
    terrain: Terrain = field(default_factory=Terrain)
    roads: tuple[Road, ...] = ()
    props: tuple[Prop, ...] = ()
    herds: tuple[Herd, ...] = ()
    era: int = ERAS[1]
    light: Light = field(default_factory=Light)
    view: View = field(default_factory=View)
    seconds: float = 8.0

    def __post_init__(self) -> None:
        creatures = sum(herd.count for herd in self.herds) + sum(prop.creature is not None for prop in self.props)
        points = max((len(road.points) for road in self.roads), default=0)
        for what, count, most in (
            ("roads", len(self.roads), MOST_ROADS),
            ("points on a road", points, MOST_POINTS),
            ("props", len(self.props), MOST_PROPS),
            ("creatures", creatures, MOST_CREATURES),
        ):
            if count > most:
                raise BeastwrightError(f"{count:,} {what} is over a stage's limit of {most:,}. Use fewer.")

    @property
    def cast(self) -> list[Creature]:
        """Return the distinct creatures of the herds and props."""
        cast: list[Creature] = []
        for creature in (*(herd.creature for herd in self.herds), *(prop.creature for prop in self.props)):
            if creature and creature not in cast:
                cast.append(creature)
        return cast


def place_of(thing: Prop | Herd) -> complex:
    return complex(thing.z, thing.x)
