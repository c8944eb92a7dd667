"""Reads the pictures that a mesh names."""

import io
import warnings
from contextlib import suppress

from PIL import Image

from beastwright.core.sculpt.materials import Picture

_MOST_PIXELS = 16384**2 // 2
_KINDS = ("PNG", "JPEG", "TGA", "BMP", "TIFF", "WEBP", "GIF", "DDS", "PSD")
_BROKEN = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


def opened(data: bytes | None) -> Image.Image | None:
    """None if it is not a sound picture."""
    with suppress(*_BROKEN), warnings.catch_warnings(action="ignore"):
        image = Image.open(io.BytesIO(data or b""), formats=_KINDS)
        if image.width * image.height <= _MOST_PIXELS:
            image.load()
            return image
    return None


def picture_of(name: str, data: bytes | None) -> Picture | None:
    """A PNG or JPEG is kept byte for byte, and any other kind becomes a PNG."""
    image = opened(data)
    if image is None or data is None:
        return None
    return Picture(name, data) if image.format in ("PNG", "JPEG", "MPO") else as_png(name, image.convert("RGBA"))


def as_png(name: str, image: Image.Image) -> Picture:
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return Picture(name, png.getvalue())
