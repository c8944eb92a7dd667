"""A clip under construction, as the rig's values at evenly spaced times."""

import copy
from typing import Self

import numpy as np

from beastwright.core.vectors import Floats, Ints, smoothstep
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.quaternions import accumulate, from_euler, inverse, multiply, to_euler
from beastwright.rig.skeleton import WorldPose

Signal = Floats | float


class ControlCurves:
    def __init__(self, metrics: BodyMetrics, seconds: float, samples: int, loop: bool) -> None:
        """A loop has no sample at its end, which is its start."""
        self.metrics, self.rig, self.seconds, self.loop = metrics, metrics.rig, seconds, loop
        self.fractions = np.linspace(0, 1, samples + (not loop), endpoint=not loop)
        self.values = np.tile(metrics.neutral_values, (len(self.fractions), 1, 1))
        self.events: list[tuple[float, str, str]] = []
        """Each is a fraction of the clip, the name of what happens then, and the chain that it happens to."""
        self._span = 0.0, 1.0

    def __getitem__(self, control: str | int) -> Floats:
        return self.values[:, self.rig.index[control] if isinstance(control, str) else control]

    def during(self, start: float, end: float) -> Self:
        """Return a view of the same values, in which a whole action is squeezed between two fractions of the clip."""
        view = copy.copy(self)
        view.fractions = np.clip((self.fractions - start) / (end - start), 0, 1)
        view._span = self._of_whole(start), self._of_whole(end)
        return view

    def mark(self, event: str, fraction: float, chain: str) -> None:
        self.events.append((self._of_whole(fraction), event, chain))

    def _of_whole(self, fraction: float) -> float:
        return self._span[0] + fraction * (self._span[1] - self._span[0])

    def vectors(self, x: Signal = 0.0, y: Signal = 0.0, z: Signal = 0.0) -> Floats:
        vectors = np.empty((*np.broadcast(x, y, z, self.fractions).shape, 3))
        vectors[..., 0], vectors[..., 1], vectors[..., 2] = x, y, z
        return vectors

    def add(self, control: str | int, x: Signal = 0.0, y: Signal = 0.0, z: Signal = 0.0) -> None:
        """Nothing happens if the creature has no control of that name."""
        if not isinstance(control, str) or control in self.rig.index:
            self[control][:] += self.vectors(x, y, z)

    def lower(self, height: float) -> None:
        """Move the whole creature down against its root. Its gaze and the curl of its feet stay as they are."""
        self["body"][:, 1] -= height
        for head in self.rig.heads:
            self[head.look][:, 1] -= height * self[head.hold][:, 0]
        if (legs := self.metrics.legs) and (feet := self.rig.legs):
            before = self.values[:, legs.goals, 1]
            self.values[:, feet.curls, 0] += feet.lifted(before) - feet.lifted(before - height)
            self.values[:, legs.goals, 1] -= height

    def turn(self, controls: Ints, vectors: Floats) -> None:
        """Add rotation vectors (samples, controls, 3) in the creature's axes, as if Euler angles were the same."""
        axes = np.array([self.rig.controls[control].axes for control in controls.tolist()])
        self.values[:, controls] += np.vecdot(axes, vectors[..., None, :])

    def swing(self, bend_chain: BendChain, vectors: Floats) -> None:
        """Rotate a whole chain at its base, by rotation vectors (samples, 3)."""
        self.turn(bend_chain.turns[:1], vectors[:, None])

    def bend(self, bend_chain: BendChain, vectors: Floats) -> None:
        """Distribute a rotation (samples, 3) along a chain."""
        self.turn(bend_chain.turns, vectors[:, None] / len(bend_chain.turns))

    def lead(self, bend_chain: BendChain, headings: Floats) -> None:
        """Give each span of a chain its own turn (samples, spans, 3) relative to the chain's parent."""
        self.turn(bend_chain.turns, np.diff(headings, axis=1, prepend=0))

    def shape(self, bend_chain: BendChain) -> Floats:
        """Return the rotations (samples, spans, 4) that a chain's turns give its spans, relative to its parent."""
        order, axes = self._euler_axes(bend_chain)
        return accumulate(from_euler(self.values[:, bend_chain.turns][..., order], axes))

    def set_shape(self, bend_chain: BendChain, rotations: Floats) -> None:
        """This is the inverse of `shape`. Unlike `lead`, it is exact at any angle."""
        order, axes = self._euler_axes(bend_chain)
        turns = np.concatenate([rotations[:, :1], multiply(inverse(rotations[:, :-1]), rotations[:, 1:])], axis=1)
        self.values[:, bend_chain.turns[:, None], order] = to_euler(turns, axes)

    def _euler_axes(self, bend_chain: BendChain) -> tuple[list[int], Floats]:
        order = list(self.rig.controls[bend_chain.turns[0]].order)
        return order, np.array([self.rig.controls[turn].axes[order] for turn in bend_chain.turns])

    def wave(self, cycles: int = 1, lag: Signal = 0.0) -> Floats:
        """Return a sine (samples, ...) that starts `lag` of a cycle late."""
        return np.sin(2 * np.pi * np.subtract.outer(cycles * self.fractions, lag))

    def eased(self, *keys: tuple[float, float]) -> Floats:
        """Return a curve that starts at 0 and eases through (fraction of the clip, value) pairs."""
        steps = zip(((0.0, 0.0), *keys), keys, strict=False)
        return np.asarray(sum((b[1] - a[1]) * smoothstep(a[0], b[0], self.fractions) for a, b in steps if b[1] != a[1]))

    def delayed(self, signal: Floats, seconds: Floats) -> Floats:
        """Return a signal (samples, 3) as it was so many seconds (n,) before, as (samples, n, 3)."""
        fractions, period = self.fractions[:, None] - seconds / self.seconds, 1 if self.loop else None
        return np.stack([np.interp(fractions, self.fractions, column, period=period) for column in signal.T], axis=-1)

    def at(self, fractions: Floats) -> Floats:
        """Return the values at these fractions of the clip, on Catmull-Rom splines."""
        count = len(self.values)
        rows, parts = np.divmod(fractions * count if self.loop else fractions.clip(0, 1) * (count - 1), 1)
        rows = rows.astype(int)[:, None] + np.arange(-1, 3)
        weights = np.vander(parts, 4) @ np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
        mixes, rows = np.zeros((len(fractions), count)), rows % count if self.loop else rows.clip(0, count - 1)
        np.add.at(mixes, (np.arange(len(fractions))[:, None], rows), weights)
        values = (mixes @ self.values.reshape(count, -1)).reshape(len(fractions), -1, 3)
        return np.asarray(np.minimum(np.maximum(values, self.rig.stops[0]), self.rig.stops[1]))

    def solve(self, between: Floats | None = None) -> WorldPose:
        """Return the pose at each sample, followed by those at the fractions `between`."""
        np.minimum(np.maximum(self.values, self.rig.stops[0], out=self.values), self.rig.stops[1], out=self.values)
        self.metrics.brace(self.values)
        return self.rig.world_pose(self.values if between is None else np.vstack([self.values, self.at(between)]))
