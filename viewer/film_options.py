"""The choices that a film offers. They are apart from the drawing, which the window never needs to import."""

from dataclasses import dataclass
from typing import Literal, get_args

from beastwright.core.errors import BeastwrightError
from beastwright.rig.formats.options import Geometry

FilmFormat = Literal["gif", "webp"]
FILM_FORMATS: tuple[FilmFormat, ...] = get_args(FilmFormat)
TURNTABLE = "turntable"
WIDTHS = 160, 1600


@dataclass(frozen=True, kw_only=True)
class FilmOptions:
    format: FilmFormat = "gif"
    clip: str = "walk_loop"
    """Or `TURNTABLE`."""
    geometry: Geometry = "skin"
    width: int = 640

    def __post_init__(self) -> None:
        if not WIDTHS[0] <= self.width <= WIDTHS[1]:
            raise BeastwrightError(f"A film cannot be {self.width:,} pixels wide. Use {WIDTHS[0]} to {WIDTHS[1]:,}.")
