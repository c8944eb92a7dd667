"""Draws the pictures in the designer's palette. Run it after changing `assets/parts.json` or the look of a part."""

import numpy as np
from PIL import Image

from beastwright.core.genes.keys import is_within
from beastwright.core.genetics.attaching import Symmetry, attach_to, with_own_colour
from beastwright.core.genetics.editing import with_genes
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.core.genetics.part_presets import PartPreset, part_presets
from beastwright.core.genetics.preset_edits import clicked
from beastwright.core.resources import asset_path
from beastwright.core.vectors import Floats, smoothstep
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.build_model import build_model
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel

_SIZE = (144, 108)
_CLAY, _AMBER = {"lightness": 0.58, "chroma": 0.01, "hue": 4.5}, {"lightness": 0.8, "chroma": 0.15, "hue": 1.25}
_MANNEQUIN = {
    "leg.1.place": 0.9,
    "leg.0.length": 0.75,
    "leg.1.length": 0.75,
    "head.ear.count": 0,
    "head.jaw.fangs": 0,
    **{f"coat.{name}.{gene}": value for name in ("main", "belly", "accent") for gene, value in _CLAY.items()},
    **{f"coat.{name}.{gene}": value for name in ("membrane", "eye") for gene, value in _AMBER.items()},
}
_LEFT_OFF = {"head": "head", "tail": "tail", "eye": "head.eye", "mouth": "head", "body": "tail"}
"""The mannequin's part with this key would hide a part of this type."""
_LEAST_REACH = 0.075  # This much of the mannequin shows round a small part.


def _on_mannequin(preset: PartPreset) -> PartCursor:
    root = Genome.from_genes(_MANNEQUIN).root
    if preset.kind.name in _LEFT_OFF:
        root = cursor_at(root, _LEFT_OFF[preset.kind.name]).replaced()
    part = preset.part_for(root)
    if preset.kind.name == "mouth":
        part = part.with_values(place=1.0, lean=1.3, snarl=0.7)
    elif preset.title == "Eye":
        part = part.with_values(size=2.0, lid=0.1)
    if preset.bounds or preset.at_tip == "hand":
        new = clicked(preset, cursor_at(root, ""), Symmetry())
    else:
        new = attach_to(cursor_at(root, ""), preset.kind, part, Symmetry())
    colour = cursor_at(with_own_colour(new, True), f"{new.key}.colour")
    return cursor_at(with_genes(colour, _AMBER), new.key)


def _camera(model: RenderModel, key: str) -> Camera:
    points = model.points[np.array([is_within(part, key) for part in model.parts])[model.surface.parts]]
    around = points.mean(axis=0) + _LEAST_REACH * np.vstack([np.eye(3), -np.eye(3)])
    camera = Camera(yaw=0.95 if key.startswith(("head", "neck", "mouth")) else 1.3)
    return camera.framing(np.vstack([points, around]), _SIZE[0] / _SIZE[1], fill=0.85)


def _vignette() -> Floats:
    """Return the opacity (height, width, 1) that fades the mannequin out toward the picture's edges."""
    across, down = (smoothstep(0, 0.09, 0.5 - np.abs(np.linspace(-0.5, 0.5, 2 * side))) for side in _SIZE)
    return np.outer(down, across)[..., None]


def main() -> None:
    folder = asset_path("parts")
    folder.mkdir(exist_ok=True)
    with headless_renderer() as renderer:
        for preset in part_presets():
            cursor = _on_mannequin(preset)
            model = build_model(Genome(cursor.root))
            options = RenderOptions(backdrop=False, grounded=False, shadow=False)
            pixels = renderer.picture(2 * _SIZE[0], 2 * _SIZE[1], model, _camera(model, cursor.key), options)
            pixels = (pixels * _vignette()).astype(np.uint8)
            picture = Image.frombytes("RGBa", (2 * _SIZE[0], 2 * _SIZE[1]), pixels.tobytes())
            picture.resize(_SIZE, Image.Resampling.LANCZOS).convert("RGBA").save(
                folder / preset.picture_name, quality=88
            )


if __name__ == "__main__":
    main()
