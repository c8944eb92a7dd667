"""Gives a candidate the mesh's carriage of the tail, neck and head, so that binding changes the mesh less."""

from dataclasses import replace

import numpy as np

from beastwright.core.genetics.schema import gene_of
from beastwright.core.vectors import Floats, fractions_along, smoothstep
from beastwright.rig.fitting.candidate import BuiltCandidate, FitCandidate
from beastwright.rig.fitting.pose_values import values_of
from beastwright.rig.quaternions import from_matrices, inverse, multiply, rotate
from beastwright.rig.skeleton import WorldPose

_PITCHED = 0.35  # radians
_SETTING_OUT, _CURL_POWER = (-0.1, 0.3), 1.8  # A tail takes its pitch and its curl along these curves.


def with_carriage(candidate: FitCandidate) -> FitCandidate:
    """Move the pitch of these parts from the pose into the genes. Only a level trunk shows the carriage."""
    if candidate.stance not in ("standing", "folded") or not candidate.genes["leg.count"]:
        return candidate
    before = BuiltCandidate(candidate)
    pose = before.kinematics.world_pose(before.state(np.zeros(0)).angles, np.zeros(3))
    changes, chains = dict[str, float](), before.proxy.skeleton.chains
    if np.abs(_pitches(before, pose, "spine")).max() > _PITCHED:
        return replace(candidate, pitched=True)
    if "tail" in chains and "tail.pitch" in candidate.genes:
        along = fractions_along(before.proxy.skeleton.positions[chains["tail"]])
        middles = (along[1:] + along[:-1]) / 2
        curves = np.column_stack([smoothstep(*_SETTING_OUT, middles), middles**_CURL_POWER])
        changes["tail.pitch"], changes["tail.curl"] = np.linalg.lstsq(curves, _pitches(before, pose, "tail"))[0]
    if "head" in chains:
        changes["neck.pitch"] = -float(_pitches(before, pose, "neck").mean())
        changes["head.pitch"] = -float(_pitches(before, pose, "head")[0])
    genes = {
        key: round(float(np.clip(float(candidate.genes[key]) + change, *gene_of(key).limits)), 4)
        for key, change in changes.items()
    }
    after = BuiltCandidate(replace(candidate, genes=candidate.genes | genes, initial=candidate.initial | genes))
    old, new = (built.proxy.skeleton.bind[:, :3, :3] for built in (before, after))
    same = pose._replace(rotations=multiply(pose.rotations, from_matrices(old @ new.swapaxes(1, 2))))
    return replace(
        after.candidate, angles=after.kinematics.named(after.kinematics.angles_of(values_of(after.rig, same)))
    )


def _pitches(built: BuiltCandidate, pose: WorldPose, chain: str) -> Floats:
    """Return how far each bone has turned about the creature's x, against the torso, or a spine's against the floor."""
    skeleton = built.proxy.skeleton
    bones = np.array(skeleton.chains[chain][:-1])
    carrier = skeleton.parents[skeleton.chains[chain.replace("head", "neck")][0]]
    steps = skeleton.offsets[bones + 1]
    turned = rotate(multiply(inverse(pose.rotations[carrier]), pose.rotations[bones]), steps)
    pitches: Floats = np.unwrap(np.angle((turned[:, 1] + 1j * turned[:, 2]) * (steps[:, 1] - 1j * steps[:, 2])))
    return pitches
