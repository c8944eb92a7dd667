"""Draws the pictures of docs/gallery.md. Run it in the project's environment."""

import argparse
import io
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageSequence

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.app.tasks.stage_export import StageExporter
from beastwright.core import Creature, archetype_names, breed, generate, load_archetype, load_ranges
from beastwright.core.animation import FRAME_RATE
from beastwright.core.stage.stage_file import EXAMPLE, load_stage
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.animation.poses import ClipSampler, from_pose
from beastwright.rig.controls.expressions import EXPRESSIONS, with_expression
from beastwright.rig.physics import PhysicsOptions, simulate
from beastwright.viewer.images.animated_image import film
from beastwright.viewer.images.contact_sheet import sheet
from beastwright.viewer.images.options import FilmOptions
from beastwright.viewer.scene.build_model import build_model
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, RenderPose

GALLERY = Path(__file__).resolve().parents[1] / "docs" / "gallery"
SEED, FIRST_GRID_SEED = 1, 5
PARENTS = ("dragon", "deer")
ACTORS = ("wolf", "ogre", "dragon")
WIREFRAMES = ("wolf", "ogre", "dragon")
COVERINGS = {"Fur": "wolf", "Scales": "raptor", "Skin": "ogre", "Feathers": "bird", "Chitin": "beetle", "Wet": "toad"}
GAPE = 0.1  # An open jaw is this many radians wider than in the bind pose.
FACE = ("head", "head.muzzle", "head.jaw", "head.ear", "head.eye", "head.mandible")
CELL = (384, 288)
STRIPS = (("wolf", "run_loop"), ("horse", "walk_loop"), ("raptor", "run_loop"), ("ape", "walk_loop"),
          ("spider", "walk_loop"), ("dragon", "fly_loop"), ("serpent", "walk_loop"), ("hydra", "attack"),
          ("tripod", "walk_loop"), ("octopus", "walk_loop"), ("ogre", "attack"), ("spider", "roar"),
          ("panther", "death"))  # fmt: skip
# A caption, an archetype, a behaviour and its options, the camera's yaw and pitch, and the moments to show.
BAKES = (
    ("Ragdoll", "horse", "ragdoll", PhysicsOptions(), (0.8, 0.3), (0, 0.45, 0.65, 0.85, 1.2, 3)),
    ("A shove", "wolf", "shove", PhysicsOptions(), (0.25, 0.2), (0.4, 0.65, 0.8, 1, 1.4, 3)),
    ("A hard shove", "ogre", "shove", PhysicsOptions(push=4), (0.2, 0.2), (0.4, 0.7, 1, 1.3, 1.7, 3.5)),
    ("Follow-through", "panther", "follow_through", PhysicsOptions(clip="jump"), (1.5, 0.1),
     (0.3, 0.55, 0.75, 0.95, 1.15, 1.4)),
)  # fmt: skip
# A caption, an archetype, the camera's yaw, and a pose as it is stored.
POSES = (
    ("Elbow and knee at 90°", "ogre", 1.35,
     {"arm1_fk_L": (1,), "arm1_fk1of2_L": (0.5, 0, 0), "arm1_fk2of2_L": (-0.95, 0, 0), "arm1_curl_L": (1,),
      "leg1_R": (0, 0.5, 0.45), "jaw": (-0.3,)}),
    ("A raised leg", "horse", 1.2, {"leg2_L": (0, 0.45, 0.2), "head": (0, 0.1, -0.2), "jaw": (-0.4,)}),
    ("An open jaw", "wolf", 0.9,
     {"jaw": (0.35,), "body": (0, -0.15, -0.05), "body_turn": (0.12, 0, 0), "head": (0, -0.6, 0.1),
      "head_turn": (-0.3, 0, 0), "leg2_R": (0, 0, 0.2), "tail_bend": (1.6, 0, 0)}),
    ("A curled tail", "panther", 1.25, {"tail_bend": (5.5, 0, 0), "look": (0.35, 0, -0.1), "jaw": (-0.4,)}),
    ("Folded wings", "dragon", 1.15, {"wing1_fold_L": (1,), "wing1_fold_R": (1,), "jaw": (-0.4,)}),
    ("The body turned over planted feet", "deer", 1.2,
     {"body": (0, 0.22, -0.15), "body_turn": (-0.75, 0, 0), "leg2_L": (0, 1.45, -0.05), "leg2_R": (0, 1.25, 0),
      "head_turn": (0.35, 0, 0), "jaw": (-0.4,)}),
)  # fmt: skip


def whole(model: RenderModel) -> Camera:
    return Camera().framing(model.outline, 4 / 3, fill=0.84, lift=0.025)


def head(model: RenderModel, posed: RenderPose | None = None) -> Camera:
    on_face = np.isin(model.surface.parts, [number for number, part in enumerate(model.parts) if part in FACE])
    points = model.surface.skinned(posed.skin_matrices) if posed else model.points
    return Camera(yaw=0.85, pitch=0.15).framing(points[on_face], 4 / 3, fill=0.7)


def page(
    workers: Executor, creatures: Sequence[Creature], columns: int, camera: Callable[[RenderModel], Camera]
) -> Image.Image:
    models = workers.map(partial(build_model, draft=False), [creature.genome for creature in creatures])
    return sheet(
        [creature.name for creature in creatures], ((model, camera(model), None) for model in models), columns, CELL[0]
    )


def heads(workers: Executor) -> Image.Image:
    """Each head is drawn shut and open."""
    archetypes, captions = [*map(load_archetype, archetype_names())], []
    shots: list[tuple[RenderModel, Camera, RenderPose | None]] = []
    models = workers.map(partial(build_model, draft=False), [creature.genome for creature in archetypes])
    for creature, model in zip(archetypes, models, strict=True):
        assert model.rig
        if "head" in model.parts:
            gaping = model.rig.rest_values.copy()
            gaping[model.rig.jaws, 0] = GAPE
            shut, opened = (pose_model(model, model.rig.world_pose(each)) for each in (model.rig.rest_values, gaping))
            captions += [creature.name, ""]
            shots += [(model, head(model, opened), posed) for posed in (shut, opened)]
    return sheet(captions, shots, 6, CELL[0])


def expressions(workers: Executor) -> Image.Image:
    shots = []
    for model in workers.map(partial(build_model, draft=False), [load_archetype(name).genome for name in ACTORS]):
        rig = model.rig
        assert rig
        faces = (with_expression(rig, rig.rest_values, name, None) for name in EXPRESSIONS)
        poses = [pose_model(model, rig.world_pose(values)) for values in faces]
        camera = head(model, poses[0]).zoomed(1.2)
        shots += [(model, camera, posed) for posed in poses]
    return sheet([name.capitalize() for _ in ACTORS for name in EXPRESSIONS], shots, len(EXPRESSIONS), 290)


def wireframes(workers: Executor) -> Image.Image:
    models = [*workers.map(partial(build_model, draft=False), [load_archetype(name).genome for name in WIREFRAMES])]
    shots = [(model, camera(model), None) for model in models for camera in (whole, head)]
    return sheet([caption for name in WIREFRAMES for caption in (name.title(), "")], shots, 2, 1000, wireframe=True)


def coverings(workers: Executor, size: tuple[int, int] = (480, 360)) -> Image.Image:
    """Each creature is drawn by the viewport, and then by Blender from its exported GLB."""
    creatures, lighting, shots = [*map(load_archetype, COVERINGS.values())], LIGHTINGS[DEFAULT_LIGHTING], []
    models = [*workers.map(partial(build_model, draft=False), [creature.genome for creature in creatures])]
    captions = [caption for name in COVERINGS for caption in (f"{name}: viewport", "Blender")]
    cells = [(each, whole(model), None) for model in models for each in (model, None)]
    picture = sheet(captions, cells, 4, size[0])
    with tempfile.TemporaryDirectory() as folder:
        for creature, model in zip(creatures, models, strict=True):
            camera, path = whole(model), export_creature(creature, folder, ExportOptions(static=True)).path
            lamps = [
                (lamp.direction(camera.yaw).tolist(), lamp.colour)
                for lamp in (lighting.key, lighting.fill, lighting.rim)
            ]
            view = {"eye": (camera.eye * model.metres + model.middle).tolist(), "back": camera.axes[2].tolist()}
            sky = np.mean([lighting.sky, lighting.ground], axis=0).tolist()
            files = {"glb": str(path), "picture": str(path.with_suffix(".png"))}
            shots.append(files | view | {"spread": camera.spread, "lamps": lamps, "sky": sky, "size": size})
        (orders := Path(folder, "shots.json")).write_text(json.dumps(shots))
        script = Path(__file__).with_name("blender_render.py")
        blender = ["blender", "--background", "--python", str(script), "--", str(orders)]
        # Debian's Blender takes its libraries from the first Python on the PATH.
        subprocess.run(blender, check=True, capture_output=True, env=os.environ | {"PATH": os.defpath})
        for index, shot in enumerate(shots):
            row, column = divmod(2 * index + 1, 4)
            rendered = Image.open(str(shot["picture"]))
            picture.paste(rendered, (6 + column * (size[0] + 6), 6 + row * (size[1] + 6)), rendered)
    return picture


def lightings() -> Image.Image:
    model = build_model(load_archetype("dragon").genome, draft=False)
    cells = [
        np.asarray(sheet([each.title], [(model, whole(model), None)], 1, 560, lighting=key))
        for key, each in LIGHTINGS.items()
    ]
    return Image.fromarray(np.vstack([np.hstack(cells[:3]), np.hstack(cells[3:])]))


def poses(workers: Executor) -> Image.Image:
    captions, names, yaws, stored = zip(*POSES, strict=True)
    models = workers.map(partial(build_model, draft=False), [load_archetype(name).genome for name in names])
    shots = []
    for model, yaw, pose in zip(models, yaws, stored, strict=True):
        assert model.rig
        posed = pose_model(model, model.rig.world_pose(from_pose(model.rig, pose)))
        shots.append((model, Camera(yaw, 0.16).framing(posed.outline, 4 / 3, fill=0.8, lift=0.03), posed))
    return sheet(captions, shots, 3, 560)


def strips(workers: Executor, frames: int = 6) -> Image.Image:
    """A low creature is seen from higher up."""
    models = workers.map(partial(build_model, draft=False), [load_archetype(name).genome for name, _ in STRIPS])
    captions, shots = [], []
    for model, (name, clip) in zip(models, STRIPS, strict=True):
        assert model.clip_generator and model.rig
        motion = model.clip_generator.clip(clip)
        values = motion.in_place(np.linspace(0, motion.seconds, frames, endpoint=not motion.curves.loop))
        posed = [pose_model(model, model.rig.world_pose(each)) for each in values]
        camera = Camera(1.3, 0.6 if name in ("spider", "serpent", "octopus") else 0.15)
        camera = camera.framing(np.vstack([each.outline for each in posed]), 4 / 3, fill=0.9, lift=0.02)
        captions += [f"{name.title()}: {motion.title}", *[""] * (frames - 1)]
        shots += [(model, camera, each) for each in posed]
    return sheet(captions, shots, frames, 310)


def physics(workers: Executor) -> Image.Image:
    """The baked clips, as any program would play them."""
    models = workers.map(partial(build_model, draft=False), [load_archetype(bake[1]).genome for bake in BAKES])
    captions, shots = [], []
    for model, (caption, name, behaviour, options, view, seconds) in zip(models, BAKES, strict=True):
        assert model.rig
        clip = simulate(load_archetype(name), behaviour, options).animation.clips[behaviour]
        values = ClipSampler(model.rig, clip).at(FRAME_RATE * np.array(seconds))
        posed = [pose_model(model, model.rig.world_pose(each)) for each in values]
        camera = Camera(*view).framing(np.vstack([each.outline for each in posed]), 4 / 3, fill=0.9, lift=0.03)
        captions += [f"{caption}, {seconds[0]:g} s", *(f"{second:g} s" for second in seconds[1:])]
        shots += [(model, camera, each) for each in posed]
    return sheet(captions, shots, 6, 310)


def silhouettes(workers: Executor, creatures: Sequence[Creature], columns: int) -> Image.Image:
    """A low creature is seen from higher up, or its legs would hide each other."""
    width, height = CELL
    picture = Image.new("L", (2 * width * columns, 2 * height * -(-len(creatures) // columns)), 255)
    for index, model in enumerate(workers.map(build_model, [creature.genome for creature in creatures])):
        _, tall, long = np.ptp(model.outline, axis=0)
        across = np.ptp(model.outline[model.outline[:, 1] < model.outline[:, 1].min() + 0.25 * tall, 0])
        camera = Camera(yaw=1.05, pitch=0.65 if across > 0.7 * tall and tall < 0.6 * long else 0.15).framing(
            model.outline, 4 / 3
        )
        points = model.points
        clip = np.column_stack([points, np.ones(len(points))]) @ camera.matrix(4 / 3).T
        pixels = (clip[:, :2] / clip[:, 3:] * (1, -1) + 1 + (2 * (index % columns), 2 * (index // columns))) * CELL
        pen = ImageDraw.Draw(picture)
        for corners in pixels[model.surface.faces].reshape(-1, 6).tolist():
            pen.polygon(corners, fill=0)
    return picture.reduce(3)


def save_lightly(webp: bytes, path: Path) -> None:
    """Every other frame of a film, and more compressed, so that the README loads quickly."""
    whole, frames, duration = Image.open(io.BytesIO(webp)), [], 0
    for frame in ImageSequence.Iterator(whole):
        frames.append(frame.convert("RGB"))
        duration += frame.info["duration"]
    kept = frames[::2]
    kept[0].save(path, save_all=True, append_images=kept[1:], duration=duration // len(kept), loop=0, quality=58)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=GALLERY)
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    archetypes, parents = [*map(load_archetype, archetype_names())], [*map(load_archetype, PARENTS)]
    children = list(breed(parents, np.random.default_rng(SEED), 10))
    first_grid = list(generate(np.random.default_rng(FIRST_GRID_SEED)))
    with start_workers(usual_workers()) as workers:
        pictures = {
            "archetypes": page(workers, archetypes, 6, whole),
            "silhouettes": silhouettes(workers, archetypes, 6),
            "heads": heads(workers),
            "expressions": expressions(workers),
            "wireframes": wireframes(workers),
            "coverings": coverings(workers),
            "lightings": lightings(),
            "poses": poses(workers),
            "strips": strips(workers),
            "physics": physics(workers),
            "first-grid": page(workers, first_grid, 5, whole),
            "aliens": page(workers, [*generate(np.random.default_rng(SEED), ranges=load_ranges("alien"))], 5, whole),
            "family": page(workers, [*parents, *children], 4, whole),
        }
        for _ in StageExporter(load_stage(EXAMPLE), workers, 4).write(out / "stage.png"):
            pass
        pictures["stage"] = Image.open(out / "stage.png").convert("RGB")
        (out / "stage.png").unlink()
        models = list(
            workers.map(partial(build_model, rigged=True, refined=True), [creature.genome for creature in first_grid])
        )
    save_lightly(film(first_grid, models, FilmOptions(format="webp", width=1100)), out / "walking.webp")
    for name, picture in pictures.items():
        picture.save(out / f"{name}.webp", quality=86)


if __name__ == "__main__":
    main()
