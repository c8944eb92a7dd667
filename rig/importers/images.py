"""Reads the pictures that a mesh names."""

import io
import warnings
import zlib
from contextlib import suppress

import numpy as np
from PIL import Image, ImageChops

from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.mesh_asset.strip_paths import file_stem
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.text_lines import readable

_MOST_PIXELS = 16384**2 // 2
_KINDS = ("PNG", "JPEG", "TGA", "BMP", "TIFF", "WEBP", "GIF", "DDS", "PSD")
_BROKEN = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


def opened(data: bytes | None, keep_depth: bool = False) -> Image.Image | None:
    """Returns None if the data is not a valid picture. Without `keep_depth`, deep greys are scaled to eight bits."""
    with suppress(*_BROKEN), warnings.catch_warnings(action="ignore"):
        image = Image.open(io.BytesIO(data or b""), formats=_KINDS)
        if image.width * image.height <= _MOST_PIXELS:
            image.load()
            return _eight_bit(image) if image.mode.startswith(("I", "F")) and not keep_depth else image
    return None


def rgba_image(picture: TextureImage) -> Image.Image:
    image = opened(picture.data)
    return image.convert("RGBA") if image else Image.new("RGBA", (1, 1), "white")


def _eight_bit(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep greys at 255, where they need scaling."""
    levels = np.nan_to_num(np.asarray(grey, np.float32)) / (1 if grey.mode == "F" else 65535)
    image = Image.fromarray((levels.clip(0, 1) * 255).round().astype(np.uint8))
    image.format = grey.format
    return image


def named_picture(project: Project, name: str) -> TextureImage | None:
    return picture_of(readable(file_stem(name)), project.read(name))


def picture_of(name: str, data: bytes | None) -> TextureImage | None:
    """A PNG or JPEG is kept byte for byte, and any other kind becomes a PNG."""
    image = opened(data)
    if image is None or data is None:
        return None
    return TextureImage(name, data) if image.format in ("PNG", "JPEG", "MPO") else as_png(name, image.convert("RGBA"))


def with_green_flipped(normals: TextureImage) -> TextureImage:
    """Converts a normal map from OpenGL's convention to DirectX's, or back."""
    red, green, blue, _ = rgba_image(normals).split()
    return as_png(normals.name, Image.merge("RGB", (red, ImageChops.invert(green), blue)))


def as_png(name: str, image: Image.Image, repeats: bool = True) -> TextureImage:
    """A picture that `repeats` no motif is smaller, and quicker to write, if only its runs are compressed."""
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3, compress_type=zlib.Z_FILTERED if repeats else zlib.Z_RLE)
    return TextureImage(name, png.getvalue())
