"""Collects the bones, constraints and drivers of a rig, and then adds them to an armature."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, PoseBone
from mathutils import Matrix, Vector

from . import versions
from .description import ROOT, USE_CONTROLS, ChainDescription, RigDescription
from .shapes import ControlShape, aimed, widget

SPLINE_FK, WING_RIBS, IK_SHAPES, SKELETON, MECHANISM = "Spline FK", "Wing Ribs", "IK Shapes", "Skeleton", "Mechanism"
CHAIN = "beastwright_chain"
"""A control's bone has the name of its chain in this property."""
SIDE_COLOURS = {"_L": ("Left", "#3f8cff"), "_R": ("Right", "#ff5347"), "": ("Middle", "#ffc933")}
_HIDDEN = (WING_RIBS, SPLINE_FK, IK_SHAPES, SKELETON, MECHANISM)
_COLLECTIONS = {
    "Body": ("spine", "torso"),
    "Heads": ("neck", "head"),
    "Face": ("jaw", "ear", "eye", "tongue"),
    "Legs": ("leg", "toes"),
    "Arms": ("arm", "clavicle"),
    "Fingers": ("finger",),
    "Wings": ("wing", "fin"),
    "Tails": ("tail",),
    "Tentacles": ("tentacle",),
    "Other": ("appendage", "lobe"),
    WING_RIBS: ("trailing",),
}
_COLLECTION_OF = {kind: name for name, kinds in _COLLECTIONS.items() for kind in kinds}
_BONE_LENGTH = 0.1  # A bone that is not a joint's has this fraction of the spine's length.


class DriverFormula(NamedTuple):
    """Blender evaluates it without Python. `paths` gives each variable's property, from the armature object."""

    text: str
    paths: dict[str, str]


def setting_path(bone: str, setting: str) -> str:
    return f'pose.bones["{bone}"]["{setting}"]'


def while_used(text: str = "1", **paths: str) -> DriverFormula:
    """It is 0 while a clip plays on the skeleton."""
    return DriverFormula(f"used * ({text})", {"used": setting_path(ROOT, USE_CONTROLS), **paths})


@contextmanager
def without_meshes(armature: Object) -> Iterator[None]:
    """Blender does not skin or subdivide the armature's meshes meanwhile."""
    meshes = [child for child in armature.children if not child.hide_viewport]
    for mesh in meshes:
        mesh.hide_viewport = True
    try:
        yield
    finally:
        for mesh in meshes:
            mesh.hide_viewport = False


@dataclass
class _NewBone:
    parent: str | None
    length: float
    collection: str = MECHANISM
    chain: ChainDescription | None = None
    shape: ControlShape | None = None
    moves: bool = False
    turns: str = ""
    """These are the axes that it may turn about. With fewer than three, it has Euler angles."""
    selectable: bool = True


class RigBuilder:
    def __init__(self, armature: Object, description: RigDescription) -> None:
        self.armature, self.description = armature, description
        self.rest = {bone.name: bone.matrix_local.copy() for bone in armature.data.bones}
        """These are the matrices of the joints and of the new bones, in the armature's space."""
        self._joints = list(self.rest)
        self._usual_length = _BONE_LENGTH * self.length(description.spine.joints)
        self._bones: dict[str, _NewBone] = {}
        self._settings: list[tuple[str, str, float, str]] = []
        self._constraints: list[tuple[str, str, float | DriverFormula, dict[str, Any]]] = []
        self._fields: list[tuple[str, str, Any]] = []
        self._drivers: list[tuple[str, str, int, DriverFormula]] = []
        self._hidden: list[tuple[str, DriverFormula]] = []

    def at(self, name: str) -> Vector:
        return self.rest[name].to_translation()

    def length(self, joints: Sequence[str]) -> float:
        return float(sum((self.at(end) - self.at(start)).length for start, end in pairwise(joints)))

    def mechanism(self, name: str, parent: str, rest: Matrix, length: float = 0.0) -> str:
        self.rest[name], self._bones[name] = rest, _NewBone(parent, length or self._usual_length)
        return name

    def line(self, name: str, joint: str, control: str, chain: ChainDescription) -> str:
        """Add a bone that cannot be selected, and is drawn as a line from a joint to a control."""
        offset = self.at(control) - self.at(joint)
        rest = aimed(self.at(joint), offset, offset.orthogonal())
        shape, collection = ControlShape("line", rest, offset.length), _COLLECTION_OF[chain.type]
        self.rest[name] = rest
        self._bones[name] = _NewBone(joint, offset.length, collection, chain, shape, selectable=False)
        self.constrain(name, "STRETCH_TO", subtarget=control, rest_length=offset.length, volume="NO_VOLUME")
        return name

    def control(
        self,
        name: str,
        parent: str | None,
        rest: Matrix,
        chain: ChainDescription,
        shape: ControlShape,
        moves: bool = False,
        turns: str = "XYZ",
        collection: str = "",
        length: float = 0.0,
    ) -> str:
        collection, length = collection or _COLLECTION_OF[chain.type], length or self._usual_length
        self.rest[name], self._bones[name] = rest, _NewBone(parent, length, collection, chain, shape, moves, turns)
        return name

    def setting(self, bone: str, name: str, default: float, tip: str) -> str:
        """Add a property from 0 to 1, and return its path."""
        self._settings.append((bone, name, default, tip))
        return setting_path(bone, name)

    def constrain(self, owner: str, kind: str, influence: float | DriverFormula = 1.0, **fields: Any) -> None:
        """A field may be driven."""
        self._constraints.append((owner, kind, influence, fields))

    def copy(self, owner: str, source: str, influence: float | DriverFormula) -> None:
        self.constrain(owner, "COPY_TRANSFORMS", influence, subtarget=source, name=f"Follow {source}")

    def keep_attached(self, owner: str, influence: DriverFormula) -> None:
        """The bone stays at its rest offset from its parent, so that the parent keeps its length."""
        limits = {f"use_{end}_{axis}": True for end in ("min", "max") for axis in "xyz"}
        self.constrain(owner, "LIMIT_LOCATION", influence, owner_space="LOCAL", name="Keep length", **limits)

    def turn_with(
        self, owner: str, source: str, factors: Sequence[float], influence: float | DriverFormula = 1.0, **fields: Any
    ) -> None:
        """The owner turns by these multiples of the source's bend, twist and sway, before its own rotation."""
        ends = {"min": -math.pi, "max": math.pi}
        ranges = {
            f"{way}_{end}_{axis}_rot": angle * (factor if way == "to" else 1)
            for way in ("from", "to")
            for end, angle in ends.items()
            for axis, factor in zip("xyz", factors, strict=True)
        }
        self.map_rotation(owner, source, influence, **ranges, **fields)

    def map_rotation(self, owner: str, source: str, influence: float | DriverFormula, **fields: Any) -> None:
        usual = {
            "name": f"Turn with {source}",
            "map_from": "ROTATION",
            "from_rotation_mode": "SWING_TWIST_Y",
            "map_to": "ROTATION",
            "to_euler_order": "XYZ",
            "mix_mode_rot": "BEFORE",
            "target_space": "LOCAL",
            "owner_space": "LOCAL",
        }
        self.constrain(owner, "TRANSFORM", influence, subtarget=source, **usual | fields)

    def assign(self, bone: str, **fields: Any) -> None:
        self._fields += [(bone, field, value) for field, value in fields.items()]

    def drive(self, bone: str, field: str, value: DriverFormula, index: int = -1) -> None:
        self._drivers.append((bone, field, index, value))

    def roll_by(self, bone: str, angle: DriverFormula) -> None:
        """The bone turns about its X axis by this many radians."""
        self.assign(bone, rotation_mode="XYZ")
        self.drive(bone, "rotation_euler", angle, index=0)

    def hide_when(self, bones: Sequence[str], condition: DriverFormula) -> None:
        self._hidden += [(bone, condition) for bone in bones]

    def finish(self) -> None:
        """The armature has to be the active object."""
        with without_meshes(self.armature):
            self._add_bones()
        posed = self.armature.pose.bones
        for name, new in self._bones.items():
            self._dress(posed[name], new)
        for bone, name, default, tip in self._settings:
            posed[bone][name] = default
            posed[bone].id_properties_ui(name).update(min=0.0, max=1.0, default=default, description=tip)
            posed[bone].property_overridable_library_set(f'["{name}"]', True)
        for owner, kind, influence, fields in self._constraints:
            self._add_constraint(posed[owner], kind, influence, fields)
        for bone, field, value in self._fields:
            setattr(posed[bone], field, value)
        for bone, field, index, expression in self._drivers:
            self._drive(posed[bone].driver_add(field, index), expression)
        for bone, condition in self._hidden:
            self._drive(versions.hider(posed[bone]).driver_add("hide"), condition)
        self._add_collections()

    def _add_bones(self) -> None:
        self.armature.update_tag()  # Leaving Edit mode evaluates drivers, which must see the armature's properties.
        bpy.ops.object.mode_set(mode="EDIT")
        edited = self.armature.data.edit_bones
        for name, new in self._bones.items():
            bone, rest = edited.new(name), self.rest[name]
            bone.head, bone.tail, bone.use_deform = rest.translation, rest @ Vector((0, new.length, 0)), False
            bone.align_roll(rest.col[2].xyz)
        for name, new in self._bones.items():
            edited[name].parent = edited[new.parent] if new.parent else None
        bpy.ops.object.mode_set(mode="OBJECT")

    def _dress(self, bone: PoseBone, new: _NewBone) -> None:
        bone.rotation_mode = "XYZ" if 0 < len(new.turns) < 3 else "QUATERNION"
        bone.lock_location, bone.lock_scale = [not new.moves] * 3, [True] * 3
        bone.lock_rotation, bone.lock_rotation_w = [axis not in new.turns for axis in "XYZ"], not new.turns
        if new.chain is None or new.shape is None:
            return
        if new.selectable:
            bone.bone[CHAIN] = new.chain.name
        bone.bone.hide_select = not new.selectable
        kind, frame, size = new.shape
        local = self.rest[bone.name].inverted() @ frame
        bone.custom_shape, bone.use_custom_shape_bone_size, bone.bone.show_wire = widget(kind), False, True
        bone.custom_shape_translation, bone.custom_shape_rotation_euler = local.translation, local.to_euler()
        bone.custom_shape_scale_xyz = size if isinstance(size, tuple) else (size,) * 3
        group, colour = SIDE_COLOURS[new.chain.side]
        red, green, blue = (level / 255 for level in bytes.fromhex(colour[1:]))
        versions.style_control(self.armature, bone, group, (red, green, blue))

    def _add_constraint(
        self, owner: PoseBone, kind: str, influence: float | DriverFormula, fields: dict[str, Any]
    ) -> None:
        constraint = owner.constraints.new(kind)
        if "subtarget" in fields:
            constraint.target = self.armature
        for field, value in (fields | {"influence": influence}).items():
            if isinstance(value, DriverFormula):
                self._drive(constraint.driver_add(field), value)
            else:
                setattr(constraint, field, value)

    def _drive(self, curve: bpy.types.FCurve, expression: DriverFormula) -> None:
        for name, path in expression.paths.items():
            variable = curve.driver.variables.new()
            variable.name, variable.targets[0].id, variable.targets[0].data_path = name, self.armature, path
        curve.driver.type, curve.driver.expression = "SCRIPTED", expression.text

    def _add_collections(self) -> None:
        members: dict[str, list[str]] = {name: [] for name in (*_COLLECTIONS, *_HIDDEN)}
        members[SKELETON] = self._joints
        for name, new in self._bones.items():
            members[new.collection].append(name)
        versions.make_collections(self.armature, {name: bones for name, bones in members.items() if bones})
        for name in _HIDDEN:
            versions.hide_collection(self.armature, name)
