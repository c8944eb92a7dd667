"""Finds and reads the files that a mesh names."""

# A name may be any text, and pathlib raises on one that is too long for a file name.
# ruff: noqa: PTH113

import io
import os
import unicodedata
import warnings
from contextlib import suppress
from pathlib import Path, PurePosixPath

from PIL import Image

from beastwright.core.sculpt.materials import Picture

_MOST_BYTES = 512 * 2**20
_MOST_PIXELS = 16384**2 // 2
_KINDS = ("PNG", "JPEG", "TGA", "BMP", "TIFF", "WEBP", "GIF", "DDS", "PSD")
_BROKEN = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


def find_beside(folder: Path, name: str) -> Path | None:
    """Paths are often those of another machine, so the bare name is tried too, in any case of letters."""
    written = PurePosixPath(name.strip().strip('"').replace("\\", "/"))
    if not str(written).startswith("//") and os.path.isfile(folder / written):  # never another machine's share
        return folder / written
    for place in (folder, folder / written.parent.name, folder / "textures"):
        with suppress(OSError, ValueError):
            for path in place.iterdir():
                if _folded(path.name) == _folded(written.name) and path.is_file():
                    return path
    return None


def bytes_beside(folder: Path, name: str) -> bytes | None:
    with suppress(OSError):
        if (path := find_beside(folder, name)) and path.stat().st_size <= _MOST_BYTES:
            return path.read_bytes()
    return None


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


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
