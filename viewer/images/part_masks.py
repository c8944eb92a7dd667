"""The names and the ID colours of a model's parts, for masks."""

import colorsys

from beastwright.core.genetics.part_cursor import nearest_cursor
from beastwright.viewer.scene.model import RenderModel

SCENERY = "Scenery"
_HUE_STEP = 0.381966  # The golden angle keeps neighbours in the list far apart in hue.
_TONES = (0.8, 0.95), (0.5, 1.0), (0.9, 0.68)  # saturations and values


def mask_names(model: RenderModel) -> list[str]:
    """Return the name of the mask for each of the model's parts, and then for scenery, as in `Front legs, foot`."""
    assert model.genome
    names = []
    for key in model.parts:
        lineage = nearest_cursor(model.genome.root, key).lineage()[1:]
        titles = [each.title for each in lineage if each.kind.name not in ("segment", "lower", "middle", "upper")]
        names.append(", ".join(titles).capitalize() or "Torso")
    return [*names, SCENERY]


def id_colour(number: int) -> tuple[int, int, int]:
    red, green, blue = colorsys.hsv_to_rgb(number * _HUE_STEP % 1, *_TONES[number % len(_TONES)])
    return round(255 * red), round(255 * green), round(255 * blue)
