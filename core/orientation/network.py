"""A small convolutional network that judges whether an animal is upright and faces forward.

It has learned from our own creatures only. `scripts/train_orientation.py` trains it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from beastwright.core.orientation.depth_maps import VIEWS, depth_maps
from beastwright.core.resources import asset_path
from beastwright.core.vectors import MIRROR, Floats

WEIGHTS = asset_path("orientation.npz")
LAYERS = ((4, 2), (3, 2), (3, 1), (3, 2))
"""Each convolution has a side and a stride."""
_BATCH = 32


class Judgement(NamedTuple):
    """This has a row for each rotation."""

    scores: Floats
    """These are the log odds that it is right, up to a constant."""
    corrections: Floats
    """These rotation vectors (n, 3), in our axes, improve a rotation that is within about 40 degrees."""
    standing: Floats
    """These are the log odds that the animal stands on four feet or more."""


def judge(points: Floats, rotations: Floats) -> Judgement:
    """Judge the rotations (n, 3, 3) of points (3, p)."""
    batches = (rotations[start : start + _BATCH] for start in range(0, len(rotations), _BATCH))
    outputs = np.vstack([_outputs(np.array([depth_maps(points, each) for each in batch])) for batch in batches])
    return Judgement(outputs[:, 0], outputs[:, 1:4], outputs[:, 4])


def judge_both_sides(points: Floats, rotations: Floats) -> Judgement:
    """Average the judgements of the animal and of its mirror image, which is steadier."""
    own, mirrored = judge(points, rotations), judge(points, rotations * MIRROR[:, None])
    mirrored = mirrored._replace(corrections=mirrored.corrections * -MIRROR)
    return Judgement(*((first + second) / 2 for first, second in zip(own, mirrored, strict=True)))


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


def _layer(name: str, inputs: Floats) -> Floats:
    matrix = _weights()[name]
    outputs: Floats = inputs.reshape(-1, len(matrix) - 1) @ matrix[:-1] + matrix[-1]
    return outputs


def _outputs(maps: Floats) -> Floats:
    features = []
    for view, channels in enumerate(VIEWS):
        pictures = maps[..., channels]
        for layer, (side, stride) in enumerate(LAYERS):
            padded = np.pad(pictures, ((0, 0), (1, 1), (1, 1), (0, 0)))
            windows = sliding_window_view(padded, (side, side, padded.shape[3]), (1, 2, 3))[:, ::stride, ::stride]
            pictures = np.maximum(_layer(f"view{view}_{layer}", windows), 0).reshape(*windows.shape[:3], -1)
        features.append(pictures.reshape(len(maps), -1))
    return _layer("output", np.maximum(_layer("hidden", np.hstack(features)), 0))
