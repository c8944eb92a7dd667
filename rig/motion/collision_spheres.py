"""Spheres on each bone that approximate the skin, to find what a pose brings near the floor."""

from collections.abc import Iterable

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, dot, length, unit
from beastwright.rig.quaternions import matrices
from beastwright.rig.skeleton import Skeleton, WorldPose

_WAYS = unit(
    np.array([(0, -1, 0), (0, 1, 0), (1, -1, 0), (-1, -1, 0), (0, -1, 2), (0, -1, -2), (0, 1, 1), (0, 1, -1.0)])
)


class CollisionSpheres:
    def __init__(self, body: Body, skeleton: Skeleton) -> None:
        found = [_outermost(chain) for chain in body.chains]
        balls = np.concatenate([rows for rows, _ in found])
        self.points, self.radii = balls[:, :3], balls[:, 3]
        starts = (skeleton.chains[chain.name].start for chain in body.chains)
        self.joints = np.concatenate([start + bones for start, (_, bones) in zip(starts, found, strict=True)])
        self._offsets = self.points - skeleton.positions[self.joints]
        self._chains = skeleton.chains

    def of(self, chains: Iterable[str], without_last: bool = False) -> Ints:
        """`without_last` leaves out each chain's last bone, such as a foot."""
        joints = [joint for name in chains for joint in self._chains[name][: -1 - without_last]]
        return np.flatnonzero(np.isin(self.joints, joints))

    def lowest(self, chains: Iterable[str]) -> float:
        """The height is measured in the bind pose."""
        return float((self.points[:, 1] - self.radii)[self.of(chains)].min())

    def posed(self, world_pose: WorldPose) -> Floats:
        """Return the spheres' centres (..., spheres, 3)."""
        turns = matrices(world_pose.rotations)[..., self.joints, :, :]
        centres: Floats = world_pose.positions[..., self.joints, :] + np.vecdot(turns, self._offsets[:, None])
        return centres


def _outermost(chain: Chain) -> tuple[Floats, Ints]:
    """Return spheres (n, 4), and the segment that each follows."""
    balls, count = chain.balls.copy(), len(chain.profile.points)
    if not chain.side:  # it is the depth of a belly or a tail that meets the floor, and not its width
        balls[:count, 3] = chain.profile.radii[:, 1]
    masses = [(*mass.centre, mass.radii[1:].min()) for mass in chain.masses if mass.blend > 0]
    balls = np.vstack([balls[: count if chain.role is ChainType.WING and chain.membranes else None], *masses])
    offsets, steps = balls[:, None, :3] - chain.joints[:-1], np.diff(chain.joints, axis=0)
    along = np.clip(dot(offsets, steps) / dot(steps, steps), 0, 1)
    bones = length(offsets - along[..., None] * steps).argmin(axis=1)
    reaches = balls[:, :3] @ _WAYS.T + balls[:, 3:]
    kept = np.unique(np.where(bones[:, None] == np.unique(bones)[:, None, None], reaches, -np.inf).argmax(axis=1))
    return balls[kept], bones[kept]
