"""Runs physics in a process of its own, so that no behaviour can hang or crash the window."""

import os
import signal
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from beastwright.app.tasks.process_pool import start_workers
from beastwright.core.animation import Clip
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.rig.physics.options import PhysicsOptions, Pull

if TYPE_CHECKING:
    from beastwright.rig.physics.interactive import InteractiveSimulation, SceneLayout, Snapshot

_simulations: list["InteractiveSimulation"] = []  # in that process


class PhysicsProcess:
    def __init__(self) -> None:
        self._worker = start_workers(1)
        self._process = self._worker.submit(os.getpid)

    def call(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """The task is `begin`, `advance` or `bake`."""
        return self._worker.submit(task, *arguments)

    def end(self) -> None:
        """Kills the process, whatever it is doing."""
        if self._process.done() and not self._process.exception():
            with suppress(OSError):
                os.kill(self._process.result(), getattr(signal, "SIGKILL", signal.SIGTERM))
        self._worker.shutdown(wait=False, cancel_futures=True)


def begin(creature: Creature, behaviour: str, options: PhysicsOptions) -> tuple["SceneLayout", "Snapshot"]:
    from beastwright.rig.physics.interactive import InteractiveSimulation

    _simulations.clear()
    _simulations.append(InteractiveSimulation(creature, behaviour, options))
    return _simulations[0].layout(), advance(0, None)


def advance(frames: int, pull: Pull | None) -> "Snapshot":
    return _simulations[0].advance(frames, pull)


def bake(seconds: float, loop: bool) -> tuple[str, Clip]:
    if not _simulations:
        raise BeastwrightError("The behaviour did not start, so nothing was baked.")
    return _simulations[0].bake(seconds, loop)
