"""Draws the pictures of docs/gallery.md. Run it in the project's environment."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from beastwright.app.workers import start_workers, usual_workers
from beastwright.core import Creature, archetype_names, breed, generate, load_archetype
from beastwright.viewer.camera import Camera
from beastwright.viewer.model import Model
from beastwright.viewer.prepare import prepare
from beastwright.viewer.sheet import sheet

GALLERY = Path(__file__).resolve().parents[1] / "docs" / "gallery"
SEED = 1
PARENTS = ("dragon", "deer")
HEADS = ("wolf", "panther", "horse", "deer", "ape", "bat", "dragon", "crocodile", "frog", "bird", "beetle", "spider")
FACE = ("head", "head.muzzle", "head.jaw", "head.ear", "head.eye", "head.mandible")
CELL = (384, 288)


def whole(model: Model) -> Camera:
    return Camera().framing(model.outline, 4 / 3, fill=0.84, lift=0.025)


def head(model: Model) -> Camera:
    on_face = np.isin(model.surface.parts, [number for number, part in enumerate(model.parts) if part in FACE])
    return Camera(yaw=0.85, pitch=0.15).framing(model.surface.vertices[on_face, :3], 4 / 3, fill=0.7)


def page(
    workers: Executor, creatures: Sequence[Creature], columns: int, camera: Callable[[Model], Camera]
) -> Image.Image:
    models = workers.map(partial(prepare, draft=False), [creature.genome for creature in creatures])
    return sheet([creature.name for creature in creatures], ((model, camera(model)) for model in models), columns, CELL)


def silhouettes(workers: Executor, creatures: Sequence[Creature], columns: int) -> Image.Image:
    """A low creature is seen from higher up, or its legs would hide each other."""
    width, height = CELL
    picture = Image.new("L", (2 * width * columns, 2 * height * -(-len(creatures) // columns)), 255)
    for index, model in enumerate(workers.map(prepare, [creature.genome for creature in creatures])):
        _, tall, long = np.ptp(model.outline, axis=0)
        across = np.ptp(model.outline[model.outline[:, 1] < 0.25 * tall, 0])
        camera = Camera(yaw=1.05, pitch=0.65 if across > 0.7 * tall and tall < 0.6 * long else 0.15).framing(
            model.outline, 4 / 3
        )
        points = model.surface.vertices[:, :3]
        clip = np.column_stack([points, np.ones(len(points))]) @ camera.matrix(4 / 3).T
        pixels = (clip[:, :2] / clip[:, 3:] * (1, -1) + 1 + (2 * (index % columns), 2 * (index // columns))) * CELL
        pen = ImageDraw.Draw(picture)
        for corners in pixels[model.surface.faces].reshape(-1, 6).tolist():
            pen.polygon(corners, fill=0)
    return picture.reduce(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=GALLERY)
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    archetypes, parents = [*map(load_archetype, archetype_names())], [*map(load_archetype, PARENTS)]
    children = list(breed(parents, np.random.default_rng(SEED), 10))
    with start_workers(usual_workers()) as workers:
        pictures = {
            "archetypes": page(workers, archetypes, 5, whole),
            "silhouettes": silhouettes(workers, archetypes, 5),
            "heads": page(workers, [*map(load_archetype, HEADS)], 4, head),
            "first-grid": page(workers, list(generate(np.random.default_rng(SEED))), 5, whole),
            "family": page(workers, [*parents, *children], 4, whole),
        }
    for name, picture in pictures.items():
        picture.save(out / f"{name}.webp", quality=86)


if __name__ == "__main__":
    main()
