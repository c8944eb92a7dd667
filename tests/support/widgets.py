"""Reading and working real widgets."""

import numpy as np
from PySide6.QtGui import QImage


def array_of(image):
    """Its RGB (height, width, 3)."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def pixels(widget, box=None):
    image = widget.grabFramebuffer()
    return array_of(image.copy(box.toRect()) if box else image)


def greenness(widget):
    red, green, blue = pixels(widget).T
    return (green > np.maximum(red, blue) + 50).mean()


def choose(choices, data):
    choices.setCurrentIndex(choices.findData(data))
    choices.activated.emit(choices.currentIndex())
