"""The options of films, concept sheets and lineups, kept apart from the drawing, which the window never imports."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal, get_args

from beastwright.core.errors import BeastwrightError
from beastwright.rig.export_options import Geometry
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING

FilmFormat = Literal["gif", "webp"]
FILM_FORMATS: tuple[FilmFormat, ...] = get_args(FilmFormat)
TURNTABLE = "turntable"
WIDTHS = 160, 1600
MOST_IN_LINEUP = 72
PAPERS = {"a4": (297, 210), "a3": (420, 297), "letter": (279.4, 215.9), "tabloid": (431.8, 279.4)}  # in millimetres


@dataclass(frozen=True, kw_only=True)
class FilmOptions:
    format: FilmFormat = "gif"
    clip: str = "walk_loop"  # It may also be `TURNTABLE`.
    geometry: Geometry = "skin"
    width: int = 640
    lighting: str = DEFAULT_LIGHTING
    ending: ClassVar[str] = ""

    def __post_init__(self) -> None:
        if not WIDTHS[0] <= self.width <= WIDTHS[1]:
            raise BeastwrightError(f"A film cannot be {self.width:,} pixels wide. Use {WIDTHS[0]} to {WIDTHS[1]:,}.")


@dataclass(frozen=True, kw_only=True)
class ConceptOptions:
    geometry: Geometry = "skin"
    paper: str = "a3"
    transparent: bool = False
    pose: str | None = None  # A stock or saved pose takes the place of the current one.
    lighting: str = DEFAULT_LIGHTING
    notes: bool = True  # The creature's note and tags are printed.
    format: ClassVar[str] = "png"
    ending: ClassVar[str] = "_sheet"


@dataclass(frozen=True)
class LineupOptions:
    title: str
    captions: tuple[str, ...]  # Each creature has one.
    _: KW_ONLY
    group: int = 1  # Each run of this many creatures stays on one ground line.
    geometry: Geometry = "skin"
    lighting: str = DEFAULT_LIGHTING
    format: ClassVar[str] = "png"
    ending: ClassVar[str] = "_lineup"


PictureOptions = FilmOptions | ConceptOptions
