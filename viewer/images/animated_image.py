"""Looping pictures: a turntable or a clip, of one creature or of a grid of them, as GIF or WebP."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from beastwright.core.animation import FRAME_RATE
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.rig.animation.clip_library import LOOP, ClipLibrary
from beastwright.viewer.images.contact_sheet import Page
from beastwright.viewer.images.options import TURNTABLE, FilmFormat, FilmOptions
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import pose_travelling
from beastwright.viewer.scene.model import RenderModel, RenderPose

MOST_FILMED = 25
_FRAME_MS = {"gif": 40, "webp": 1000 / FRAME_RATE}  # a GIF counts in hundredths of a second
_TURN_SECONDS, _SHARED_SECONDS = 4.0, 2.4
_LINE_SPACING = 0.2  # roughly, as a fraction of the creature's size
_FAST_FRAMES = 36
MOST_PIXELS = 80_000_000  # over all frames, which the encoders hold at once


def check_film_count(count: int) -> None:
    if count > MOST_FILMED:
        raise BeastwrightError(f"{count:,} creatures is over a film's limit of {MOST_FILMED}. Make several films.")


class _AnimatedCell:
    def __init__(self, creature: Creature, model: RenderModel, clip: str) -> None:
        assert model.clip_generator
        self.model, self.seconds, self.loop, self._values_at = model, _TURN_SECONDS, False, None
        outline = model.outline
        if clip == TURNTABLE:
            reach = float(np.hypot(outline[:, 0], outline[:, 2]).max())
            ring = reach * np.exp(1j * np.linspace(0, 2 * np.pi, 16))
            outline = np.array([(z.real, y, z.imag) for z in ring for y in (0, outline[:, 1].max())])
        else:
            clip_library = ClipLibrary(model.clip_generator, creature.animation)
            try:
                name = clip_library.find(clip)
            except BeastwrightError as error:
                raise BeastwrightError(f"Cannot film {creature.name}: {error}") from error
            self._values_at, frames = clip_library.sampler(name, root_motion=True)
            self.seconds, self.loop = frames / FRAME_RATE, name.endswith(LOOP)
            ends = self._values_at(np.array([0.0, frames]))[:, model.clip_generator.rig.index["root"], ::2]
            travel = math.dist(*ends) / model.metres
            self._spacing = travel / max(round(travel / _LINE_SPACING), 1) or None  # so that the floor loops too
            outline = np.vstack([self.at(fraction)[1].outline for fraction in np.linspace(0, 1, 9)])
        self._camera = Camera().framing(outline, 4 / 3, fill=0.9 if clip == TURNTABLE else 0.86, lift=0.02)

    def at(self, fraction: float) -> tuple[float, RenderPose]:
        """Returns the turntable's yaw and the pose, at a fraction of the clip."""
        if self._values_at is None:
            return 2 * math.pi * fraction, self.model.rest
        values = self._values_at(np.array([fraction * self.seconds * FRAME_RATE]))[0]
        return 0.0, replace(pose_travelling(self.model, values), spacing=self._spacing)

    def shot(self, fraction: float) -> tuple[RenderModel, Camera, RenderPose]:
        yaw, posed = self.at(fraction)
        return self.model, self._camera.turned_about_origin(yaw), posed


def film(
    creatures: Sequence[Creature],
    models: Sequence[RenderModel],
    options: FilmOptions,
    progress: Callable[[range], Iterable[int]] = iter,
    fast: bool = False,
) -> bytes:
    """The models must have rigs. In a grid, each loop is stretched a little so that they all end together.

    A `fast` film has fewer frames, is compressed less, and casts no shadows on a software driver.
    """
    cells = [_AnimatedCell(creature, model, options.clip) for creature, model in zip(creatures, models, strict=True)]
    seconds = max(cell.seconds for cell in cells)
    if len(cells) > 1 and cells[0].loop:
        seconds = max(seconds, _SHARED_SECONDS)
    columns = math.ceil(math.sqrt(len(cells)))
    names = [creature.name for creature in creatures] if len(cells) > 1 else [""]
    page = Page(names, columns, options.width, options.lighting)
    most = min(MOST_PIXELS // math.prod(page.size), _FAST_FRAMES if fast else math.inf)
    count = int(min(max(round(1000 * seconds / _FRAME_MS[options.format]), 1), most))

    def frames() -> Iterator[Image.Image]:
        with headless_renderer(len(cells)) as renderer:
            for frame in progress(range(count)):
                repeats = (round(seconds / cell.seconds) if cell.loop else 1 for cell in cells)
                shots = (cell.shot(frame / count * repeat % 1) for cell, repeat in zip(cells, repeats, strict=True))
                yield page.drawn(renderer, shots, fast)

    return encoded(list(frames()), seconds, options.format, fast)


def encoded(frames: list[Image.Image], seconds: float, kind: FilmFormat, fast: bool) -> bytes:
    """A GIF's frames share one palette, or the backdrop would flicker."""
    tick = 10 if kind == "gif" else 1
    durations = (np.diff(np.linspace(0, 1000 * seconds / tick, len(frames) + 1).round()) * tick).astype(int).tolist()
    if kind == "gif":
        samples = np.vstack([np.asarray(frame)[::2, ::2] for frame in frames[:: len(frames) // 6 + 1]])
        palette = Image.fromarray(samples).quantize(255)
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    file, effort = io.BytesIO(), {"method": 0, "kmax": 1} if fast else {}
    frames[0].save(
        file, kind, save_all=True, append_images=frames[1:], duration=durations, loop=0, quality=82, **effort
    )
    return file.getvalue()
