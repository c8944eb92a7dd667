"""What a view showed at one moment, and the options for saving it. The window imports this, and not the drawing."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from beastwright.core.errors import check_range
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel, RenderPose

ViewFormat = Literal["png", "psd"]
VIEW_FORMATS: tuple[ViewFormat, ...] = get_args(ViewFormat)
SIDES = 64, 8192


class CapturedCreature(NamedTuple):
    name: str
    model: RenderModel | None
    """A draft is finished before it is drawn. With no model, a cell has only its backdrop."""
    posed: RenderPose | None = None


@dataclass(frozen=True)
class CapturedView:
    creatures: tuple[CapturedCreature, ...]
    camera: Camera
    render_options: RenderOptions
    size: tuple[int, int]
    """The view was this many pixels across and down."""
    columns: int = 0
    """With columns it is a contact sheet, which frames each creature from the camera's side and names it."""


@dataclass(frozen=True, kw_only=True)
class SaveViewOptions:
    size: tuple[int, int] = (1920, 1080)
    format: ViewFormat = "png"
    transparent: bool = False
    shadow: bool = True
    """The floor has a shadow, which in a transparent picture is soft alpha."""

    def __post_init__(self) -> None:
        for what, side in zip(("width", "height"), self.size, strict=True):
            check_range(what, side, *SIDES)
