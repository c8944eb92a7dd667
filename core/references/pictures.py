"""Reads reference pictures, keeps small copies of them as text, and finds their palettes."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from beastwright.core.colour import from_srgb, to_oklab
from beastwright.core.errors import FileError
from beastwright.core.files import explained
from beastwright.core.vectors import length

if TYPE_CHECKING:
    from PIL import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".avif")
MOST_PICTURES = 12
_SIDE = 224
_CLUSTERS, _MOST_COLOURS = 20, 4
_ALIKE = 0.06  # Colours that are nearer than this in OKLab count as one.
_LIGHTNESS = 0.6  # A difference in lightness counts this much, as light and shade cause most of it.
_LEAST_SHARE = 0.04
_PLAIN_BORDER, _FLAT = 0.7, 0.03  # A backdrop fills this much of the border, and varies no more than this.
_VIVIDNESS = 8.0  # A colour's share is multiplied by 1, plus this times its chroma.


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def read_reference(path: Path) -> str:
    """Return a small copy of a picture, as base64 of a WebP file."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    with explained(path, "read"), path.open("rb") as file:
        try:
            with Image.open(file) as opened:
                opened.draft("RGB", (2 * _SIDE, 2 * _SIDE))
                picture = ImageOps.exif_transpose(opened)
        except (UnidentifiedImageError, Image.DecompressionBombError, OSError, ValueError, SyntaxError) as error:
            raise FileError(f"{path} is damaged, too large or not a picture. Save it as a PNG or a JPEG.") from error
    if picture.mode.startswith("I;16"):  # Pillow would clip these, and not scale them.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    picture, small = picture.convert("RGBA"), io.BytesIO()
    picture.thumbnail((_SIDE, _SIDE))
    if np.asarray(picture)[..., 3].max() < 128:
        raise FileError(f"{path} is transparent all over. Use another picture.")
    picture.save(small, "WEBP", quality=90)
    return base64.b64encode(small.getvalue()).decode()


def reference_picture(reference: str) -> "Image.Image":
    from PIL import Image

    return Image.open(io.BytesIO(base64.b64decode(reference))).convert("RGBA")


def palette_of(pictures: "Sequence[Image.Image]") -> list[str]:
    """Return their chief colours as `#rrggbb`, the strongest first. Each picture counts alike, less its backdrop."""
    found = [_colours(picture) for picture in pictures]
    colours, shares = np.concatenate([each for each, _ in found]), np.concatenate([each for _, each in found])
    places = _places(colours)
    worths = shares / len(pictures) * (1 + _VIVIDNESS * length(places[:, 1:]))
    alike, chosen = length(places[:, None] - places) < _ALIKE, list[int]()
    while len(chosen) < _MOST_COLOURS and (
        (totals := alike @ worths * (worths > 0)).max() > _LEAST_SHARE or not chosen
    ):
        group = alike[totals.argmax()]
        chosen.append(int((worths * group).argmax()))
        worths = worths * ~(group | alike[chosen[-1]])
    return ["#" + bytes(colour).hex() for colour in colours[chosen].tolist()]


def _colours(picture: "Image.Image") -> tuple[np.typing.NDArray[np.uint8], np.typing.NDArray[np.float64]]:
    """Return sRGB colours (n, 3), and the share of the subject that each covers."""
    from PIL import Image

    rgb, subject = np.asarray(picture)[..., :3], np.asarray(picture)[..., 3] >= 128
    border, places = np.ones_like(subject), _places(rgb)
    border[2:-2, 2:-2] = False
    backdrop = subject & (length(places - np.median(places[border], axis=0)) < _FLAT)
    if backdrop[border].mean() > _PLAIN_BORDER and (subject & ~backdrop).mean() > _LEAST_SHARE:
        subject &= ~backdrop
    clustered = Image.fromarray(rgb[subject][None]).quantize(_CLUSTERS, Image.Quantize.MEDIANCUT, kmeans=10)
    colours = np.array(clustered.getpalette(), np.uint8).reshape(-1, 3)
    return colours, np.bincount(np.asarray(clustered)[0], minlength=len(colours)) / subject.sum()


def _places(colours: np.typing.NDArray[np.uint8]) -> np.typing.NDArray[np.floating]:
    return np.multiply(to_oklab(from_srgb(colours / 255)), (_LIGHTNESS, 1, 1))
