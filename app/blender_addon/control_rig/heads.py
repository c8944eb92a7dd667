"""What each head and its eyes look at."""

from mathutils import Matrix, Vector

from .builder import RigBuilder
from .description import ChainDescription, FaceDescription, fk_control
from .fk_chains import FORWARD, UP, add_space
from .shapes import ControlShape, aimed

_TARGET_SIZE, _EYES_SIZE = 0.13, 0.075  # of the distance to the head
_EYES_ABOVE = 0.25  # The eyes' target is drawn this fraction of that distance higher, clear of the head's.
_EYE_LIMITS = {"x": 0.45, "y": 0.3, "z": 0.6}  # radians


def add_head(rig: RigBuilder, head: ChainDescription, end_of_neck: str) -> str:
    """Add the control that the head turns to, and return the bone for the head to follow."""
    joint, look = head.bones[0], head.control("look")
    gaze = aimed(rig.at(joint), head.look - rig.at(joint), rig.rest[joint].col[2].xyz)
    tip = "At 0 the target moves with the head, and at 1 it stays with the root"
    space = add_space(rig, head.mechanism("look_space"), end_of_neck, look, tip)
    shape = _facing("target", head.look, rig.at(joint), _TARGET_SIZE)
    rig.control(look, space, Matrix.Translation(head.look), head, shape, moves=True, turns="")
    aim = rig.mechanism(head.mechanism("aim"), end_of_neck, gaze)
    rig.constrain(aim, "DAMPED_TRACK", subtarget=look)
    return rig.mechanism(head.mechanism("aimed"), aim, rig.rest[joint])


def add_gaze(rig: RigBuilder, face: FaceDescription) -> None:
    """Each eye turns about its own axes as far as the target is from straight ahead, wherever on the head it is."""
    eyes = [rig.description.chains[name] for name in face.eyes]
    if head := rig.description.chains.get(face.head):
        owner, carrier, parent, target = head, head.bones[0], head.control("look"), head.look
        origin, down = rig.at(carrier), rig.rest[carrier].col[2].xyz
    else:
        owner = rig.description.spine
        carrier = parent = owner.bones[-1]
        origin, down = sum((rig.at(eye.bones[0]) for eye in eyes), Vector()) / len(eyes), -UP
        target = origin + FORWARD * rig.length(owner.joints)
    drawn = target + UP * _EYES_ABOVE * (target - origin).length if head else target
    shape, rest = _facing("eye", drawn, origin, _EYES_SIZE), Matrix.Translation(target)
    control = rig.control(owner.control("eyes"), parent, rest, owner, shape, moves=True, turns="", collection="Face")
    gaze = rig.mechanism(owner.mechanism("gaze"), carrier, aimed(origin, target - origin, down))
    rig.constrain(gaze, "DAMPED_TRACK", subtarget=control)
    limits = {
        f"{way}_{end}_{axis}_rot": sign * angle
        for way in ("from", "to")
        for end, sign in (("min", -1), ("max", 1))
        for axis, angle in _EYE_LIMITS.items()
    }
    for eye in eyes:
        rig.map_rotation(fk_control(eye.bones[0]), gaze, 1.0, **limits)


def _facing(kind: str, target: Vector, origin: Vector, size: float) -> ControlShape:
    return ControlShape(kind, aimed(target, target - origin, UP), size * (target - origin).length)
