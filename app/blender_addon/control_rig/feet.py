"""A foot's IK control, which stays with the root, and its roll over the heel, the ball and the toe."""

from mathutils import Matrix

from .builder import DriverFormula, RigBuilder
from .description import ROOT, ChainDescription, ik_control
from .fk_chains import CLEARANCE, UP, add_fk_chain
from .shapes import ControlShape, aimed, moved

CURL = "curl"
_BALL_ROLL = 0.5  # The toes stay flat for this many radians of roll.
_ROLL_LIMITS = (-0.7, 1.3)
_SOLE_MARGIN = 1.25
CURL_HEIGHT = 0.25  # A leg is fully curled when its foot has risen by this fraction of its swing bone's length.
_SMALLEST_SOLE = 0.04  # of the leg's length


def add_foot(rig: RigBuilder, leg: ChainDescription, blend: str) -> tuple[str, list[str]]:
    """Return the IK goal, and the controls that move it. The goal of a leg that has lost its foot is its tip."""
    end, backward = leg.joints[leg.ik_bones], UP.cross(leg.roll_axis)
    floor = aimed((leg.toe + leg.heel) / 2, backward, UP)
    width = max(CLEARANCE * leg.radii[-1], _SMALLEST_SOLE * rig.length(leg.joints))
    sole = ControlShape("sole", floor, (width, max(_SOLE_MARGIN * (leg.toe - leg.heel).length / 2, width), width))
    turns = "XYZ" if leg.has_end else ""
    foot = rig.control(leg.control(), ROOT, Matrix.Translation(rig.at(end)), leg, sole, moves=True, turns=turns)
    if not leg.has_end:
        return foot, [foot]

    ankle = moved(floor, rig.at(end))
    arrow = ControlShape("arrow", aimed(rig.at(end), -UP, backward), 1.6 * width)
    roll = rig.control(leg.control("roll"), foot, ankle, leg, arrow, turns="X")
    paths = {"roll": f'pose.bones["{roll}"].rotation_euler[0]'}
    toes = rig.description.on(leg, "toes")
    on_ball, (lowest, highest) = _BALL_ROLL if toes else 0, _ROLL_LIMITS
    ball = f"clamp(roll, 0, {on_ball})"
    pivots = [
        ("heel", leg.heel, f"clamp(roll, {lowest}, 0)"),
        ("toe", leg.toe, f"clamp(roll, {on_ball}, {highest}) - {on_ball}"),
        *(("ball", rig.at(each.bones[0]), ball) for each in toes),
    ]
    parent = foot
    for word, point, angle in pivots:
        parent = rig.mechanism(leg.mechanism(word), parent, moved(floor, point))
        rig.roll_by(parent, DriverFormula(angle, paths))
    for each in toes:
        flat = rig.mechanism(each.mechanism("flat"), end, rig.rest[parent])
        rig.roll_by(flat, DriverFormula(f"(fk - 1) * {ball}", {"fk": blend, **paths}))
        add_fk_chain(rig, each, flat)
    return rig.mechanism(leg.mechanism("ankle"), parent, rig.rest[end]), [foot, roll]


def add_curl(rig: RigBuilder, leg: ChainDescription) -> DriverFormula:
    """Bend the shape that IK starts from as the foot lifts, so that a straight foreleg folds at the wrist.

    Return how far the leg is curled, from 0 to 1.
    """
    amount = rig.setting(leg.control("settings"), CURL, 1.0, "How much the leg curls as its foot is lifted")
    reach = {"reach": f'data.bones["{leg.mechanism("swing")}"].length'}  # It follows an applied scale.
    height = DriverFormula(f"{CURL_HEIGHT} * reach", reach)
    lift = {"name": "Curl", "map_from": "LOCATION", "map_to_x_from": "Z", "from_max_z": height}
    for joint in leg.bones[: leg.ik_bones]:
        if angle := leg.curl.get(joint):
            influence = DriverFormula("curl", {"curl": amount})
            rig.map_rotation(ik_control(joint), leg.control(), influence, to_max_x_rot=angle, **lift)
    paths = {"curl": amount, "lift": f'pose.bones["{leg.control()}"].location[2]', **reach}
    return DriverFormula(f"curl * clamp(lift / ({height.text}))", paths)
