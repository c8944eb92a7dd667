"""The root and the body, a turning control for each bone, and what turns several of those at once."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mathutils import Matrix, Vector

from .builder import DriverFormula, RigBuilder, while_used
from .description import BODY, ROOT, USE_CONTROLS, ChainDescription, fk_control
from .shapes import ControlShape, aimed, moved

UP, FORWARD = Vector((0, 0, 1)), Vector((0, -1, 0))
CLEARANCE = 1.3
"""A shape round a bone is this many times as wide as the flesh."""
_ROOT_SIZE, _BODY_WIDTH = 0.62, 1.7


class _FkStyle(NamedTuple):
    shape: str = "ring"
    place: float = 0.5
    """It is this far along the bone."""
    girth: float = CLEARANCE
    least: float = 0.02
    """Its radius is at least this fraction of the chain's length."""


_FK_STYLES = {
    "jaw": _FkStyle("chin", place=0.8),
    "tongue": _FkStyle(girth=0.4),
    "eye": _FkStyle(place=1.0),
    "ear": _FkStyle(place=0.7, least=0.2),
    "toes": _FkStyle(place=0.7, girth=1.0),
    "clavicle": _FkStyle("frame", place=0.8),
    "wing": _FkStyle(least=0.09),
    "fin": _FkStyle(least=0.25),
}


def add_root(rig: RigBuilder) -> None:
    description, spine = rig.description, rig.description.spine
    standing = [chain for chain in description.chains.values() if chain is spine or chain.type == "leg"]
    points = [rig.at(joint).xy for chain in standing for joint in chain.joints]
    girth, centre = max(spine.radii), description.pivot.xy
    span = 2 * (max((point - centre).length for point in points) + 2 * girth)
    floor = ControlShape("root", Matrix.Translation(centre.to_3d()), _ROOT_SIZE * span)
    rig.control(ROOT, None, Matrix.Translation(rig.at(description.root)), spine, floor, moves=True)
    rig.setting(ROOT, USE_CONTROLS, 1.0, "At 1 the controls move the creature, and at 0 a clip on its skeleton does")
    root = rig.mechanism(f"MCH-{description.root}", ROOT, rig.rest[description.root])
    rig.copy(description.root, root, while_used())

    pelvis, chest = rig.at(spine.joints[0]), rig.at(spine.joints[-1])
    upright = abs((chest - pelvis).z) > (chest - pelvis).xy.length
    middle = Matrix.Translation(pelvis.lerp(chest, 0.25 if upright else 0.5))
    size = _BODY_WIDTH * girth, (chest - pelvis).xy.length / 2 + _BODY_WIDTH * girth, girth
    pivot = Matrix.Translation(description.pivot)
    rig.control(BODY, ROOT, pivot, spine, ControlShape("plate", middle, size), moves=True)


def add_fk(rig: RigBuilder, chain: ChainDescription, parent: str, collection: str = "") -> list[str]:
    controls, style = [], _FK_STYLES.get(chain.type, _FkStyle())
    least = style.least * rig.length(chain.joints)
    for (joint, end), radius in zip(pairwise(chain.joints), chain.radii, strict=True):
        place = rig.at(joint).lerp(rig.at(end), style.place)
        ring = ControlShape(style.shape, moved(rig.rest[joint], place), max(style.girth * radius, least))
        parent = rig.control(fk_control(joint), parent, rig.rest[joint], chain, ring, collection=collection)
        controls.append(parent)
    return controls


def add_fk_chain(rig: RigBuilder, chain: ChainDescription, parent: str) -> None:
    """The chain has no other controls."""
    for joint, control in zip(chain.bones, add_fk(rig, chain, parent), strict=True):
        rig.copy(joint, control, while_used())


def add_jaw_stops(rig: RigBuilder, jaw: ChainDescription) -> None:
    control, (shut, widest) = fk_control(jaw.bones[0]), jaw.limits
    rig.assign(control, rotation_mode="XYZ")
    stops = {"use_limit_x": True, "min_x": shut, "max_x": widest, "use_transform_limit": True}
    rig.constrain(control, "LIMIT_ROTATION", name="Shut to widest", owner_space="LOCAL", **stops)


def add_bend(
    rig: RigBuilder, chain: ChainDescription, parent: str, bones: Sequence[str], total: float, turns: str = "XYZ"
) -> None:
    """Add one control that turns the FK controls of all of these bones, in all by `total` times its own angle."""
    first, end = bones[0], chain.joints[chain.joints.index(bones[0]) + 1]
    radius, rest = chain.radii[chain.joints.index(first)], rig.rest[first]
    arrow = aimed(rig.at(first).lerp(rig.at(end), 0.5), rest.col[1].xyz, -rest.col[2].xyz)
    control = rig.control(
        chain.control("bend"), parent, rest, chain, ControlShape("arrow", arrow, 1.4 * CLEARANCE * radius), turns=turns
    )
    rig.assign(control, rotation_mode="XYZ")
    for bone in bones:
        rig.turn_with(fk_control(bone), control, [total / len(bones)] * 3)


def add_fold(rig: RigBuilder, wing: ChainDescription) -> None:
    fold = rig.setting(fk_control(wing.bones[0]), "fold", 0.0, "Fold the wing against the body")
    for chain in (wing, *rig.description.on(wing, "trailing")):
        for bone, turn in zip(chain.bones, chain.fold or (), strict=False):
            angles = zip("xyz", turn.to_euler("XYZ"), strict=True)
            constant = {f"to_{end}_{axis}_rot": angle for axis, angle in angles for end in ("min", "max")}
            rig.map_rotation(fk_control(bone), ROOT, DriverFormula("fold", {"fold": fold}), name="Fold", **constant)


def add_space(rig: RigBuilder, name: str, parent: str, control: str, tip: str) -> str:
    """Add a parent for a control. The control's `hold` blends it from moving with `parent` to moving with the root."""
    hold = rig.setting(control, "hold", 0.0, tip)
    rig.copy(rig.mechanism(name, parent, rig.rest[ROOT]), ROOT, DriverFormula("hold", {"hold": hold}))
    return name
