"""Runs inside Blender: imports GLB files with the add-on, uses their controls, and writes what it measures as JSON.

The arguments are the JSON file and then the GLB files. Each error is the largest over all vertices of the skinned mesh,
as a fraction of the creature's size, or of the limb's length for a foot or a hand.
If a file has a clip named `pose`, that has to be the bind pose with the wings folded.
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
from blender_addon.control_rig.description import description_of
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
    played, moved, seconds = [], [], []
    for name, expected in films.items():
        bpy.ops.beastwright.play_clip(clip=name)
        played.append(subject.error(expected, subject.film()))
        start = time.process_time()
        bpy.ops.beastwright.clip_to_controls()
        seconds.append(time.process_time() - start)
        keyed = {curve.group.name for curve in curves_of(subject.rig.animation_data.action)}
        assert not any(subject.bones[name].bone.use_deform for name in keyed - {"Face"})
        moved.append(subject.error(expected, subject.film()))
    bpy.ops.beastwright.bake_to_skeleton()
    bpy.ops.beastwright.play_clip(clip=list(clips_of(subject.rig))[-1])
    bpy.context.scene.frame_set(len(expected) // 2)
    baked = subject.error(expected[len(expected) // 2])
    bpy.ops.beastwright.reset_controls()
    return {"clip played": max(played), "clip on controls": max(moved), "clip baked": baked, "move, s": max(seconds)}


def shake(subject, dice):
    """Move and turn every control a little."""
    for bone in (bone for bone in subject.bones if bone.custom_shape):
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


def fold_error(subject, description, folded):
    """`folded` has the vertices of Beastwright's own pose with every wing folded."""
    wings = [subject.bones[f"FK-{chain.bones[0]}"] for chain in description.chains.values() if chain.type == "wing"]
    for wing in wings:
        wing["fold"] = 1.0
    assert subject.error(subject.rest) > 0.1
    return subject.error(folded)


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
    for bone in (bone for bone in subject.bones if bone.custom_shape):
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
    for bone in (bone for bone in subject.bones if bone.custom_shape):
        colour = bone.bone.color.custom if hasattr(bone.bone, "color") else bone.bone_group.colors
        side = description.chains[bone.bone["beastwright_chain"]].side
        colours[side] = "#" + bytes(round(255 * level) for level in colour.normal).hex()
    return colours


def needs_python(driver):
    return driver.type == "SCRIPTED" and not driver.is_simple_expression


def measure(path):
    blender_addon.register()
    films, start = films_without_controls(path), time.process_time()
    subject = imported(path, controls=True)
    description = description_of(subject.rig)
    found = {"import, s": time.process_time() - start, "bones": len(subject.bones), "rest": subject.error(subject.rest)}
    found |= clip_errors(subject, films) | {"snap": snap_error(subject, description)}
    blender_addon.unregister()

    saved = str(path.with_suffix(".blend"))
    bpy.ops.wm.save_as_mainfile(filepath=saved)
    bpy.ops.wm.open_mainfile(filepath=saved, use_scripts=False)
    subject = Subject()
    found["rest"] = max(found["rest"], subject.error(subject.rest))
    found |= {"foot": drag_error(subject, description, "leg"), "hand": drag_error(subject, description, "arm")}
    found["look"] = look_error(subject, description)
    found |= {"roll": roll_error(subject, description), "placement": placement_error(subject)}
    found |= head_errors(subject, description)
    if any(chain.type == "finger" for chain in description.chains.values()):
        found |= grip(subject, description)
    if "pose" in films:
        found["fold"] = fold_error(subject, description, films["pose"][0])
    found |= {"idle controls": idle_controls(subject, description), "colours": side_colours(subject, description)}
    animated = (each.animation_data for each in (subject.rig, subject.rig.data, *bpy.data.shape_keys))
    drivers = [curve.driver for each in animated if each for curve in each.drivers]
    found["bad drivers"] = [d.expression for d in drivers if not d.is_valid or needs_python(d)]
    return found


if __name__ == "__main__":
    out, *paths = map(Path, sys.argv[sys.argv.index("--") + 1 :])
    found = {path.stem: measure(path) for path in paths}
    out.write_text(json.dumps({"version": bpy.app.version_string, "creatures": found}))
