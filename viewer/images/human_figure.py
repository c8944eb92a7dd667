"""Draws the silhouette of a person, who gives a picture its scale."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import BSpline

from beastwright.core.vectors import smoothstep

HUMAN_HEIGHT = 1.8  # metres
_WIDTH, _LEG_WIDTH, _LEAST_LEG, _MOST_LEG = 0.58, 0.23, 0.14, 0.72  # metres
_OVERSAMPLING = 3
_FADE = 0.3  # A figure that is cut short fades out over this fraction of what shows.
# Half of the outline, as the control points of a spline, in thousandths of the height.
_HALF = np.array([
    (0, 1001), (24, 998), (39, 982), (44, 958), (42, 940), (47, 937), (44, 915), (39, 911), (34, 890),
    (26, 879), (26, 862), (33, 850), (60, 838), (92, 827), (113, 818), (125, 796), (129, 760),  # shoulder
    (133, 715), (137, 665), (143, 630), (147, 590), (145, 545), (142, 507),  # outside of the arm
    (147, 482), (149, 452), (143, 425), (134, 409), (127, 414), (132, 436), (127, 452), (122, 438), (116, 448),
    (119, 482), (122, 505),  # hand
    (115, 550), (106, 600), (103, 640), (97, 690), (93, 730), (89, 730),  # inside of the arm
    (86, 680), (80, 630), (84, 590), (93, 545), (98, 500), (98, 450), (94, 390),  # waist and hip
    (87, 320), (84, 285), (87, 235), (84, 180), (77, 110), (74, 72),
    (77, 56), (78, 47), (77, 45), (71, 45),  # trouser leg
    (76, 38), (92, 27), (114, 21), (124, 14), (125, 3), (120, 0), (78, 0), (60, 5), (56, 5), (56, 0), (54, 0),
    (30, 0), (28, 1), (28, 10), (28, 22), (33, 38), (33, 41),  # shoe
    (27, 40), (26, 44), (28, 56), (31, 80), (28, 160), (23, 225), (25, 285), (19, 340), (11, 410), (5, 458), (0, 468),
]) / 1000  # fmt: skip
# The weight is on one leg: at these heights, the body is this far to the side.
_STANCE = (0.0, 0.28, 0.52, 0.82, 1.0), (0.0, -0.004, -0.012, 0.002, 0.004)


def human_size(shown: float) -> tuple[float, float]:
    """Return the metres across and up of a figure that is cut off at this height. One that is cut short is a leg."""
    if shown >= HUMAN_HEIGHT:
        return _WIDTH, HUMAN_HEIGHT
    return _LEG_WIDTH, min(max(shown, _LEAST_LEG), _MOST_LEG)


def human_mask(dots_per_metre: float, shown: float) -> Image.Image:
    """Return the figure's coverage, from the ground up to about `shown` metres."""
    outline = np.vstack([_HALF, _HALF[-2:0:-1] * (-1, 1)])
    outline[:, 0] += np.interp(outline[:, 1], *_STANCE)
    closed = np.vstack([outline, outline[:2]])
    curve = BSpline(np.arange(len(closed) + 3), closed, 2)(np.linspace(2, len(closed), 12 * len(closed)))
    width, height = (max(round(side * dots_per_metre), 1) for side in human_size(shown))
    mask, whole = Image.new("L", (_OVERSAMPLING * width, _OVERSAMPLING * height)), shown >= HUMAN_HEIGHT
    points = curve * (1, -1) * HUMAN_HEIGHT * dots_per_metre + (width / 2 if whole else 0, height)
    ImageDraw.Draw(mask).polygon((_OVERSAMPLING * points).ravel().tolist(), 255)
    fading = 1 if whole else smoothstep(0, _FADE, np.linspace(0, 1, height))[:, None]
    return Image.fromarray((np.asarray(mask.reduce(_OVERSAMPLING)) * fading).astype(np.uint8))
