"""Trains the network in `core/orientation/network.py`, and writes `assets/orientation.npz`.

    python scripts/orientation_shapes.py shapes.npz
    python scripts/train_orientation.py shapes.npz

It needs PyTorch, which the app does not, and takes about eight minutes on one core.
"""

import sys
from collections.abc import Iterator

import numpy as np
import torch
from numpy.random import Generator
from scipy.spatial.transform import Rotation
from torch import nn
from torch.nn import functional

from beastwright.core.mesh_asset.import_options import SQUARE_ROTATIONS
from beastwright.core.orientation.depth_maps import VIEWS, depth_maps
from beastwright.core.orientation.network import LAYERS, WEIGHTS
from beastwright.core.vectors import Floats

STEPS, SHAPES_A_STEP, LEARNING_RATE = 4900, 16, 4e-3
WIDTHS = (24, 48, 48, 40), (16, 32, 32, 24), (12, 24, 24, 16)
HIDDEN = 80
RIGHT_WITHIN, CORRECTED_WITHIN = np.radians(14), np.radians(42)
KNOTS = np.linspace(0, 1, 5)


def distorted(points: Floats, rng: Generator) -> Floats:
    """Stretch, bend and mirror points (3, n). Some get a base, or lose their underside as a scan does."""
    points = points.astype(np.float32)
    low, sides = points.min(axis=1), np.ptp(points, axis=1)
    _, up, ahead = (points - low[:, None]) / sides[:, None]
    for axis, along in ((1, up), (2, ahead)):
        points[axis] = sides[axis] * np.interp(along, KNOTS, np.cumsum(rng.lognormal(0, 0.25, len(KNOTS))) / 4)
    points[0] *= np.interp(ahead, KNOTS, rng.lognormal(0, 0.17, len(KNOTS))) * rng.choice((-1, 1))
    if rng.random() < 0.35:  # The front or the rear is lowered, as in grazing, stretching or crouching.
        points[1] = (points[1] - points[1].min()) * np.exp(rng.normal(-0.2, 0.8) * (ahead - 0.5))
    points[2] += rng.normal(0, 0.08) * points[1]
    points *= rng.lognormal(0, (0.22, 0.17, 0.1))[:, None]
    chance, low, sides = rng.random(), points.min(axis=1), np.ptp(points, axis=1)
    if chance < 0.07:
        base = rng.normal(size=(3, 1300))
        base /= np.linalg.norm(base, ord=rng.choice((2, 4, np.inf)), axis=0)
        feet = points[:, up < 0.2]
        half = np.ptp(feet, axis=1) * rng.uniform(0.5, 0.8) + 0.05 * sides
        half[1] = sides[1] * rng.uniform(0.02, 0.15)
        middle = (feet.min(axis=1) + feet.max(axis=1)) / 2
        middle[1] = low[1] - 0.8 * half[1]
        points = np.hstack([points, base * half[:, None] + middle[:, None]]).astype(np.float32)
    elif chance < 0.14:
        points = points[:, up > rng.uniform(0, 0.12)]
    return np.ascontiguousarray(points)


def rotations(count: int, rng: Generator) -> Floats:
    """Return rotations (count, 6, 3, 3): one right, one nearly right, and four that are likely mistakes."""

    def about(axis: int, angles: Floats) -> Floats:
        return Rotation.from_rotvec(np.outer(angles, np.eye(3)[axis])).as_matrix()

    def jitter(*degrees: float) -> Floats:
        return Rotation.from_rotvec(rng.normal(0, degrees, (count, 3)), degrees=True).as_matrix()

    def anywhere() -> Floats:
        return rng.uniform(0, 2 * np.pi, count)

    backward, either_way = about(1, np.full(count, np.pi)), about(1, np.pi * rng.integers(2, size=count))
    sideways = np.where(
        rng.random((count, 1, 1)) < 0.4, about(1, anywhere()), SQUARE_ROTATIONS[rng.integers(24, size=count)]
    )
    mistakes = [
        jitter(22, 12, 8),
        jitter(18, 0, 0) @ backward,
        about(0, anywhere()) @ either_way,
        about(0, np.pi / 2 * rng.integers(1, 4, count)) @ about(1, np.pi * rng.integers(2, size=count)),
        np.where(rng.random((count, 1, 1)) < 0.3, about(0, anywhere()) @ sideways, sideways),
    ]
    return np.stack([jitter(5, 4, 3), *(jitter(5, 4, 3) @ each for each in mistakes)], axis=1)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.towers = nn.ModuleList()
        for view, widths in zip(VIEWS, WIDTHS, strict=True):
            tower = nn.Sequential()
            for before, after, (side, stride) in zip((view.stop - view.start, *widths), widths, LAYERS, strict=False):
                tower.extend([nn.Conv2d(before, after, side, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()])
            self.towers.append(tower)
        self.hidden = nn.Linear(16 * sum(widths[-1] for widths in WIDTHS), HIDDEN)
        self.output = nn.Linear(HIDDEN, 5)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        views = [maps[..., view].contiguous().permute(0, 3, 1, 2) for view in VIEWS]
        features = [tower(view).permute(0, 2, 3, 1).flatten(1) for tower, view in zip(self.towers, views, strict=True)]
        return self.output(self.hidden(functional.dropout(torch.cat(features, 1), 0.1, self.training)).relu())

    def arrays(self) -> Iterator[tuple[str, torch.Tensor]]:
        """Yield each layer as a matrix whose last row is its bias, with batch normalisation folded in."""
        for view, tower in enumerate(self.towers):
            for layer, (convolution, norm) in enumerate(zip(tower[::3], tower[1::3], strict=True)):
                gain = norm.weight / (norm.running_var + norm.eps).sqrt()
                matrix = convolution.weight.permute(2, 3, 1, 0).flatten(0, 2) * gain
                yield f"view{view}_{layer}", torch.vstack([matrix, norm.bias - gain * norm.running_mean])
        for name, linear in (("hidden", self.hidden), ("output", self.output)):
            yield name, torch.vstack([linear.weight.T, linear.bias])


def losses(network: Network, shapes: Floats, stands: Floats, rng: Generator) -> tuple[torch.Tensor, ...]:
    """Return the losses of choosing the right rotation, of correcting a near one, and of telling what stands."""
    turns = rotations(len(shapes), rng)
    clouds = [distorted(cloud, rng) for cloud in shapes]
    maps = np.array([depth_maps(cloud, turn) for cloud, group in zip(clouds, turns, strict=True) for turn in group])
    outputs = network(torch.from_numpy(maps)).unflatten(0, turns.shape[:2])
    errors = torch.from_numpy(Rotation.from_matrix(turns.reshape(-1, 3, 3)).as_rotvec()).float().view(-1, 6, 3)
    angles = errors.norm(dim=-1)
    near, wanted = angles < CORRECTED_WITHIN, (-0.5 * (angles / RIGHT_WITHIN) ** 2).softmax(1)
    return (
        functional.cross_entropy(outputs[..., 0], wanted, label_smoothing=0.01),
        4 * functional.smooth_l1_loss(outputs[..., 1:4][near], -errors[near], beta=0.05),
        0.2 * functional.binary_cross_entropy_with_logits(outputs[:, 0, 4], torch.from_numpy(stands).float()),
    )


def main(path: str, steps: int | str = STEPS) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with np.load(path) as shapes:
        points, stands = shapes["points"], shapes["stands"]
    rng, network, recent = np.random.default_rng(0), Network().to(memory_format=torch.channels_last), []
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, int(steps), pct_start=0.1)
    for step in range(1, int(steps) + 1):
        chosen = rng.integers(len(points), size=SHAPES_A_STEP)
        parts = losses(network, points[chosen], stands[chosen], rng)
        optimiser.zero_grad()
        torch.stack(parts).sum().backward()
        optimiser.step()
        schedule.step()
        recent.append([part.item() for part in parts])
        if step % 200 == 0:
            print(step, np.mean(recent[-200:], axis=0).round(3), flush=True)
    np.savez_compressed(WEIGHTS, **{name: array.detach().half().numpy() for name, array in network.arrays()})


if __name__ == "__main__":
    main(*sys.argv[1:])
