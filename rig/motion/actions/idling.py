"""What a creature does while it stands about: breathing, looking round and shaking itself."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import length, smoothstep
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import floor_contact, secondary_motion, tentacles
from beastwright.rig.motion.actions.character import is_arthropod, is_erect, seconds_of, vigour
from beastwright.rig.motion.actions.part_postures import (
    bristle,
    every_jaw,
    hold_head,
    hold_heads,
    hold_wings,
    reach_hands,
    swing_tails,
    turn_heads,
)
from beastwright.rig.motion.actions.torso_postures import crouch, flex, lift_abdomen, rise
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.gestures import add_loose_motion, begin, dip, finish, gaze_at, in_turn, open_jaws, pulse
from beastwright.rig.motion.leg_poses import swivel
from beastwright.rig.motion.procedural_clip import ProceduralClip

_LOOK_YAWS = (0.13, 1.12), (0.2, 1.0), (0.42, 1.08), (0.55, -1.15), (0.62, -1.0), (0.84, -1.1), (0.98, 0)
_LOOK_TILTS = (0.2, 0), (0.3, -0.25), (0.44, 0), (0.64, 0), (0.74, 0.22), (0.9, 0)
_SHAKES = 5


def idle(metrics: BodyMetrics) -> ProceduralClip:
    """Its first pose is the stance that every action starts from."""
    curves, motion_style = begin(metrics, 3.2 * metrics.tempo, 24, loop=True), metrics.motion_style
    stance = curves.values[0].copy()
    breath, sway = curves.wave(2), curves.wave(1) * (0.4 + 1.4 * motion_style.swagger)
    if metrics.legs or metrics.afloat:
        drop = dip(metrics, 0.008 + 0.025 * motion_style.bounce)
        curves.add("body", 0.022 * metrics.stature * sway, drop * (curves.wave(2, -0.25) - 1))
        curves.add("body_turn", z=-0.018 * sway)
    if metrics.drifts:
        curves.add("body", y=(0.05 + 0.1 * motion_style.bounce) * metrics.stature * (1 + curves.wave(1, 0.25)))
        curves.add("body_turn", 0.04 * curves.wave(1), 0.1 * sway, 0.04 * sway)
        tentacles.flare(curves, 0.2 * curves.wave())
    flex(curves, 0.03 * breath, 0.08 * sway * metrics.slithers, 0.06 * sway * metrics.crawls)
    lift_abdomen(curves, 0.04 * breath)
    secondary_motion.weave_heads(curves)
    for number, head in enumerate(metrics.heads):
        lag = secondary_motion.GOLDEN * number
        gaze_at(curves, head, (0.06 + 0.2 * motion_style.energy) * curves.wave(1, lag), 0.05 * curves.wave(2, lag))
    for ear in metrics.having(ChainType.EAR).values():
        at = 0.3 + 0.2 * (ear.side + 1)
        curves.swing(ear, np.outer(pulse(curves, at - 0.07, at, at + 0.12), (0, 0.7 * ear.side, -0.3 * ear.side)))
    for name, (side, _, arm) in metrics.arms.items():
        curves.add(name, y=0.025 * float(length(arm)) * (1 - curves.wave(2, -0.25)))
        curves.add(control_name(name, "curl"), 0.15 + 0.15 * curves.wave(1, 0.4 - 0.2 * side))
    hold_wings(curves, 0.05 * (1 - curves.wave(2, -0.25)))
    add_loose_motion(curves, 2 if motion_style.energy > 0.6 else 1)
    curves.values -= np.cos(np.pi * curves.fractions)[:, None, None] ** 2 * (curves.values[0] - stance)
    floor_contact.clear_floor(curves)
    return ProceduralClip(curves, "idle", aloft=metrics.afloat)


def look_around(metrics: BodyMetrics) -> ProceduralClip:
    bodily = not metrics.heads or is_arthropod(metrics)
    curves = begin(metrics, 3.6 * metrics.tempo, 60 if bodily and metrics.legs else 30)
    alert = curves.eased((0.12, 1), (0.85, 1), (1, 0))
    late = curves.during(0.03, 1).eased(*_LOOK_YAWS) * vigour(metrics)
    if metrics.slithers:
        rise(curves, 0.3 * alert)
    elif is_arthropod(metrics):
        crouch(curves, -alert)
    flex(curves, yaw=late * (0.15 if bodily else 0.3 if metrics.bridged else 0.45))
    if bodily:
        swivel(curves, curves.eased((0.2, 0.4), (0.36, 0.4), (0.52, 0)))
        swivel(curves, curves.eased((0.5, 0), (0.66, -0.4), (0.8, -0.4), (1, 0)))
    for head, own in in_turn(curves, 0.25):
        if not metrics.heads[1:]:
            hold_head(curves, head, 0.6 * alert, 1.1, 0.05)
        gaze_at(own, head, own.eased(*_LOOK_YAWS) * (0.5 if is_arthropod(metrics) else 1), 0.1 * alert)
        own.add(head.controls.turn, z=own.eased(*_LOOK_TILTS))
    for number, stalk in enumerate(metrics.having(ChainType.APPENDAGE).values()):
        start = 0.2 * (secondary_motion.GOLDEN * number % 1)
        curves.bend(stalk, curves.vectors(-0.3 * alert, 0.7 * curves.during(start, start + 0.8).eased(*_LOOK_YAWS)))
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(0.2 * alert, 0.35 * late))
    return finish(curves, "look around")


def shake(metrics: BodyMetrics) -> ProceduralClip:
    """A twist runs from the head to the tail, as when a dog dries itself."""
    curves = begin(metrics, seconds_of(metrics, 1.7 + 0.4 * metrics.weight), 8 * _SHAKES)
    braced = curves.eased((0.12, 1), (0.82, 1), (1, 0))
    strength = vigour(metrics) * smoothstep(0, 0.14, curves.fractions) * smoothstep(1, 0.8, curves.fractions)
    head, chest, hips, tail = (strength * curves.wave(_SHAKES, lag) for lag in (0, 0.1, 0.3, 0.45))
    crouch(curves, (-1.2 if is_arthropod(metrics) else 0.3) * braced)
    if is_erect(metrics) or metrics.upright:
        flex(curves, 0.2 * braced, 0.6 * chest, 0.22 * chest)
        curves.add("body_turn", y=0.2 * hips)
    elif metrics.slithers:
        flex(curves, 0, 0.8 * chest, 0.2 * chest)
    else:
        flex(curves, 0, 0.45 * chest, 0.6 * (chest - hips))
        curves.add("body_turn", z=0.17 * (hips + chest) * min(1.0, 0.4 * metrics.stature / metrics.girth))
    for torso in metrics.legless_rear_torsos:
        curves.swing(torso, curves.vectors(0.3 * braced, 0.35 * hips))
    hold_heads(curves, 0.5 * braced * metrics.bridged, 0.2, -0.1)
    turn_heads(curves, 0.9 * head, head)
    open_jaws(curves, every_jaw(curves), 0.15 * braced)
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(z=-0.6 * ear.side * braced - 0.6 * chest))
    swing_tails(curves, 0.4 * braced, 0.9 * tail, 0.08)
    hold_wings(curves, 0.35 * braced, 0.25 * hips)
    reach_hands(curves, (braced * (0.7 + 0.2 * hips), (0.7, -0.5, 0.2)), grip=-0.6 * braced)
    bristle(curves, 0.35 * braced + 0.3 * hips)
    return finish(curves, "shake", trailing=False)
