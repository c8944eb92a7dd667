"""Writes each clip as a take: an animation stack with one layer of linear curves."""

import json
from collections.abc import Sequence

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats
from beastwright.rig.animation.clip_library import SampledClip
from beastwright.rig.exporters.export_data import SkinData
from beastwright.rig.exporters.fbx import euler_curves
from beastwright.rig.exporters.fbx.geometry import PERCENT
from beastwright.rig.exporters.fbx.records import Long, Record, fields, integers, properties
from beastwright.rig.exporters.fbx.scene import CENTIMETRES, FbxScene
from beastwright.rig.quaternions import inverse, multiply

TICKS_A_FRAME = 46_186_158_000 // FRAME_RATE
_LINEAR = 1 << 2
_DEFAULT_TANGENTS = np.array([0, 0, 218_434_821, 0], "<i4").view("<f4")  # The third holds two weights of a third.
_KEY_ATTRIBUTES = fields(KeyAttrFlags=integers([_LINEAR]), KeyAttrDataFloat=_DEFAULT_TANGENTS)
_TRAVELLING = 2  # As in glTF, only the root and the pelvis travel.
_STILL = 1e-5
_NODE_NAMES = {"Lcl Translation": "T", "Lcl Rotation": "R", "Lcl Scaling": "S", "DeformPercent": "DeformPercent"}


class Take:
    def __init__(self, scene: FbxScene, clip: SampledClip) -> None:
        self._scene, self.clip = scene, clip
        self._frames = np.arange(float(len(clip.world_pose.positions)))
        self.stop = Long(TICKS_A_FRAME * (len(self._frames) - 1))
        spans = [
            (span + end, "KTime", "Time", "", time)
            for span in ("Local", "Reference")
            for end, time in (("Start", Long(0)), ("Stop", self.stop))
        ]
        events = [("events", "KString", "", "U", json.dumps([each._asdict() for each in clip.events]))]
        stack = scene.add("AnimationStack", clip.name, "", [properties(*spans, *(events if clip.events else ()))])
        self._layer = scene.add("AnimationLayer", clip.name, "", to=stack)

    def key_joints(self, skin_data: SkinData, joints: Sequence[Long]) -> None:
        rotations, translations = skin_data.keys(self.clip)
        turns = multiply(inverse(skin_data.skeleton.rotations), rotations)
        angles = euler_curves.continuous_angles(turns)
        strays = np.flatnonzero(euler_curves.straying(turns, angles).any(axis=0)).tolist()
        for number, joint in enumerate(joints):
            frames, own = (
                euler_curves.with_subframes(turns[:, number]) if number in strays else (None, angles[:, number])
            )
            self.key(joint, "Lcl Rotation", np.degrees(own), frames)
            if number < _TRAVELLING:
                self.key(joint, "Lcl Translation", CENTIMETRES * translations[:, number])

    def key_blend_shapes(self, channels: Sequence[Long]) -> None:
        if (weights := self.clip.world_pose.morphs) is not None:
            for channel, own in zip(channels, weights.T, strict=True):
                self.key(channel, "DeformPercent", PERCENT * own[:, None])

    def key(self, target: Long, name: str, values: Floats, frames: Floats | None = None) -> None:
        """`values` (keys, 1 or 3) are at every frame, unless `frames` says otherwise. One row holds throughout."""
        frames = self._frames if frames is None else frames
        if np.ptp(values, axis=0).max() < _STILL:
            frames, values = frames[[0, -1]], values[[0, 0]]
        parts = [f"d|{each}" for each in ("XYZ" if values.shape[1] == 3 else [name])]
        starts = ((part, "Number", "", "A", start) for part, start in zip(parts, values[0].tolist(), strict=True))
        node = self._scene.add("AnimationCurveNode", _NODE_NAMES[name], "", [properties(*starts)], self._layer)
        self._scene.connect(node, target, name)
        times, count = (frames * TICKS_A_FRAME).round().astype("<i8"), integers([len(frames)])
        for part, column in zip(parts, values.T.astype("<f4", order="C"), strict=True):
            keys = fields(Default=float(column[0]), KeyVer=4008, KeyTime=times, KeyValueFloat=column)
            curve = self._scene.add("AnimationCurve", "", "", [*keys, *_KEY_ATTRIBUTES, *fields(KeyAttrRefCount=count)])
            self._scene.connect(curve, node, part)

    def listing(self) -> Record:
        spans = (Record(span, (Long(0), self.stop)) for span in ("LocalTime", "ReferenceTime"))
        return Record("Take", (self.clip.name,), [*fields(FileName=f"{self.clip.name}.tak"), *spans])
