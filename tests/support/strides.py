"""Measures a clip of an exported GLB on its skin, with no code of the exporter's."""

import numpy as np
from scipy.sparse import csr_array

from tests.support.readers import Glb

TOUCHING = 0.002
"""Skin that is this near the floor, against the diagonal of the creature's box, is on it."""
LIMITS = {"slide": 0.05, "floor speed": 0.05, "sink": 0.005, "stretched": 0.01, "loop gap": 0.001}
LARGEST_WALKING_STEP = 45


def skinned_frames(glb, clip, every=1):
    """Key times, and the vertices at each."""
    times, worlds = (each[::every] for each in glb.animated(clip))
    moves = worlds @ glb.accessor(glb.skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    points = np.column_stack([glb.attribute("POSITION"), np.ones(len(glb.attribute("POSITION")))])
    joints, weights = glb.attribute("JOINTS_0"), glb.attribute("WEIGHTS_0")
    # A row for each vertex holds its weighted coordinates in the four columns of each of its joints.
    values, columns = weights[..., None] * points[:, None], 4 * joints[..., None].astype(int) + np.arange(4)
    rows = np.arange(0, values.size + 1, values[0].size)
    skin = csr_array((values.ravel(), columns.ravel(), rows), shape=(len(points), 4 * moves.shape[1]))
    return times, np.array([skin @ move[:, :3].swapaxes(1, 2).reshape(-1, 3) for move in moves])


def measure(path, clip):
    """For a clip with root motion. `scuff` is how far skin on the floor moves in the whole clip, against its size.

    `slide` is how much the skin on the floor strays from its own mean movement, and `floor speed` is that mean, both
    against the speed of travel. `sink` is the deepest that skin goes, `stretched` the share of edges that double in
    the worst frame, `step` the most degrees that a joint turns in a frame, and `aloft` the share of frames in the air.
    """
    glb = Glb(path)
    rest, frames = glb.attribute("POSITION").astype(float), skinned_frames(glb, clip)[1]
    nearest = min(np.abs((keys[1:] * keys[:-1]).sum(axis=1)).min() for keys in glb.rotation_keys(clip))
    return measure_frames(rest, glb.faces, frames) | {"step": np.degrees(2 * np.arccos(min(nearest, 1)))}


def measure_frames(rest, faces, frames):
    """The speed of travel is the mean of the vertices' own, so a turn on the spot has one too."""
    size, moves = np.linalg.norm(np.ptp(rest, axis=0)), frames[-1] - frames[0]
    down, travel, distance = frames[..., 1] < TOUCHING * size, moves.mean(axis=0), np.linalg.norm(moves, axis=1).mean()
    steps = np.diff(frames[..., ::2], axis=0)[down[1:] & down[:-1]]
    slips, corners = steps * (len(frames) - 1) / (distance + 1e-12), faces[:, :2]
    lengths = np.linalg.norm(rest[corners[:, 0]] - rest[corners[:, 1]], axis=1)
    corners, lengths = corners[lengths > 1e-3 * size], lengths[lengths > 1e-3 * size]
    paths = np.ascontiguousarray(frames.transpose(1, 2, 0))
    spans = paths[corners[:, 0]] - paths[corners[:, 1]]
    return {
        "slide": np.linalg.norm(slips - slips.mean(axis=0), axis=1).mean() if len(slips) else np.inf,
        "floor speed": np.linalg.norm(slips.mean(axis=0)) if len(slips) else np.inf,
        "sink": max(-frames[..., 1].min() / size, 0),
        "stretched": (np.einsum("eif,eif->fe", spans, spans) > (2 * lengths) ** 2).mean(axis=1).max(),
        "loop gap": np.abs(frames[-1] - frames[0] - travel).max() / size,
        "scuff": np.linalg.norm(steps, axis=1).mean() * (len(frames) - 1) / size if len(steps) else 0,
        "aloft": (~down.any(axis=1))[1:].mean(),
    }


def faults(walk, run):
    """The measures that are over their limits."""
    found = {
        f"{clip} {name}": each[name]
        for clip, each in (("walk", walk), ("run", run))
        for name in LIMITS
        if each[name] > LIMITS[name]
    }
    return found | ({"walk step": walk["step"]} if walk["step"] > LARGEST_WALKING_STEP else {})
