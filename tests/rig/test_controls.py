"""The control rig, over random bodies. Outcomes are measured on the joints."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from beastwright.core import archetype_names, load_archetype
from beastwright.core.anatomy.body import ChainType
from beastwright.rig import quaternions
from beastwright.rig.animation.poses import from_pose, to_pose
from beastwright.rig.controls import editing
from beastwright.rig.controls.control import ControlType
from tests.support.creatures import rng, stored
from tests.support.rigs import rig_of, spans, valued

norm = np.linalg.norm
BODIES = range(24)


@cache
def random_rig(number):
    """In turn they are tame, wild, and out to the hard limits of every gene."""
    return rig_of(stored("controls")[number])


@cache
def named_rig(name):
    return rig_of(load_archetype(name))


def random_values(rig, seed, share=0.5, count=()):
    return share * rng(seed).uniform(*rig.limits, (*count, *rig.limits.shape[1:]))


def directions(seed, count):
    vectors = rng(seed).normal(size=(count, 3))
    return vectors / norm(vectors, axis=1, keepdims=True)


def some_limbs(rig):
    return list(rig.limbs.items())[:: max(len(rig.limbs) // 6, 1)]


def bends(rig, world_pose, bones):
    steps = np.diff(world_pose.positions[..., bones.start : bones.stop + 1, :], axis=-2)
    steps /= norm(steps, axis=-1, keepdims=True)
    return np.arccos(np.clip((steps[..., 1:, :] * steps[..., :-1, :]).sum(axis=-1), -1, 1))


@pytest.mark.slow
@given(arrays(float, (2, 3), elements=st.floats(-3, 3)))
def test_quaternions_agree_with_scipy(vectors):
    ours, (first, second) = quaternions.from_rotvec(vectors), Rotation.from_rotvec(vectors)
    both = (first * second).as_matrix()
    assert np.allclose(quaternions.matrices(quaternions.multiply(*ours)), both)
    assert np.allclose(quaternions.matrices(quaternions.from_matrices(both)), both)
    assert np.allclose(Rotation.from_rotvec(quaternions.to_rotvec(ours[0])).as_matrix(), first.as_matrix())
    axes, angles = np.eye(3)[[1, 0, 2]], vectors[0] * (1, 0.5, 1)
    turn = quaternions.from_euler(angles, axes)
    assert np.allclose(quaternions.matrices(turn), Rotation.from_euler("YXZ", angles).as_matrix())
    assert np.allclose(quaternions.to_euler(turn, axes), angles)


@pytest.mark.slow
@pytest.mark.parametrize("number", BODIES)
def test_at_rest_the_rig_is_in_its_bind_pose_in_ik_and_in_fk(number):
    rig = random_rig(number)
    in_fk = rig.bind_values()
    in_fk[[limb.blend for limb in rig.limbs.values()], 0] = 1
    world_pose = rig.world_pose(np.array([rig.bind_values(), in_fk]))
    assert len(rig.index) == len(rig.controls)
    assert np.allclose(world_pose.positions, rig.skeleton.positions, atol=1e-9, rtol=0)
    assert np.abs((rig.skeleton.local(world_pose)[0] * rig.skeleton.rotations).sum(axis=-1)).min() > 1 - 1e-10


@pytest.mark.parametrize("number", BODIES)
def test_no_values_change_a_bone_or_part_it_from_its_parent(number):
    rig = random_rig(number)
    values = random_values(rig, number, 1, (6,))
    values[3:, rig.offsets] *= 1000
    rotations, translations = rig.skeleton.local(rig.world_pose(values))
    assert np.allclose(norm(rotations, axis=-1), 1)
    assert np.allclose(translations[:, 2:], rig.skeleton.translations[2:], atol=1e-7, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize("number", BODIES)
def test_goals_in_reach_are_met(number):
    """From 55% of a limb's length to all of it, within 80 degrees of where it points at rest, at any twist."""
    rig, count = random_rig(number), 60
    for name, limb in some_limbs(rig):
        root, end = rig.skeleton.positions[[limb.bones.start, limb.bones.stop]]
        lengths = spans(rig, limb.bones)
        whole, axis = lengths.sum(), (end - root) / norm(end - root)
        nearest = 1 if len(lengths) == 1 else max(0.55, min(2 * lengths.max() / whole - 0.7, 1))
        if rig.members[name].role is ChainType.FINGER or number % 3 == 2:  # joint limits stop these sooner
            nearest = max(nearest, 0.7)
        ways = axis + 0.98 * directions(number, count)
        goals = root + ways / norm(ways, axis=1, keepdims=True) * whole * np.linspace(nearest, 1, count)[:, None]
        values = np.tile(rig.bind_values(), (count, 1, 1))
        values[:, limb.goal] = goals - end
        values[:, limb.goal + 1] = 0.3 * whole * directions(1, count)
        assert rig.controls[limb.goal + 1].kind is ControlType.POLE and rig.controls[limb.goal].joint == limb.bones.stop
        misses = norm(rig.world_pose(values).positions[:, limb.bones.stop] - goals, axis=1)
        assert misses.max() < 1e-3 * whole, name


@pytest.mark.parametrize("name", ["wolf", "horse", "spider", "raptor"])
def test_upper_and_lower_goals_are_each_met(name):
    rig = named_rig(name)
    whole = spans(rig, rig.limbs["leg1_L"].bones).sum()
    for control in ("leg1_upper_L", "leg1_lower_L"):
        joint = rig.controls[rig.index[control]].joint
        for offset in whole * np.array([(-0.03, 0.02, 0), (-0.03, 0.02, 0.03), (-0.04, 0, -0.01)]):
            moved = rig.world_pose(valued(rig, **{control: offset})).positions[joint] - rig.skeleton.positions[joint]
            assert norm(moved - offset) < 1e-3 * whole


def largest_jump(rig, control, path):
    """The largest change of any joint's rotation between steps along a path, after closing in on the worst step."""
    for _ in range(5):
        values = np.tile(rig.bind_values(), (len(path), 1, 1))
        values[:, control] = path
        rotations = rig.world_pose(values).rotations
        assert np.isfinite(rotations).all()
        steps = 2 * np.arccos(np.minimum(np.abs((rotations[1:] * rotations[:-1]).sum(axis=-1)), 1)).max(axis=1)
        path = np.linspace(path[steps.argmax()], path[steps.argmax() + 1], 11)
    return steps.max()


@pytest.mark.slow
@pytest.mark.parametrize("number", BODIES[:8])
def test_a_sweep_of_any_goal_moves_every_joint_continuously(number):
    """Through the root, behind it, through the pole and far out of reach. A pop would not shrink with the step."""
    rig = random_rig(number)
    rest, movable = rig.solve(rig.bind_values()).places, np.flatnonzero(rig.offsets)
    goals = [limb.goal for _, limb in some_limbs(rig)[:3]]
    for control in [*goals, *rng(number).choice(movable, 4)]:
        chain, size = rig.controls[control].chain, rig.limits[1, control].max()
        inward = rig.skeleton.positions[rig.skeleton.chains[chain][0] if chain else 0] - rest[control]
        ways = [3 * inward, 3 * size * directions(number, 1)[0]]
        ways += [3 * (rest[control + 1] - rest[control])] * (control in goals)
        for way in ways:
            assert largest_jump(rig, control, np.linspace(-0.3 * way, way, 80)) < 0.01, rig.controls[control].name


@pytest.mark.parametrize("name", ["wolf", "ape", "frog", "spider"])
def test_limbs_keep_to_their_limits_and_reach_out_for_far_goals(name):
    rig = named_rig(name)
    for limb in rig.limbs.values():
        root, end = rig.skeleton.positions[[limb.bones.start, limb.bones.stop]]
        far = 100 * (end - root + 0.3 * norm(end - root) * np.array([0, 0, 1]))
        values = np.tile(rig.bind_values(), (2, 1, 1))
        values[:, limb.goal] = root - end, far
        world_pose = rig.world_pose(values)
        assert bends(rig, world_pose, limb.bones).max(initial=0) < np.radians(166)
        stretched = world_pose.positions[1, limb.bones.stop] - root
        assert stretched @ far / norm(far) > 0.99 * spans(rig, limb.bones).sum()
    knee = rig.limbs["leg1_L"].fk[1 + (name == "spider")]
    for way in (-9, 9):
        values = editing.changed(rig, valued(rig, leg1_fk_L=1), {knee: np.array([way, 0, 0])})
        bent = Rotation.from_quat(rig.skeleton.local(rig.world_pose(values))[0][rig.controls[knee].joint]).as_rotvec()
        assert 0 < bent[0] < np.radians(166)


@pytest.mark.parametrize("name", [name for name in archetype_names() if load_archetype(name).genome.root.many("leg")])
def test_the_body_moves_over_planted_feet_and_the_root_moves_everything(name):
    rig = named_rig(name)
    rest, toes = rig.skeleton.positions, [j.stop - 1 for n, j in rig.skeleton.chains.items() if n.startswith("leg")]
    drop = 0.15 * rig.limits[1, rig.index["body"], 1]
    lowered = rig.world_pose(valued(rig, body=(0.2 * drop, -drop, 0.2 * drop), body_turn=(0, 0.05, 0))).positions
    assert np.isclose(lowered[1, 1], rest[1, 1] - drop)
    assert norm(lowered[toes] - rest[toes], axis=1).max() < 0.01 * drop
    carried = rig.world_pose(valued(rig, root=(1, 2, 3), root_turn=(0, np.pi / 2, 0))).positions
    assert np.allclose(carried, rest[:, ::-1] * (1, 1, -1) + (1, 2, 3))


@pytest.mark.parametrize("name", ["wolf", "horse", "ape", "raptor", "bear", "beetle"])
def test_a_foot_is_flat_on_the_floor_rolls_over_its_toe_and_curls_in_the_air(name):
    rig = named_rig(name)
    foot, height = rig.limbs["leg1_L"].bones.stop, rig.limits[1, rig.index["leg1_L"], 1]
    toe = rig.legs.soles.toe[0]

    def foot_of(**values):
        world_pose = rig.world_pose(valued(rig, **values))
        turn = Rotation.from_quat(world_pose.rotations[foot])
        return turn.as_rotvec() @ rig.legs.soles.axis[0], world_pose.positions[foot] + turn.apply(toe)

    planted = rig.skeleton.positions[foot] + toe
    assert abs(foot_of(body=(0, -0.2 * height, 0))[0]) < 1e-9
    pitch, place = foot_of(leg1_roll_L=0.3)
    assert np.isclose(pitch, 0.3) and np.allclose(place, planted, atol=1e-5)
    assert foot_of(leg1_L=(0, 0.5 * height, 0))[0] > 0.3 > abs(foot_of(leg1_L=(0, 0.5 * height, 0), leg1_curl_L=-1)[0])
    assert min(foot_of(leg1_L=(0, lift * height, 0))[1][1] for lift in np.linspace(0, 0.6, 25)) >= planted[1] - 1e-9


def test_a_heel_rises_to_keep_the_toe_down():
    rig = named_rig("raptor")
    limb, rest = rig.limbs["leg1_L"], rig.skeleton.positions
    slack = spans(rig, limb.bones).sum() - norm(rest[limb.bones.stop] - rest[limb.bones.start])
    world_pose = rig.world_pose(valued(rig, body=(0, 1.2 * slack, 0)))
    foot, toe = limb.bones.stop, rig.legs.soles.toe[0]
    assert world_pose.positions[foot, 1] > rest[foot, 1] + 0.1 * slack
    assert np.allclose(
        world_pose.positions[foot] + quaternions.rotate(world_pose.rotations[foot], toe), rest[foot] + toe, atol=1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize("number", BODIES)
def test_snapping_either_way_moves_nothing(number):
    rig = random_rig(number)
    values = random_values(rig, number, 0.6)
    values[[shape for limb in rig.limbs.values() for shape in limb.shapes]] = 0
    before = rig.world_pose(values)
    for name, limb in some_limbs(rig)[:4]:
        for fk in (True, False):
            after = from_pose(rig, to_pose(rig, editing.snapped(rig, values, name, fk)))
            world_pose = rig.world_pose(after)
            assert after[limb.blend, 0] == fk
            assert np.abs((world_pose.rotations * before.rotations).sum(axis=1)).min() > np.cos(1e-3), (name, fk)


@pytest.mark.parametrize("name", ["dragon", "ape", "scorpion", "fish", "bird"])
def test_every_control_moves_something_and_mirrors(name):
    rig = named_rig(name)
    base = valued(rig, body_turn=(0.1, 0, 0))
    base[[limb.blend for limb in rig.limbs.values()], 0] = 0.5
    goals = [limb.goal for limb in rig.limbs.values()]
    base[goals, 1] = 0.2 * rig.limits[1, goals, 1]
    values = base + 0.3 * np.eye(len(base))[:, :, None] * (rig.limits[1] * (1, 0.9, 0.8))
    still = (
        np.abs((rig.world_pose(values).rotations * rig.world_pose(base).rotations).sum(axis=-1)).min(axis=1) > 1 - 1e-7
    )
    still &= ~(rig.world_pose(values).morphs.any(axis=1) | rig.world_pose(values).face_turns.any(axis=(1, 2)))
    assert [rig.controls[control].name for control in np.flatnonzero(still)] == ["root", "body"][: 1 if rig.legs else 2]

    pose, names = random_values(rig, 1, 0.4), rig.skeleton.names
    twins = [names.index(n[:-1] + {"L": "R", "R": "L"}[n[-1]] if n[-2:] in ("_L", "_R") else n) for n in names]
    flipped = rig.world_pose(editing.flipped(rig, pose)).positions
    assert np.allclose(flipped[twins] * (-1, 1, 1), rig.world_pose(pose).positions, atol=1e-6)


def test_splines_follow_their_controls_and_the_tail_goes_with_the_hips():
    rig = named_rig("sauropod")
    rest, chains = rig.skeleton.positions, rig.skeleton.chains
    assert sum(control.name.startswith("spine_point") for control in rig.controls) == 7
    for name, control in (
        (c.name, c) for c in rig.controls if c.kind is ControlType.TRANSLATE and c.chain in ("spine", "neck", "tail")
    ):
        offset = np.array([0.05 * spans(rig, chains[control.chain][:-1]).sum(), 0, 0])
        moved = rig.world_pose(valued(rig, **{name: offset})).positions[control.joint] - rest[control.joint]
        assert norm(moved - offset) < 0.25 * norm(offset), name
    hips = rig.world_pose(valued(rig, hips_turn=(0, 0.4, 0)))
    assert np.allclose(hips.rotations[chains["tail"].start : chains["tail"].stop], hips.rotations[1])
    assert abs(hips.positions[chains["tail"][-1], 0]) > 0.1 * norm(rest[chains["tail"][-1]] - rest[1])
    assert norm(hips.positions[chains["spine"][-1]] - rest[chains["spine"][-1]]) < 0.02 * norm(rest[7] - rest[1])
    lifted = rig.world_pose(valued(rig, tail=(0, 3, 1), tail_point3of7=(0, -1, 0))).rotations
    assert np.allclose(lifted[:, 1:3], 0, atol=1e-6)  # in one plane, nothing twists


def test_the_head_looks_at_its_point_and_can_hold_its_gaze():
    rig = named_rig("deer")
    head, look = rig.skeleton.chains["head"][0], rig.index["look"]
    start = rig.solve(rig.bind_values()).places[look]
    for values in (valued(rig, look=(0.5, 0.2, -0.1)), valued(rig, look_hold=1, body_turn=(0.1, 0.3, 0))):
        world_pose, places, _ = rig.solve(values)
        gaze, sight = (
            quaternions.rotate(world_pose.rotations[head], start - rig.skeleton.positions[head]),
            places[look] - world_pose.positions[head],
        )
        assert gaze @ sight / norm(gaze) / norm(sight) > 0.9999
        assert np.allclose(places[look], start + values[look])


def test_a_hand_curls_and_spreads_and_a_wing_folds():
    ape, dragon = named_rig("ape"), named_rig("dragon")
    tips = [joints[-1] for name, joints in ape.skeleton.chains.items() if "finger" in name and name.endswith("_L")]
    wrist = ape.limbs["arm1_L"].bones.stop
    hands = [
        ape.world_pose(valued(ape, **{f"arm1_{how}_L": amount})).positions
        for how in ("curl", "spread")
        for amount in (-1, 1)
    ]
    opened, fist = (norm(hand[tips] - hand[wrist], axis=1).mean() for hand in hands[:2])
    closed, spread = (norm(hand[tips[0]] - hand[tips[-1]]) for hand in hands[2:])
    assert fist < 0.6 * opened and closed < 0.6 * spread
    folded = dragon.world_pose(valued(dragon, wing1_fold_L=1)).positions
    wing = [j for j, name in enumerate(dragon.skeleton.names) if name.startswith("wing1") and name.endswith("_L")]
    assert folded[wing, 0].max() < 0.5 * dragon.skeleton.positions[wing, 0].max()


def test_a_pose_fits_a_relative_of_another_size_and_other_counts():
    rig = named_rig("dragon")
    other = named_rig("panther")
    height, own_height = (each.limits[1, each.index["leg2_L"], 1] for each in (rig, other))
    pose = to_pose(rig, valued(rig, leg2_L=(0, 0.4 * height, 0), wing1_fold_L=1, jaw=0.3))
    values = from_pose(other, {**pose, "tail_turn12of12": (0.5, 0, 0)})
    foot = other.limbs["leg2_L"].bones.stop
    assert np.isclose(
        other.world_pose(values).positions[foot, 1] - other.skeleton.positions[foot, 1], 0.4 * own_height, 1e-3
    )
    assert to_pose(other, values).keys() == {"leg2_L", "jaw", "tail_turn7of7"}
