"""Makes the shapes that `train_orientation.py` learns from: our own creatures, posed and distorted like other people's.

    python scripts/orientation_shapes.py shapes.npz

Each is a cloud of points with +Y up and +Z forward. It takes about three minutes.
"""

import sys
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from tqdm import trange

from beastwright.core import archetype_names, generate
from beastwright.core.anatomy.body import ChainType
from beastwright.core.orientation.depth_maps import POINTS
from beastwright.core.skin.mesh import component_labels, neighbour_mean, sample_surface
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats
from beastwright.rig.motion.clip_catalogue import FLY, GLIDE
from beastwright.rig.motion.stock_poses import stock_pose
from beastwright.rig.quaternions import from_rotvec, multiply
from beastwright.rig.rest_pose import rest_rotations
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh

CREATURES, IN_MOTION, VARIANTS, FIRST_SEED = 960, 190, 8, 10_000
HYBRIDS = 0.22
FREQUENCY: dict[str, float] = {
    "bird": 6,
    "fish": 6,
    "shark": 5,
    "humanoid": 4,
    "owl": 3,
    "raptor": 3,
    "cat": 3,
    "rabbit": 3,
}
FREQUENCY |= dict.fromkeys(("spider", "frog", "turtle", "sauropod", "wasp", "elephant", "ogre", "beetle", "crab"), 2)
FREQUENCY |= dict.fromkeys(("starfish", "floater", "tripod"), 0) | dict.fromkeys(("maw", "stiltwalker", "hydra"), 0.3)
MOVERS = ("bird",) * 6 + ("owl", "bat", "wyvern", "dragon", "wasp") + ("fish", "fish", "shark", "shark")
"""A further `IN_MOTION` creatures are of these archetypes. Those with wings are in flight."""
POSES = {"sitting": 0.5, "resting": 0.2, "rearing": 0.15, "stalking": 0.15}
BENDS = {
    ChainType.NECK: (0.45, 0.45, 0.1),
    ChainType.HEAD: (0.25, 0.35, 0.1),
    ChainType.TAIL: (0.8, 0.7, 0.0),
    ChainType.EAR: (0.4, 0.3, 0.4),
    ChainType.LEG: (0.17, 0.08, 0.04),
    ChainType.ARM: (0.6, 0.4, 0.7),
    ChainType.WING: (0.15, 0.3, 0.45),
    ChainType.FIN: (0.2, 0.3, 0.4),
    ChainType.TENTACLE: (0.6, 0.6, 0.6),
    ChainType.APPENDAGE: (0.9, 0.4, 0.0),
    ChainType.TORSO: (0.15, 0.05, 0.0),
}
"""These are standard deviations in radians, about x, y and z."""
CURVING = (ChainType.NECK, ChainType.TAIL, ChainType.TENTACLE, ChainType.APPENDAGE)
SCALES = {
    ChainType.HEAD: (0.0, 0.8, 1.7),
    ChainType.EAR: (0.25, 0.6, 1.6),
    ChainType.TAIL: (0.12, 0.6, 1.4),
    ChainType.WING: (0.12, 0.6, 1.4),
    ChainType.FIN: (0.05, 0.5, 1.5),
    ChainType.ARM: (0.03, 0.7, 1.2),
}
"""These are the chance that a part is left off, and the least and most that it is otherwise scaled by."""
SCALES_IN_MOTION = {ChainType.WING: (0.9, 2.2), ChainType.HEAD: (0.6, 1.1), ChainType.TAIL: (0.6, 1.6)}


def bent(skinned: SkinnedMesh, rotations: Floats, rng: Generator) -> Floats:
    """Return the joints' rotations with every chain bent at random, alike on both sides for half of the shapes."""
    skeleton, swims = skinned.skeleton, not skinned.body.having(ChainType.LEG)
    bends = np.zeros((len(rotations), 3))
    for chain in skinned.body.chains:
        joints = skeleton.chains[chain.name][: -1 if chain.role in CURVING else 1]
        gentle = 0.3 if swims and chain.role in (ChainType.NECK, ChainType.HEAD, ChainType.TAIL) else 1
        bends[joints] = rng.normal(0, BENDS.get(chain.role, 0), 3) * gentle / len(joints)
        if swims and chain.role == ChainType.TAIL and rng.random() < 0.35:
            bends[joints[len(joints) // 2], 2] = np.pi / 2  # This makes a whale's fluke of a fish's tail.
    if rng.random() < 0.5:
        flukes = np.where(np.abs(bends) == np.pi / 2, bends, 0)
        shares = np.where(skeleton.twins == range(len(bends)), 0.5, 0.7)
        bends = (bends + bends[skeleton.twins] * (1, -1, -1)) * shares[:, None] + flukes
    elif not skinned.body.upright:
        spine, curve = skeleton.chains["spine"][:-1], rng.normal(0, 0.35)
        bends[spine, 1] = curve / len(spine)
        bends[spine[0], 1] -= curve / 2
    return multiply(rotations, from_rotvec(np.einsum("ji,jik->jk", bends, skeleton.bind[:, :3, :3])))


def subtree_weights(skinned: SkinnedMesh) -> Floats:
    """Return how much each vertex belongs to each chain or to what the chain carries."""
    skeleton = skinned.skeleton
    within = np.eye(len(skeleton.names))
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        within[joint] += within[parent]
    firsts = [skeleton.chains[chain.name][0] for chain in skinned.body.chains]
    return np.asarray(skinned.weights.table(len(within)) @ within[:, firsts])


def variant(
    skinned: SkinnedMesh, rotations: Floats, weights: Floats, ornaments: NDArray[np.bool_], moving: bool, rng: Generator
) -> Floats:
    """Return the points of one posed and distorted copy."""
    body, skeleton, faces = skinned.body, skinned.skeleton, skinned.mesh.faces
    pose = skeleton.forward_kinematics(bent(skinned, rotations, rng))
    positions = skinned.weights.deform(skinned.mesh.positions, skeleton.skin_matrices(pose))
    scales = {role: 0.05 if rng.random() < off else rng.uniform(low, high) for role, (off, low, high) in SCALES.items()}
    legless_bird = len(body.having(ChainType.LEG)) == 2 and body.having(ChainType.WING) and rng.random() < 0.3
    scales[ChainType.LEG] = rng.uniform(0.05, 0.5) if legless_bird else 1
    if moving:
        scales |= {role: rng.uniform(*span) for role, span in SCALES_IN_MOTION.items()}
    for chain, weight in reversed(list(zip(body.chains, weights.T, strict=True))):
        if (scale := scales.get(chain.role, 1)) != 1:
            positions += (positions - pose.positions[skeleton.chains[chain.name][0]]) * (weight * (scale - 1))[:, None]
    if rng.random() < 0.3:
        faces = faces[~ornaments]
    if rng.random() < 0.6:
        for _ in range(rng.integers(4)):
            positions = (positions + neighbour_mean(positions, faces)) / 2
        positions += (
            vertex_normals(positions, faces)
            * positions[faces[:, 0]].std(axis=0).prod() ** (1 / 3)
            * rng.uniform(0, 0.33) ** 1.3
        )
    on_legs = weights[:, [chain.role == ChainType.LEG for chain in body.chains]].sum(axis=1) > 0.5
    if on_legs.any() and not (legless_bird or moving):
        floor = positions[on_legs, 1].min() + np.ptp(positions[:, 1]) * max(rng.normal(0, 0.02), 0)
        positions[:, 1] = np.maximum(positions[:, 1], floor)
    points = sample_surface(positions, faces, POINTS)
    points -= points.mean(axis=0)
    return np.asarray(points / np.abs(points).max()).T


def flight_poses(rigged: RiggedBody, rng: Generator) -> list[Floats]:
    """Return the joints' rotations at random moments of flight. In half of them it glides."""
    clip, skeleton = rigged.clip_generator.clip(FLY), rigged.skeleton
    pose = rigged.control_rig.world_pose(clip.in_place(rng.uniform(0, clip.seconds, VARIANTS // 2)))
    glide = rigged.control_rig.world_pose(rigged.clip_generator.clip(GLIDE).in_place(np.zeros(1)))
    return [*skeleton.local(pose)[0], *skeleton.local(glide)[0].repeat(VARIANTS // 2, axis=0)]


def level_flight(points: Floats, flat: bool) -> Floats:
    """Pitch a flier's body level, as modellers do. With `flat`, its wings are level too."""
    x, y, z = points
    body = np.abs(x) < np.quantile(np.abs(x), 0.25)
    (yy, yz), (_, zz) = np.cov(y[body], z[body])
    side = (z + 1j * y) * np.exp(-1j * np.clip(np.arctan2(2 * yz, zz - yy) / 2, 0, 1))
    z, y = side.real, side.imag
    if flat:
        outer = np.maximum(np.abs(x) - np.abs(x[body]).max(), 0)
        terms = np.column_stack([outer, outer**2, np.minimum(10 * outer, 1) * (z - z[~body].mean())])
        y = y - 0.9 * terms @ np.linalg.lstsq(terms[~body] - terms[~body].mean(axis=0), y[~body])[0]
    return np.array([x, y, z])


def shapes_of(seed: int, moving: bool = False) -> Iterator[tuple[Floats, bool]]:
    """Yield the points of each variant of one creature, and whether it stands on four feet or more."""
    rng, names = np.random.default_rng(seed), archetype_names()
    odds = np.array([FREQUENCY.get(name, 1) for name in names])
    archetype = None if rng.random() < HYBRIDS else str(rng.choice(names, p=odds / odds.sum()))
    if moving:
        archetype = str(rng.choice(MOVERS))
    creature = next(generate(rng, 1, archetype=archetype, wildness=rng.uniform(0.1, 0.7 if archetype else 0.45)))
    skinned = build_skinned_mesh(creature.genome, draft=True)
    body, skeleton, mesh = skinned.body, skinned.skeleton, skinned.mesh
    shells, legs = component_labels(mesh.faces, len(mesh.positions)), len(body.having(ChainType.LEG))
    ornaments = (shells[mesh.faces[:, 0]] != shells[0]) & (legs > 0) & (not body.having(ChainType.WING))
    starts = [skeleton.rotations, rest_rotations(body, skeleton), rest_rotations(body, skeleton, fold=True)] * 3
    pose = str(rng.choice(list(POSES), p=list(POSES.values()))) if 0 < legs < 5 and not moving else None
    if pose:
        rigged = RiggedBody(body)
        posed = skeleton.local(rigged.control_rig.world_pose(stock_pose(rigged.clip_generator, pose)))[0]
        starts[:0] = [posed] * (3 if legs == 4 else 1)
    if flying := moving and bool(body.having(ChainType.WING)):
        starts = flight_poses(RiggedBody(body), rng)
    weights = subtree_weights(skinned)
    for number, rotations in enumerate(starts[:VARIANTS]):
        rears = pose == "rearing" and rotations is posed
        points = variant(skinned, rotations, weights, ornaments, moving, rng)
        yield level_flight(points, number % 2 == 1) if flying else points, legs >= 4 and not (rears or flying)


def main(path: str) -> None:
    numbers = trange(CREATURES + IN_MOTION, disable=None)
    shapes = [shape for number in numbers for shape in shapes_of(FIRST_SEED + number, moving=number >= CREATURES)]
    points, stands = zip(*shapes, strict=True)
    np.savez(path, points=np.array(points, np.float16), stands=stands)


if __name__ == "__main__":
    main(*sys.argv[1:])
