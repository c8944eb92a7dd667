"""The tail, which carries on from the pelvis."""

import numpy as np

from beastwright.core.anatomy.body import Chain, Role, middle_tube, numbered
from beastwright.core.anatomy.shaping import FLOOR_GAP, hover, lengths, lerp, section, section_factors
from beastwright.core.anatomy.torso import LYING_SQUASH, Trunk
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, cross, joint_shares, sample, smoothstep, unit

_LENGTH = 0.8
_ROOT_THICKNESS = 0.48  # against the hips
_TIP_THICKNESS = 0.07  # against the root


def grow_tail(tail: Part, trunk: Trunk) -> Chain:
    hips, segments = trunk.station(0.0), tail.many("segment")
    joints = joint_shares(lengths(segments))
    shares = np.linspace(0, 1, max(15, len(segments) + 1))
    hip_section = np.array([hips.width, hips.breadth])
    root = np.minimum(hip_section, 1.1 * trunk.girth) * np.minimum(_ROOT_THICKNESS * section(tail), 1.02)
    legless = not len(trunk.leg_places)
    if legless:  # the body runs on into it
        root = np.maximum(root, hip_section)
    slender = 1 - float(np.mean(root / hip_section))
    span = _LENGTH * tail["length"] * float(lengths(segments).mean()) + float(hip_section.min()) * 0.6

    taper = _TIP_THICKNESS + (1 - _TIP_THICKNESS) * (1 - shares ** lerp(1.5, 0.7, slender))
    plume = 0.6 * (1 - shares) + _TIP_THICKNESS + 0.8 * np.abs(np.sin(np.pi * shares**1.35)) ** 1.1
    profile = taper + (plume - taper) * tail["brush"]
    radii = root * profile[:, None] * section_factors(segments, joints, shares)

    flare = np.exp(-shares * span / (0.9 * hip_section.min()))[:, None]  # so that it grows out of the rump
    radii += np.maximum(0.62 * hip_section.min() - radii, 0) * flare

    middles = (shares[1:] + shares[:-1]) / 2
    setting_out = -0.55 * hips.pitch
    pitch = -0.5 if legless else tail["pitch"] - 0.25 * hips.pitch
    pitches = setting_out + (pitch - setting_out) * smoothstep(-0.1, 0.3, middles)
    pitches = np.maximum(pitches + tail["curl"] * middles ** (4 if legless else 1.8), -1.35)
    heights = radii[1:, 1] * LYING_SQUASH if legless else radii[1:].max(axis=1) + 2 * FLOOR_GAP
    start = hips.at(0, 0 if legless else 0.4 * slender) - hips.forward * 0.3 * float(hip_section.min())
    points = hover(start, pitches, span / len(middles), heights, way=-1)
    underside = -cross(LEFT, unit(np.gradient(points, axis=0))) * lerp(1, 0.5, tail["brush"])
    flesh = middle_tube(points, radii, underside, extremity=shares**1.5)
    bones = numbered("tail", len(segments))
    blend = 0.6 * float(root.min()) * slender + 0.005
    return Chain("tail", Role.TAIL, "spine", 0, bones, sample(joints, shares, points), flesh, blend=blend)
