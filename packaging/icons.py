"""Draws the app's icon in the formats of Windows and macOS."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from beastwright.core.resources import asset_path

_SIDE = 1024
_MARGINS = {".ico": 0, ".icns": 100}  # The icons in the Dock do not fill their square.


def write_icon(path: Path) -> Path:
    image, margin = QImage(_SIDE, _SIDE, QImage.Format.Format_RGBA8888), _MARGINS[path.suffix]
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        drawing = QSvgRenderer(str(asset_path("icons", "beastwright.svg")))
        drawing.render(painter, QRectF(margin, margin, _SIDE - 2 * margin, _SIDE - 2 * margin))
    Image.frombytes("RGBA", (_SIDE, _SIDE), bytes(image.constBits())).save(path)
    return path
