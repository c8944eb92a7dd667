"""Renders a line of text in any script to a picture. Qt shapes it, and finds a system font for each character."""

import math
import sys
from typing import NamedTuple

from PIL import Image
from PySide6.QtCore import QLoggingCategory, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QImage, QPainter

_FAMILIES = ["DejaVu Sans", "Segoe UI", "Helvetica Neue"]
_SMALLEST = 0.7  # of the size that was asked for


class RenderedText(NamedTuple):
    picture: Image.Image  # It is RGBA, with a margin all round for accents and overhangs.
    margin: int
    width: float
    ascent: float
    descent: float

    def corner(self, x: float, y: float, anchor: str) -> tuple[int, int]:
        """Returns the pixel at which to paste the picture's top left corner.

        `anchor` names the point of the text that is at (x, y): `l` or `m` for its left or middle, and then `a`, `m`
        or `s` for its top, middle or baseline.
        """
        left = {"l": 0, "m": self.width / 2}[anchor[0]]
        top = {"a": 0, "m": (self.ascent + self.descent) / 2, "s": self.ascent}[anchor[1]]
        return round(x - left) - self.margin, round(y - top) - self.margin


def render_text(text: str, size: int, colour: tuple[int, int, int], most_width: float) -> RenderedText:
    """Sizes are in pixels. Text that is too wide is set a little smaller, and then loses its middle to an ellipsis."""
    _start_qt()
    font = QFont(_FAMILIES)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    for pixels in range(size, math.ceil(_SMALLEST * size) - 1, -1):
        font.setPixelSize(pixels)
        if QFontMetricsF(font).horizontalAdvance(text) < most_width:
            break
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, most_width)
    width, margin = metrics.horizontalAdvance(text), size // 2
    extent = math.ceil(width) + 2 * margin, math.ceil(metrics.height()) + 2 * margin
    image = QImage(*extent, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.setPen(QColor(*colour))
        painter.drawText(QPointF(margin, margin + metrics.ascent()), text)
    image.convertTo(QImage.Format.Format_RGBA8888)
    picture = Image.frombytes("RGBA", extent, bytes(image.constBits()))
    return RenderedText(picture, margin, width, metrics.ascent(), metrics.descent())


def _start_qt() -> None:
    """Fonts need an application, which PySide keeps until the process ends. Linux may have no display."""
    if QGuiApplication.instance() is None:
        QLoggingCategory.setFilterRules("qt.text.font.db=false")  # it warns of each font that it passes over
        QGuiApplication([] if sys.platform in ("darwin", "win32") else ["beastwright", "-platform", "offscreen"])
