"""Reads a PSD's layers with Pillow."""

import re

import numpy as np
from PIL import Image


def layer_names(path):
    with Image.open(path) as psd:
        return [name for name, *_ in psd.layers]


def layers_of(path):
    """Each layer is RGBA on a canvas of the whole picture, and they run from the bottom up."""
    layers = {}
    for frame, name in enumerate(layer_names(path), 1):
        with Image.open(path) as psd:
            left, _, right, _ = psd.layers[frame - 1][2]
            psd.seek(2)  # Pillow takes itself to be on the first layer while it shows the merged picture.
            psd.seek(frame)
            layers[name] = np.asarray(psd).astype(int) if right > left else np.zeros((*psd.size[::-1], 4), int)
    return layers


def visible_layers(path):
    """Pillow skips the flags, which follow each layer's blend mode, opacity and clipping."""
    flags = re.findall(rb"8BIM(?:norm|mul )\xff\x00(.)\x00", path.read_bytes(), re.DOTALL)
    return [name for name, flag in zip(layer_names(path), flags, strict=True) if not flag[0] & 2]
