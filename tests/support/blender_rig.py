"""Runs inside Blender: imports GLB files with the add-on, uses their controls, and writes what it measures as JSON.

The arguments are the JSON file, how many of the creatures to try keyed snaps and applied transforms on, and the GLB
files. Each error is the largest over all vertices of the skinned mesh, or over all joints,
as a fraction of the creature's size, or of the limb's length for a foot or a hand.
If a file has a clip named `pose`, that has to be the rest stance with every wing folded.
"""

import json
import random
import sys
import time
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

sys.path.insert(0, str(Path(__file__).parents[2] / "app"))
import blender_addon
from blender_addon.actions import assign, curves_of
from blender_addon.control_rig.builder import without_meshes
from blender_addon.control_rig.description import description_of
from blender_addon.control_rig.posing import controls_of
from blender_addon.creature_data import clips_of
from blender_addon.import_creature import import_creature

DRAGS = [(0, 0, 0.3), (0, -0.35, 0.1), (0, 0.35, 0.1), (0.25, 0, 0.15), (-0.15, -0.2, 0.45), (0, -0.3, 0), (0, 0, -0.2)]
"""These are fractions of the limb's length. A goal beyond `REACH` of that length is brought back to it."""
REACH = 0.99


class Subject:
    """The creature in the open file."""

    def __init__(self):
        self.rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
        self.skin = max((each for each in self.rig.children if each.visible_get()), key=lambda m: len(m.data.polygons))
        self.bones = self.rig.pose.bones
        for modifier in (each for mesh in self.rig.children for each in mesh.modifiers):
            modifier.show_viewport = modifier.type == "ARMATURE"
        self.rest = coordinates(self.skin.data)
        self.size = float(np.ptp(self.rest, axis=0).max())

    def points(self):
        self.rig.update_tag()
        return coordinates(self.skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)

    def error(self, expected, points=None):
        return float(
            np.linalg.norm((self.points() if points is None else points) - expected, axis=-1).max() / self.size
        )

    def film(self):
        """Return the vertices in each frame of the armature's action."""
        frames = []
        for frame in range(round(self.rig.animation_data.action.frame_range[1]) + 1):
            bpy.context.scene.frame_set(frame)
            frames.append(self.points())
        return np.array(frames)

    def head(self, bone):
        return self.rig.data.bones[bone].head_local

    def shift(self, control, offset):
        self.bones[control].location = self.bones[control].bone.matrix_local.to_3x3().inverted() @ Vector(offset)

    def clear(self):
        for bone in self.bones:
            bone.matrix_basis = Matrix()

    def carried_by(self, joints):
        """Return the vertices that only these joints move."""
        groups = {self.skin.vertex_groups[joint].index for joint in joints if joint in self.skin.vertex_groups}
        vertices, of_groups, weights = self._weights
        totals = np.bincount(vertices.astype(int), weights * np.isin(of_groups, list(groups)))
        return np.flatnonzero(totals > 0.999)

    @cached_property
    def _weights(self):
        return np.array([(v.index, each.group, each.weight) for v in self.skin.data.vertices for each in v.groups]).T


def coordinates(mesh):
    points = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


def length_of(points):
    return sum((end - start).length for start, end in pairwise(points))


def imported(path, controls):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.collections, *bpy.data.actions])
    bpy.context.view_layer.update()
    import_creature(bpy.context, path, controls)
    return Subject()


def films_without_controls(path):
    subject, films = imported(path, controls=False), {}
    for name, action in clips_of(subject.rig).items():
        assign(subject.rig, action)
        films[name] = subject.film()
    return films


def clip_errors(subject, films):
    played, moved, seconds, sizes, loops = [], [], [], [], [0.0]
    for name, expected in films.items():
        bpy.ops.beastwright.play_clip(clip=name)
        played.append(subject.error(expected, subject.film()))
        loops.append(loop_error(subject) if name.endswith("_loop") else 0)
        start = time.process_time()
        bpy.ops.beastwright.clip_to_controls()
        seconds.append(time.process_time() - start)
        curves = curves_of(subject.rig.animation_data.action)
        keyed = {curve.group.name for curve in curves} - {"Face"}
        assert not any(subject.bones[name].bone.use_deform for name in keyed)
        assert not keyed & {"CTRL-head", "CTRL-chest", "CTRL-tail", "CTRL-tail_bend"}
        sizes.append((sum(len(curve.keyframe_points) for curve in curves), len(curves)))
        moved.append(subject.error(expected, subject.film()))
        loops.append(loop_error(subject) if name.endswith("_loop") else 0)
    subject.shift("CTRL-chest", (0, 0, 0.05 * subject.size))  # It is not keyed.
    bpy.context.scene.frame_set(middle := len(expected) // 2)
    edited, source, baked = subject.points(), list(clips_of(subject.rig))[-1], []
    assert subject.error(expected[middle], edited) > 0.01
    bpy.ops.beastwright.bake_to_skeleton()
    assert subject.rig.animation_data.action.name.endswith("_baked")
    for _ in ("baked", "source"):
        loops.append(loop_error(subject) if name.endswith("_loop") else 0)
        bpy.context.scene.frame_set(middle)
        baked.append(subject.error(edited))
        bpy.ops.beastwright.play_clip(clip=source)
    bpy.ops.beastwright.reset_controls()
    errors = {"clip played": played, "clip on controls": moved, "clip baked": baked, "loop": loops}
    return {key: max(each) for key, each in (errors | {"move, s": seconds, "keys and curves": sizes}).items()}


def joints_at(subject, frames):
    """Return where the joints are in these frames."""
    joints, places = [bone for bone in subject.bones if bone.bone.use_deform], []
    with without_meshes(subject.rig):
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            places.append([joint.head[:] for joint in joints])
    return np.array(places)


def loop_error(subject):
    """The second cycle has to be the first, moved by as far as that travels."""
    length = round(subject.rig.animation_data.action.frame_range[1])
    start, early, end, again = joints_at(subject, (0, length // 3, length, length + length // 3))
    return subject.error(early + end - start, again)


def keyed_snap_error(subject, leg):
    """Keyed snaps, made out of order in the middle of an artist's curves, may change no frame."""
    scene, foot, frames, errors = bpy.context.scene, subject.bones[leg.control()], range(14), []
    roll, reach = subject.bones[leg.control("roll")], length_of(map(subject.head, leg.joints))
    for frame, lift in ((1, 0), (6, 0.3), (12, 0.1)):
        foot.location, roll.rotation_euler.x = (0, -lift * reach, lift * reach), 2 * lift
        foot.keyframe_insert("location", frame=frame)
        roll.keyframe_insert("rotation_euler", frame=frame)
    before, scene.tool_settings.use_keyframe_insert_auto = joints_at(subject, frames), True
    for frame, side in ((5, "FK"), (10, "IK"), (3, "FK")):
        scene.frame_set(frame)
        bpy.ops.beastwright.snap(to=side, limb=leg.name)
        errors.append(subject.error(before, joints_at(subject, frames)))
    [switch] = (curve for curve in curves_of(subject.rig.animation_data.action) if curve.data_path.endswith('["fk"]'))
    assert [switch.evaluate(frame) for frame in (0, 2.5, 3, 4, 9.5, 10, 20)] == [0, 0, 1, 1, 1, 0, 0]
    scene.tool_settings.use_keyframe_insert_auto = False
    bpy.ops.beastwright.reset_controls()
    return max(errors)


def applied_transform_error(subject, clip):
    """Apply All Transforms may change neither a pose nor a clip, whether on the skeleton or moved to the controls."""
    placed = Matrix.LocRotScale((1, 2, 0), Euler((0, 0, 1)), (2, 2, 2))
    bpy.ops.beastwright.play_clip(clip=clip)
    before = [joints_at(subject, (2, 5))]
    bpy.ops.beastwright.reset_controls()
    shake(subject, random.Random(2))
    before += [joints_at(subject, (2,)), before[0]]
    twin, shared = subject.rig.copy(), clips_of(subject.rig)[clip]  # A duplicate shares the clips.
    twin.data, ends = twin.data.copy(), [curve.evaluate(2) for curve in curves_of(shared)]
    subject.rig.matrix_world, width = placed, subject.bones["CTRL-body"].custom_shape_scale_xyz.x
    subject.rig.select_set(True)
    bpy.ops.object.transform_apply()
    assert abs(subject.bones["CTRL-body"].custom_shape_scale_xyz.x / width - 2) < 1e-3
    assert [curve.evaluate(2) for curve in curves_of(clips_of(twin)[clip])] == ends
    posed = joints_at(subject, (2,))
    bpy.ops.beastwright.play_clip(clip=clip)
    played = joints_at(subject, (2, 5))
    bpy.ops.beastwright.clip_to_controls()
    after, matrix = (played, posed, joints_at(subject, (2, 5))), np.array(placed)
    moved = [each @ matrix[:3, :3].T + matrix[:3, 3] for each in before]
    return max(subject.error(*pair) for pair in zip(moved, after, strict=True)) / 2


def stance_error(subject, description, expected):
    """Rest Stance has to be Beastwright's own, and a jaw may shut no further."""
    bpy.ops.beastwright.rest_stance()
    for jaw in (chain for chain in description.chains.values() if chain.type == "jaw"):
        subject.bones[f"FK-{jaw.bones[0]}"].rotation_euler.x -= 0.5
    for wing in (chain for chain in description.chains.values() if chain.type == "wing"):
        assert subject.bones[f"FK-{wing.bones[0]}"]["fold"] == wing.rests_folded
        subject.bones[f"FK-{wing.bones[0]}"]["fold"] = 1.0
    assert subject.error(subject.rest) > 0.01
    error = subject.error(expected)
    bpy.ops.beastwright.reset_controls()
    return error


def pole_line_error(subject, description):
    shake(subject, random.Random(3))
    subject.points()
    misses = [0.0]
    for limb in description.limbs:
        line = subject.bones[f"VIS-{limb.name}"]
        misses.append(
            (
                line.matrix @ Vector((0, line.custom_shape_scale_xyz.y, 0)) - subject.bones[limb.control("pole")].head
            ).length
        )
    subject.clear()
    return max(misses) / subject.size


def shake(subject, dice):
    """Move and turn every control a little."""
    for bone in controls_of(subject.rig):
        offset = [0 if locked else dice.uniform(-0.03, 0.03) * subject.size for locked in bone.lock_location]
        angles = [0 if locked else dice.uniform(-0.35, 0.35) for locked in bone.lock_rotation]
        bone.matrix_basis = Matrix.LocRotScale(offset, Euler(angles), None)


def snap_error(subject, description):
    dice, errors = random.Random(0), [0.0]
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    for side in ("FK", "IK", "FK", "IK") if description.limbs else ():
        shake(subject, dice)
        before = subject.points()
        assert subject.error(subject.rest, before) > 0.02
        bpy.ops.beastwright.snap(to=side)
        assert {subject.bones[limb.control("settings")]["fk"] for limb in description.limbs} == {side == "FK"}
        errors.append(subject.error(before))
    bpy.ops.beastwright.reset_controls()
    bpy.ops.object.mode_set(mode="OBJECT")
    return max(errors)


def drag_error(subject, description, kind):
    """Every foot or hand is dragged at once. Its joint, and the skin that it alone moves, have to follow."""
    limbs, errors = [limb for limb in description.limbs if limb.type == kind], [0.0]
    ends = [[limb.bones[-1], *(toes.bones[0] for toes in description.on(limb, "toes"))] for limb in limbs]
    skins = [subject.carried_by(end if limb.has_end else []) for limb, end in zip(limbs, ends, strict=True)]
    for drag in DRAGS if limbs else ():
        wanted = []
        for limb in limbs:
            joints = [subject.head(joint) for joint in limb.joints[: limb.ik_bones + 1]]
            length = length_of(joints)
            line = joints[-1] + length * Vector(drag) - joints[0]
            goal = joints[0] + line * min(REACH * length / line.length, 1)
            subject.shift(limb.control(), goal - joints[-1])
            wanted.append((goal, goal - joints[-1], length))
        moves = subject.points() - subject.rest
        for limb, skin, (goal, offset, length) in zip(limbs, skins, wanted, strict=True):
            errors.append((subject.bones[limb.joints[limb.ik_bones]].head - goal).length / length)
            errors.append(float(np.linalg.norm(moves[skin] - offset, axis=1).max(initial=0)) / length)
    subject.clear()
    return max(errors)


def look_error(subject, description):
    """Return the radians by which a head misses its target."""
    heads, errors = [chain for chain in description.chains.values() if chain.look], [0.0]
    for head in heads:
        subject.shift(head.control("look"), Vector((0.6, 0, 0.3)) * (head.look - subject.head(head.bones[0])).length)
    subject.points()
    for head in heads:
        joint = subject.bones[head.bones[0]]
        seen = joint.matrix @ joint.bone.matrix_local.inverted() @ head.look
        errors.append((seen - joint.head).angle(subject.bones[head.control("look")].head - joint.head))
    subject.clear()
    return max(errors)


def head_errors(subject, description):
    """Return how far a head is from its dragged control, and how much its neck grows once it may not stretch."""
    heads, misses, growths = [chain for chain in description.chains.values() if chain.look], [0.0], [0.0]
    for head in heads:
        subject.shift(head.control(), Vector((0.05, -0.1, 0.1)) * subject.size)
    subject.points()
    for head in heads:
        misses.append((subject.bones[head.bones[0]].head - subject.bones[head.control()].head).length)
        subject.bones[head.control()]["stretch"] = 0.0
    subject.points()
    for head in heads:
        joints = [*description.carrier(head).bones, head.bones[0]]
        posed, rest = (length_of(map(at, joints)) for at in (lambda joint: subject.bones[joint].head, subject.head))
        growths.append(abs(posed - rest))
    subject.clear()
    return {"head": max(misses) / subject.size, "kept length": max(growths) / subject.size}


def roll_error(subject, description):
    """Return how far the toe slides as the heel rises, or the heel as the toe rises."""
    legs, errors = [limb for limb in description.limbs if limb.type == "leg" and limb.has_end], [0.0]
    for angle in (1.0, -0.5):
        for leg in legs:
            subject.bones[leg.control("roll")].rotation_euler.x = angle
        subject.shift("CTRL-body", (0, 0, -0.1 * description.pivot.z))  # The legs then reach.
        subject.points()
        for leg in legs:
            ends = [leg.bones[-1], *(toes.bones[0] for toes in description.on(leg, "toes"))]
            end, pivot = subject.bones[ends[-1]], leg.toe if angle > 0 else leg.heel
            foot = subject.bones[leg.bones[-1]]
            assert abs((foot.matrix @ foot.bone.matrix_local.inverted()).to_quaternion().angle - abs(angle)) < 0.01
            slide = end.matrix @ end.bone.matrix_local.inverted() @ pivot - pivot
            errors.append(slide.length / length_of(map(subject.head, leg.joints)))
    subject.clear()
    return max(errors)


def placement_error(subject):
    """A pose has to be the same wherever the armature stands, and whatever its size."""
    shake(subject, random.Random(1))
    before = subject.points()
    subject.rig.matrix_world = Matrix.LocRotScale((3, -2, 1), Euler((0.3, 0, 2)), (2.5, 2.5, 2.5))
    error, subject.rig.matrix_world = subject.error(before), Matrix()
    subject.clear()
    return error


def grip(subject, description):
    """Return the mean distance of the fingertips from their wrists in a fist, and from each other in a spread hand.

    Each is a fraction of the distance at rest.
    """
    hands = [(arm, fingers) for arm in description.limbs if (fingers := description.on(arm, "finger"))]

    def distances(close, spread):
        for arm, _ in hands:
            subject.bones[arm.control("grip")].rotation_euler = close, 0, -spread if arm.side == "_R" else spread
        subject.points()
        tips = [[subject.bones[finger.joints[-1]].head for finger in fingers] for _, fingers in hands]
        wrists = [subject.bones[arm.bones[-1]].head for arm, _ in hands]
        reaches = [(tip - wrist).length for own, wrist in zip(tips, wrists, strict=True) for tip in own]
        return np.mean(reaches), np.mean([length_of(own) for own in tips]) + 1e-9

    (fist, _), (_, spread), (reach, span) = distances(1, 0), distances(0, 0.6), distances(0, 0)
    return {"fist": fist / reach, "spread": spread / span}


def idle_controls(subject, description):
    """Return the controls that move no joint. A limb is tried in the mode that the control belongs to."""
    joints = [bone for bone in subject.bones if bone.bone.use_deform]
    blends = {limb.name: subject.bones[limb.control("settings")] for limb in description.limbs}
    subject.points()
    rest, idle = np.array([bone.matrix for bone in joints]), []
    tried = {}  # One control of each kind is enough.
    for bone in controls_of(subject.rig):
        chain = description.chains[bone.bone["beastwright_chain"]]
        if not all((*bone.lock_location, *bone.lock_rotation)):
            tried.setdefault(
                (chain.type, bone.custom_shape.name, bone.name[:2], all(bone.lock_location)), (bone, chain)
            )
    for bone, chain in tried.values():
        if chain.name in blends:
            blends[chain.name]["fk"] = float(bone.name.startswith("FK-") or bone.name == chain.control("bend"))
        offset = [0 if locked else 0.03 * subject.size for locked in bone.lock_location]
        bone.matrix_basis = Matrix.LocRotScale(
            offset, Euler([0 if locked else 0.4 for locked in bone.lock_rotation]), None
        )
        subject.points()
        if np.abs(np.array([joint.matrix for joint in joints]) - rest).max() < 0.01:
            idle.append(bone.name)
        bone.matrix_basis = Matrix()
    return idle


def side_colours(subject, description):
    colours = {}
    for bone in controls_of(subject.rig):
        colour = bone.bone.color.custom if hasattr(bone.bone, "color") else bone.bone_group.colors
        side = description.chains[bone.bone["beastwright_chain"]].side
        colours[side] = "#" + bytes(round(255 * level) for level in colour.normal).hex()
    return colours


def needs_python(driver):
    return driver.type == "SCRIPTED" and not driver.is_simple_expression


def measure(path, edit):
    blender_addon.register()
    films, start = films_without_controls(path), time.process_time()
    subject = imported(path, controls=True)
    description = description_of(subject.rig)
    found = {"import, s": time.process_time() - start, "bones": len(subject.bones), "rest": subject.error(subject.rest)}
    found |= clip_errors(subject, films) | {"snap": snap_error(subject, description)}
    if "pose" in films:
        found["stance"] = stance_error(subject, description, films["pose"][0])
    legs = [limb for limb in description.limbs if limb.type == "leg" and limb.has_end]
    if edit:
        found["keyed snap"] = keyed_snap_error(subject, legs[-1]) if legs else 0.0

    saved = str(path.with_suffix(".blend"))
    bpy.ops.wm.save_as_mainfile(filepath=saved)
    if edit:
        found["applied"] = applied_transform_error(subject, list(films)[-1])
    blender_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=saved, use_scripts=False)
    subject = Subject()
    found["rest"] = max(found["rest"], subject.error(subject.rest))
    found |= {"foot": drag_error(subject, description, "leg"), "hand": drag_error(subject, description, "arm")}
    found["look"] = look_error(subject, description)
    found |= {"roll": roll_error(subject, description), "placement": placement_error(subject)}
    found |= head_errors(subject, description)
    if any(chain.type == "finger" for chain in description.chains.values()):
        found |= grip(subject, description)
    found["pole line"] = pole_line_error(subject, description)
    found |= {"idle controls": idle_controls(subject, description), "colours": side_colours(subject, description)}
    animated = (each.animation_data for each in (subject.rig, subject.rig.data, *bpy.data.shape_keys))
    drivers = [curve.driver for each in animated if each for curve in each.drivers]
    found["bad drivers"] = [d.expression for d in drivers if not d.is_valid or needs_python(d)]
    return found


if __name__ == "__main__":
    out, edited, *files = sys.argv[sys.argv.index("--") + 1 :]
    found = {path.stem: measure(path, index < int(edited)) for index, path in enumerate(map(Path, files))}
    Path(out).write_text(json.dumps({"version": bpy.app.version_string, "creatures": found}))
