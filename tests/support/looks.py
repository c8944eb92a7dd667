"""Measures what an exported GLB looks like, with no code from Beastwright, and compares that with a pinned look.

Nothing here depends on how a surface is divided into meshes or triangles, on whether its colour is in its vertices or
in a texture, or on where each spot of a pattern falls.
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import binary_erosion, label

from tests.support.export_views import PIXELS, draw

SIDE, TOP = (2, 1, 0), (2, 0, 1)  # the axes that run across a view, up it, and toward the eye

JOINT_TOLERANCE = 0.02  # shares of the creature's size
POSED_TOLERANCE = 0.03
EXTENT_TOLERANCE = 0.03
LEAST_OVERLAP = 0.9
TINT_TOLERANCE = 0.015  # OKLab's a and b over its lightness, which shade does not change
DARKEST, LIGHTEST = 0.92, 1.25  # against the pinned lightness, which has occlusion baked into it
EDGE_RATIO, EDGE_SLACK = 1.7, 0.04

_PERCENTILES = np.arange(5, 100, 10)
_HUES = np.exp(1j * np.radians([0, 45, 90, 135]))


def colour_spread(views):
    """Percentiles of the visible lightness, and of the tint along each of four hues."""
    lightness, a, b = np.concatenate([view.colours[view.silhouette] for view in views]).T
    tints = (a + 1j * b) / np.maximum(lightness, 0.05)
    return np.percentile([lightness, *(tints * _HUES.conj()[:, None]).real], _PERCENTILES, axis=1).T


def edge_density(views, genes):
    """The share of the visible surface where colour jumps by about as much as the markings differ from the coat."""
    main, marking = (
        (genes[f"coat.{name}.lightness"], genes[f"coat.{name}.chroma"] * np.exp(1j * genes[f"coat.{name}.hue"]))
        for name in ("main", "marking")
    )
    least = max(0.35 * np.linalg.norm(np.subtract(main, marking)), 0.06)
    jumps = []
    for view in views:
        for depth, colours in ((view.depth, view.colours), (view.depth.T, view.colours.swapaxes(0, 1))):
            both = np.isfinite(depth[2:]) & np.isfinite(depth[:-2])
            joined = np.abs(depth[2:][both] - depth[:-2][both]) < 3
            jumps.append(np.linalg.norm(colours[2:][both] - colours[:-2][both], axis=1)[joined] > least)
    return float(np.concatenate(jumps).mean())


def pattern_shape(views):
    """Four numbers, on about one scale, that tell kinds of pattern apart on a white coat with black markings.

    They are the share that is inked, the length of the outlines, how much those run across the body and not along it,
    and the number of separate marks.
    """
    area = inked = across = along = marks = 0
    for view in views:
        flank = binary_erosion(view.silhouette, iterations=4)
        ink = flank & (view.colours[..., 0] < 0.5)
        area, inked = area + flank.sum(), inked + ink.sum()
        across += ((ink[:, 1:] != ink[:, :-1]) & flank[:, 1:] & flank[:, :-1]).sum()
        along += ((ink[1:] != ink[:-1]) & flank[1:] & flank[:-1]).sum()
        marks += (np.bincount(label(ink)[0].ravel())[1:] > 4).sum()
    outline = across + along
    return [
        float(4 * inked / area),
        float(2 * np.log(outline / area + 0.02)),
        float(3 * (across - along) / (outline + 0.02 * area)),
        float(np.log(marks + 5)),
    ]


def measure(export, genes, moments=(), bounds=None):
    """A look. `moments` are clips' names with times in seconds, and `bounds` are those of the look to compare with."""
    own = np.array([export.positions.min(axis=0), export.positions.max(axis=0)])
    digits = 4 - int(np.log10(np.ptp(own, axis=0).max()) + 1)
    own = own.round(digits)
    views = [draw(export.primitives, own if bounds is None else bounds, axes) for axes in (SIDE, TOP)]

    def joints(*moment):
        return {name: (place.round(digits) + 0.0).tolist() for name, place in export.joints(*moment).items()}

    return {
        "bounds": own.tolist(),
        "joints": joints(),
        "moments": [{"clip": clip, "seconds": seconds, "joints": joints(clip, seconds)} for clip, seconds in moments],
        "silhouettes": np.array([view.silhouette for view in views]),
        "colours": colour_spread(views).round(4).tolist(),
        "edges": round(edge_density(views, genes), 4),
        "pattern": np.round(pattern_shape(views), 3).tolist(),
    }


def save_look(look, stem):
    """As `stem.json`, and the silhouettes as `stem.png`."""
    numbers = {key: value for key, value in look.items() if key != "silhouettes"}
    Path(f"{stem}.json").write_text(json.dumps(numbers, separators=(",", ":")) + "\n")
    Image.fromarray(np.concatenate(look["silhouettes"])[::-1]).save(f"{stem}.png", optimize=True)


def load_look(stem):
    silhouettes = np.asarray(Image.open(f"{stem}.png"))[::-1].reshape(2, PIXELS, PIXELS)
    return json.loads(Path(f"{stem}.json").read_text()) | {"silhouettes": silhouettes}


def differences(pinned, look):
    """What has changed by too much, by subject. It is empty for the same creature."""
    found, extents = {}, np.ptp(pinned["bounds"], axis=0)
    size = extents.max()

    def astray(old, new, tolerance):
        return [
            name for name in old if name in new and np.linalg.norm(np.subtract(old[name], new[name])) > tolerance * size
        ]

    if missing := [name for name in pinned["joints"] if name not in look["joints"]]:
        found["joint names"] = missing
    if moved := astray(pinned["joints"], look["joints"], JOINT_TOLERANCE):
        found["rest positions"] = moved
    for old, new in zip(pinned["moments"], look["moments"], strict=True):
        if moved := astray(old["joints"], new["joints"], POSED_TOLERANCE):
            found[f"{old['clip']} at {old['seconds']} s"] = moved
    if np.abs(np.ptp(look["bounds"], axis=0) - extents).max() > EXTENT_TOLERANCE * size:
        found["size"] = pinned["bounds"], look["bounds"]
    for name, old, new in zip(("side", "top"), pinned["silhouettes"], look["silhouettes"], strict=True):
        if (overlap := (old & new).sum() / (old | new).sum()) < LEAST_OVERLAP:
            found[f"{name} silhouette"] = overlap

    # Each percentile may lie anywhere between its pinned neighbours, so a colour may cover a tenth more or less.
    old, new = np.array(pinned["colours"]), np.array(look["colours"])[:, 1:-1]
    least, most = old[:, :-2], old[:, 2:]
    if (new[0] < DARKEST * least[0]).any() or (new[0] > LIGHTEST * most[0]).any():
        found["lightness"] = pinned["colours"][0], look["colours"][0]
    if (excess := np.maximum(least - new, new - most)[1:].max()) > TINT_TOLERANCE:
        found["hue"] = excess
    fewer, more = sorted([pinned["edges"], look["edges"]])
    if more > EDGE_RATIO * fewer + EDGE_SLACK:
        found["markings"] = pinned["edges"], look["edges"]
    return found
