"""Reading and working real widgets."""

import numpy as np


def pixels(widget):
    image = widget.grabFramebuffer()
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def greenness(widget):
    blue, green, red = pixels(widget).T
    return (green > np.maximum(red, blue) + 50).mean()


def choose(choices, data):
    choices.setCurrentIndex(choices.findData(data))
    choices.activated.emit(choices.currentIndex())
