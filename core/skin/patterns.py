"""Each pattern is a tiling 3D texture. The skin is marked where it passes through high values."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats

SIDE = 48


@dataclass(frozen=True)
class Pattern:
    period: float
    """The texture's side is this multiple of the coat's pattern size."""
    cuts: tuple[float, float]
    """These are the thresholds for the lightest and the heaviest cover."""
    ringed: bool = False
    """If this is set, the texture's first axis follows the spine and limbs."""
    fading: float = 1.0
    """The pattern fades by this fraction toward the belly and the extremities."""


PATTERNS = {
    "plain": Pattern(1.0, (2.0, 2.0)),
    "stripes": Pattern(2.9, (0.76, 0.46), ringed=True),
    "spots": Pattern(2.0, (0.64, 0.42)),
    "rosettes": Pattern(2.5, (0.72, 0.5)),
    "patches": Pattern(3.1, (0.42, 0.2), fading=0.75),
    "bands": Pattern(4.2, (0.82, 0.34), ringed=True, fading=0.3),
    "blotches": Pattern(4.6, (0.64, 0.46), fading=0.7),
}
_STEPS = ((np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)  # These are the texel centres.


@cache
def pattern_texture(name: str) -> NDArray[np.uint8]:
    """Return the texture (SIDE, SIDE, SIDE), in which 255 stands for 1."""
    rng = np.random.default_rng(7)  # The seed is part of the pattern's definition.
    if name in ("stripes", "bands"):
        count, wander, fray = (4, 1.0, 0.13) if name == "stripes" else (2, 0.22, 0.02)
        phase = 2 * np.pi * count * _STEPS[:, None, None] + wander * _noise(rng, 2)
        values = 0.5 + 0.34 * np.cos(phase) + fray * _noise(rng, 2)
    elif name == "blotches":
        values = 0.5 + 0.17 * _noise(rng, 2) + 0.06 * _noise(rng, 5)
    elif name == "plain":
        values = np.zeros((SIDE,) * 3)
    else:
        nearest, second = _cells(rng)
        if name == "spots":
            values = 1 - 4 * nearest
        elif name == "rosettes":
            values = 0.86 - 9 * np.abs(nearest - 0.118) + 0.13 * _noise(rng, 7)
        else:
            values = 5 * (second - nearest)
    return np.asarray((255 * np.clip(values, 0, 1)).round(), np.uint8)


def _noise(rng: np.random.Generator, waves: int) -> Floats:
    """Return smooth noise with a standard deviation of 1 and about this many waves across the texture."""
    numbers = np.arange(-waves, waves + 1)
    reach = np.sqrt(numbers[:, None, None] ** 2 + numbers[:, None] ** 2 + numbers**2)
    values = (np.abs(reach - 0.8 * waves) < 0.4 * waves) * np.exp(2j * np.pi * rng.random(reach.shape))
    for _ in range(3):
        values = np.tensordot(values, np.exp(2j * np.pi * np.outer(numbers, _STEPS)), (0, 0))
    noise: Floats = values.real / values.real.std()
    return noise


def _cells(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return the distances to the nearest and second nearest points of a jittered close-packed lattice."""
    lattice = np.indices((4, 4, 4)).reshape(3, -1).T
    seeds = lattice[lattice.sum(axis=1) % 2 == 0] / 4 + rng.uniform(-0.04, 0.04, (32, 3))
    nearest, second = np.ones((2, SIDE, SIDE, SIDE), np.float32)
    for x, y, z in (((_STEPS - seeds[..., None] + 0.5) % 1 - 0.5) ** 2).astype(np.float32):
        squared = x[:, None, None] + (y[:, None] + z)
        np.minimum(second, np.maximum(nearest, squared), out=second)
        np.minimum(nearest, squared, out=nearest)
    return np.sqrt(nearest), np.sqrt(second)
