"""Writes the joints, the skin's clusters and the bind pose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beastwright.core.vectors import Floats, length
from beastwright.rig.exporters.export_data import SkinData
from beastwright.rig.exporters.fbx.euler_curves import euler_angles
from beastwright.rig.exporters.fbx.records import Long, Record, doubles, fields, integers, properties
from beastwright.rig.exporters.fbx.scene import CENTIMETRES, ROOT, FbxScene, animatable, matrix
from beastwright.rig.skeleton import Skeleton

_HAIR = 2e-5  # of the height of the pelvis
_JOINT_SIZE = 3.0  # Maya draws a joint with a radius of a hundredth of its size, which is this times a usual bone.


def with_free_pelvis(skin_data: SkinData) -> SkinData:
    """Blender connects a bone that is exactly above the root, and then ignores its travel. So the pelvis is not."""
    bind = skin_data.skeleton.bind.astype(float)
    bind[1, 2, 3] += _HAIR * bind[1, 1, 3]
    return skin_data._replace(skeleton=replace(skin_data.skeleton, bind=bind))


def add_joints(scene: FbxScene, skeleton: Skeleton) -> list[Long]:
    """The rest rotation is a joint's pre-rotation, which Maya calls its orient. So its own angles rest at zero."""
    joints, translations = list[Long](), CENTIMETRES * skeleton.translations
    size = properties(("Size", "double", "Number", "", _JOINT_SIZE * float(np.median(length(translations)))))
    for name, parent, translation, orient in zip(
        skeleton.names, skeleton.parents.tolist(), translations, euler_angles(skeleton.rotations), strict=True
    ):
        joint = scene.add_model(
            name,
            "LimbNode",
            joints[parent] if parent >= 0 else ROOT,
            ("RotationActive", "bool", "", "", 1),
            ("PreRotation", "Vector3D", "Vector", "", *np.degrees(orient).tolist()),
            animatable("Lcl Translation", translation),
            animatable("Lcl Rotation", np.zeros(3)),
        )
        scene.add("NodeAttribute", name, "LimbNode", [size, *fields(TypeFlags="Skeleton")], joint)
        joints.append(joint)
    return joints


def add_skin(
    scene: FbxScene, name: str, skin_data: SkinData, count: int, geometry: Long, joints: Sequence[Long]
) -> None:
    """It binds the first `count` vertices. A joint with no weights has a cluster too, which keeps its bind pose."""
    settings = fields(Version=101, Link_DeformAcuracy=50.0)
    skin, binds = scene.add("Deformer", f"{name}_skin", "Skin", settings, geometry), _binds(skin_data.skeleton)
    owners, amounts = skin_data.weights.joints[:count], skin_data.amounts[:count]
    for number, (joint, bind) in enumerate(zip(joints, binds, strict=True)):
        vertices, slots = np.nonzero((owners == number) & (amounts > 0))
        weights = fields(Indexes=integers(vertices), Weights=doubles(amounts[vertices, slots])) if len(vertices) else []
        frames = fields(Transform=matrix(np.linalg.inv(bind)), TransformLink=matrix(bind))
        children = [*fields(Version=100), Record("UserData", ("", "")), *weights, *frames]
        scene.connect(joint, scene.add("Deformer", skin_data.skeleton.names[number], "Cluster", children, skin))


def add_bind_pose(scene: FbxScene, skeleton: Skeleton, joints: Sequence[Long], at_origin: Sequence[Long]) -> None:
    frames = [*((model, np.eye(4)) for model in at_origin), *zip(joints, _binds(skeleton), strict=True)]
    nodes = (Record("PoseNode", (), fields(Node=model, Matrix=matrix(frame))) for model, frame in frames)
    scene.add("Pose", "bind_pose", "BindPose", [*fields(Type="BindPose", Version=100, NbPoseNodes=len(frames)), *nodes])


def _binds(skeleton: Skeleton) -> Floats:
    binds = skeleton.bind.astype(float)
    binds[:, :3, 3] *= CENTIMETRES
    return binds
