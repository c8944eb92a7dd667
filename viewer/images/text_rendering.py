"""Renders text in any script to a picture. Qt shapes it, and finds a system font for each character."""

import math
import re
import sys
from bisect import bisect
from typing import NamedTuple

from PIL import Image
from PySide6.QtCore import QLoggingCategory, QPointF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QGuiApplication,
    QImage,
    QPainter,
    QPalette,
    QTextDocument,
)

_FAMILIES = ["DejaVu Sans", "Segoe UI", "Helvetica Neue"]
_SMALLEST = 0.7  # of the size that was asked for
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class RenderedText(NamedTuple):
    picture: Image.Image  # It is RGBA, with a margin all round for accents and overhangs.
    margin: int
    width: float
    ascent: float
    descent: float

    def corner(self, x: float, y: float, anchor: str) -> tuple[int, int]:
        """Returns the pixel at which to paste the picture's top left corner.

        `anchor` names the point of the text that is at (x, y): `l`, `m` or `r` for its left, middle or right, and
        then `a`, `m` or `s` for its top, middle or baseline.
        """
        left = {"l": 0, "m": self.width / 2, "r": self.width}[anchor[0]]
        top = {"a": 0, "m": (self.ascent + self.descent) / 2, "s": self.ascent}[anchor[1]]
        return round(x - left) - self.margin, round(y - top) - self.margin


def render_text(text: str, size: int, colour: tuple[int, ...], most_width: float) -> RenderedText:
    """Sizes are in pixels. Text that is too wide is set a little smaller, and then loses its middle to an ellipsis."""
    font = _font()
    for pixels in range(size, math.ceil(_SMALLEST * size) - 1, -1):
        font.setPixelSize(pixels)
        if QFontMetricsF(font).horizontalAdvance(text) < most_width:
            break
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, most_width)
    width, margin = metrics.horizontalAdvance(text), size // 2
    extent = math.ceil(width) + 2 * margin, math.ceil(metrics.height()) + 2 * margin
    image = _blank(*extent)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.setPen(QColor(*colour))
        painter.drawText(QPointF(margin, margin + metrics.ascent()), text)
    return RenderedText(_picture(image), margin, width, metrics.ascent(), metrics.descent())


def render_paragraphs(text: str, size: int, colour: tuple[int, ...], width: int, most_height: int) -> Image.Image:
    """Wraps plain text to a width. Text that is too long is set a little smaller, and then ends in an ellipsis."""
    font, document = _font(), QTextDocument()
    document.setDocumentMargin(0)
    document.setTextWidth(width)
    text = _UNPRINTABLE.sub(" ", "\n".join(text.strip().splitlines()))

    def overflows(words: str) -> bool:
        document.setPlainText(words)
        return document.size().height() > most_height

    for fraction in (1, (1 + _SMALLEST) / 2, _SMALLEST):
        font.setPixelSize(math.ceil(fraction * size))
        document.setDefaultFont(font)
        if not overflows(text):
            break
    else:
        too_many = bisect(range(len(text)), False, key=lambda count: overflows(f"{text[:count]}…"))
        document.setPlainText(f"{text[: max(too_many - 1, 0)].rstrip()}…")
    image = _blank(width, min(math.ceil(document.size().height()), most_height))
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor(*colour))
    with QPainter(image) as painter:
        document.documentLayout().draw(painter, context)
    return _picture(image)


def _font() -> QFont:
    _start_qt()
    font = QFont(_FAMILIES)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font


def _blank(width: int, height: int) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    return image


def _picture(image: QImage) -> Image.Image:
    image.convertTo(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits()))


def _start_qt() -> None:
    """Fonts need an application, which PySide keeps until the process ends. Linux may have no display."""
    if QGuiApplication.instance() is None:
        QLoggingCategory.setFilterRules("qt.text.font.db=false")  # it warns of each font that it passes over
        QGuiApplication([] if sys.platform in ("darwin", "win32") else ["beastwright", "-platform", "offscreen"])
