"""Chooses a concept sheet's close-ups: expressions, views of a bound mesh's head, or parts of a headless body."""

import math
from typing import NamedTuple

import numpy as np

from beastwright.core.genes.keys import is_within
from beastwright.core.genes.part import Part
from beastwright.core.genetics.part_cursor import PartCursor, nearest_cursor
from beastwright.core.vectors import Floats, length
from beastwright.rig.controls.expressions import with_expression
from beastwright.rig.controls.face import FaceControls
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.scene.model import JOINTS, WEIGHTS, RenderModel, RenderPose

_EXPRESSIONS = ("neutral", "happy", "angry", "asleep")
_FACE_YAW, _FACE_PITCH = 0.68, 0.1
# A head with no morph targets is shown from these yaws, with its jaw open by this fraction.
_HEAD_VIEWS = {
    "Front": (0.0, 0.0),
    "Three-quarter": (_FACE_YAW, 0.0),
    "Profile": (math.pi / 2, 0.0),
    "Open": (1.0, 0.6),
}
_HEAD_REACH = 1.45  # Horns and ears are in the picture to this many times the head's own radius.
_FIRST_PARTS = ("mouth", "eye", "tentacle", "arm", "leg", "wing", "fin", "tail")  # These say most about a body.
_LEAST_DETAIL, _MOST_DETAIL = 0.09, 0.25  # A close-up's radius is between these fractions of the creature's size.


class CloseUpShot(NamedTuple):
    caption: str
    camera: Camera
    posed: RenderPose


def close_ups(model: RenderModel, root: Part, aspect: float) -> tuple[str, list[CloseUpShot]]:
    """Return a heading and up to four shots. The model must have a rig."""
    assert model.rig
    rig = model.rig
    face = next((face for face in rig.face.faces if face.head), None)
    if face is None:
        return "Details", _details(model, root, aspect)
    if model.surface.face:
        heading = "Expressions"
        shown = {name.title(): (_FACE_YAW, with_expression(rig, rig.rest_values, name)) for name in _EXPRESSIONS}
    else:
        heading, shown = "Head", {}
        for name, (yaw, opening) in _HEAD_VIEWS.items():
            values = rig.rest_values.copy()
            values[rig.jaws, 0] += opening * (rig.limits[1, rig.jaws, 0] - values[rig.jaws, 0])
            if face.jaws or not opening:
                shown[name] = yaw, values
    poses = [pose_model(model, rig.world_pose(values)) for _, values in shown.values()]
    points, facing = _head_points(model, face, poses), math.atan2(face.axes[2, 0], face.axes[2, 2])
    return heading, [
        CloseUpShot(name, Camera(facing + yaw, _FACE_PITCH).framing(points, aspect, fill=0.86), posed)
        for (name, (yaw, _)), posed in zip(shown.items(), poses, strict=True)
    ]


def _head_points(model: RenderModel, face: FaceControls, poses: list[RenderPose]) -> Floats:
    """Return points that enclose the head in every pose, without the ends of long horns and ears."""
    assert model.rig
    chains, vertices = model.rig.skeleton.chains, model.surface.vertices
    balls = next(chain for chain in model.carriers if chain.name == face.head).balls
    centres, radii = model.from_metres(balls[:, :3]), balls[:, 3] / model.metres
    middle = ((centres - radii[:, None]).min(axis=0) + (centres + radii[:, None]).max(axis=0)) / 2
    distances, reach = length(vertices[:, :3] - middle), _HEAD_REACH * (length(centres - middle) + radii).max()
    strongest = np.take_along_axis(vertices[:, JOINTS], vertices[:, WEIGHTS].argmax(axis=1)[:, None], axis=1)[:, 0]
    joints = [joint for name in (face.head, *face.jaws, *face.ears) for joint in chains[name]]
    on_head = np.isin(strongest, joints) & (distances < reach)
    if not on_head.any():  # An artist's mesh need not have a head where the skeleton has.
        on_head = distances < distances.min() + reach
    return np.vstack([model.surface.skinned(posed.skin_matrices)[on_head] for posed in poses])


def _details(model: RenderModel, root: Part, aspect: float) -> list[CloseUpShot]:
    """Close in on one part of each type. The body from above and from below makes up the number."""
    owners: dict[str, PartCursor] = {}
    for mark in model.landmarks:
        if (owner := nearest_cursor(root, mark.part).owner).kind.attachment:
            owners.setdefault(owner.kind.name, owner)
    shots, view = [], Camera()
    for name in dict.fromkeys((*(name for name in _FIRST_PARTS if name in owners), *owners)):
        mark = next(mark for mark in model.landmarks if is_within(mark.part, owners[name].key))
        radius = float(np.clip(0.6 * length(np.ptp(mark.points, axis=0)) + mark.radius, _LEAST_DETAIL, _MOST_DETAIL))
        centre = mark.points.mean(axis=0)
        outward = centre - model.outline.mean(axis=0)
        camera = Camera(math.atan2(outward[0], outward[2]) + 0.4, float(np.clip(3 * outward[1], 0.1, 0.7)))
        corners = centre + radius * np.vstack([camera.axes[:2], -camera.axes[:2]])
        shots.append(CloseUpShot(owners[name].title, camera.framing(corners, aspect, fill=1.0), model.rest))
    for caption, pitch in (("From above", 0.9), ("From below", -0.6)):
        shots.append(CloseUpShot(caption, Camera(view.yaw, pitch).framing(model.outline, aspect), model.rest))
    return shots[: len(_EXPRESSIONS)]
