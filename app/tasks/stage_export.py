"""Exports and renders a stage on the workers, for the window and the command line."""

import io
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from beastwright.app.tasks.process_pool import poll_map
from beastwright.core.errors import check_range
from beastwright.core.files import write_atomically
from beastwright.core.stage.height_map import height_map_of
from beastwright.core.stage.stage import ASPECT, Road, Stage
from beastwright.rig.stage.trajectories import Agent, plan_trajectories
from beastwright.viewer.images.options import WIDTHS, FilmFormat
from beastwright.viewer.stage.offscreen import draw_stage, looped
from beastwright.viewer.stage.scene import CreatureMesh, build_creature_mesh

T = TypeVar("T")
ENDINGS = ("glb", "png", "webp", "gif")
STEPS = 100
PICTURE_WIDTH, CLIP_WIDTH = 1920, 800
_WIDEST_PICTURE = 4096
_CLIP_RATE, _DISSOLVE = 20, 0.5  # frames a second, and seconds
_FRAMES_AT_ONCE = 12
Steps = Generator[bool | None, None, T]
"""Yields True for each of `STEPS`, and None whenever it may be cancelled."""


def traced_roads(path: Path, size: float, like: Road) -> tuple[Road, ...]:
    """It imports in the worker, so that the caller need not load scikit-image."""
    from beastwright.rig.stage.trace_roads import roads_in

    return roads_in(path, size, like)


class StageExporter:
    def __init__(self, stage: Stage, workers: Executor | None, ahead: int) -> None:
        self._stage, self._workers, self._ahead = stage, workers, ahead
        self._done = 0
        self.notes: list[str] = []
        """They say what the herds could not do."""

    def write(self, path: Path, width: int | None = None, at: float = 0.0) -> Steps[None]:
        """The path has one of `ENDINGS`. `at` is the time of a picture."""
        stage, ending = self._stage, path.suffix.lower()[1:]
        width = width or (PICTURE_WIDTH if ending == "png" else CLIP_WIDTH)
        check_range("width", width, WIDTHS[0], _WIDEST_PICTURE if ending in ("png", "glb") else WIDTHS[1])
        check_range("time", at, 0, stage.seconds)
        [trajectories] = yield from self._run_tasks(plan_trajectories, [(stage,)], 3)
        agents, self._stage = trajectories.agents, trajectories.cleared(stage)
        self.notes = [f"Herd {number + 1}: {note}" for number, note in trajectories.notes.items()]
        if ending == "glb":
            content = yield from self._glb(agents)
        elif ending == "png":
            content = yield from self._png(agents, width, at)
        else:
            content = yield from self._clip(agents, width, "gif" if ending == "gif" else "webp")
        yield None
        write_atomically(path, content)

    def _run_tasks(self, function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], until: int) -> Steps[list[T]]:
        """Runs the tasks on the workers. Progress has reached the step `until` when they are done."""
        tasks, results, start = list(tasks), list[T](), self._done
        with closing(poll_map(function, tasks, self._workers, self._ahead)) as steps:
            for result in steps:
                if result is not None:
                    results.append(result)
                due = start + (until - start) * len(results) // len(tasks)
                yield from [True] * (due - self._done)
                yield None
                self._done = due
        return results

    def _glb(self, agents: list[Agent]) -> Steps[bytes]:
        from beastwright.rig.stage import export

        stage, names = self._stage, {agent.genes: agent.name for agent in reversed(agents)}
        land = height_map_of(stage.terrain, stage.roads)
        bodies = yield from self._run_tasks(export.exported_body, ((name, genes) for genes, name in names.items()), 80)
        world_poses = yield from self._run_tasks(
            export.exported_pose, ((agent, land, stage.seconds) for agent in agents), 96
        )
        return export.stage_glb(stage, dict(zip(names, bodies, strict=True)), zip(agents, world_poses, strict=True))

    def _creature_meshes(self, agents: list[Agent], until: int) -> Steps[list[CreatureMesh]]:
        bodies = list(dict.fromkeys(agent.genes for agent in agents))
        meshes = yield from self._run_tasks(build_creature_mesh, ((genes, False) for genes in bodies), until)
        return [meshes[bodies.index(agent.genes)] for agent in agents]

    def _png(self, agents: list[Agent], width: int, at: float) -> Steps[bytes]:
        meshes, file = (yield from self._creature_meshes(agents, 70)), io.BytesIO()
        [[picture]] = yield from self._run_tasks(draw_stage, [(self._stage, agents, meshes, width, [at], True)], STEPS)
        picture.save(file, "PNG", compress_level=4)
        return file.getvalue()

    def _clip(self, agents: list[Agent], width: int, kind: FilmFormat) -> Steps[bytes]:
        from beastwright.viewer.images.animated_image import MOST_PIXELS, encoded

        stage, meshes = self._stage, (yield from self._creature_meshes(agents, 15))
        count = min(round(stage.seconds * _CLIP_RATE), int(MOST_PIXELS * ASPECT / width**2))
        runs = np.array_split(np.linspace(0, stage.seconds, count, endpoint=False), -(-count // _FRAMES_AT_ONCE))
        batches = yield from self._run_tasks(
            draw_stage, ((stage, agents, meshes, width, run, False) for run in runs), 95
        )
        overlap = round(_DISSOLVE / stage.seconds * count) if any(agent.speed for agent in agents) else 0
        frames = looped([frame for batch in batches for frame in batch], overlap)
        return encoded(frames, stage.seconds * len(frames) / count, kind, False)
