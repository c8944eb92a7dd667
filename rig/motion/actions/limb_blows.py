"""Blows with the arms, legs, wings and tentacles."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, UP, cross, smoothstep
from beastwright.rig.motion import tentacles
from beastwright.rig.motion.actions.body_blows import IMPACT, blow, close_in
from beastwright.rig.motion.actions.character import free_wings, is_arthropod, is_biped
from beastwright.rig.motion.actions.part_postures import every_jaw, hold_heads, hold_wings, reach_hands, swing_tails
from beastwright.rig.motion.actions.torso_postures import bow, crouch, flex, lift_abdomen, pitch_about, rise
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import flatten_ears, lunge, open_jaws, pulse
from beastwright.rig.motion.leg_poses import leading_leg, reach_feet

# A wing that is this many torsos long sweeps forward by these radians. With more, its membrane would tear the flank.
_WING_SWEEPS = (1.0, 1.8), (0.9, 0.55)


def slash(curves: ControlCurves) -> None:
    """One arm is raised behind the head, and cuts down and across."""
    metrics, (winding, striking) = curves.metrics, blow(curves)
    name = max(metrics.arms, key=lambda name: (name not in metrics.touching_limbs, metrics.arms[name].side))
    side, through = metrics.arms[name].side or 1, smoothstep(IMPACT, 0.6, curves.fractions)
    bow(curves, (0.3 + 0.3 * through) * striking - 0.2 * winding)
    flex(curves, -0.15 * winding, side * (0.55 * winding - 0.6 * striking) * (0.5 if metrics.bridged else 1))
    close_in(curves, winding, striking)
    cut = (winding, (0.55, 0.75, -0.15)), (striking * (1 - through), (0.2, 0.15, 0.95))
    reach_hands(curves, *cut, (striking * through, (-0.05, -0.5, 0.8)), side=side, grip=0.3 * striking - winding)
    reach_hands(curves, (0.8 * winding, (0.3, -0.2, 0.7)), (0.8 * striking, (0.6, -0.5, -0.3)), side=-side)
    _snarl(curves)
    curves.mark("strike", IMPACT, name)


def pinch(curves: ControlCurves) -> None:
    metrics, (winding, striking) = curves.metrics, blow(curves)
    bow(curves, 0.3 * striking - 0.5 * winding)
    close_in(curves, winding, striking)
    gaping = curves.eased((0.25, -1), (IMPACT - 0.02, -1), (IMPACT + 0.06, 1), (0.7, 1), (1, 0))
    reach_hands(curves, (winding, (0.55, 0.55, 0.2)), (striking, (0.1, 0.1, 0.97)), grip=gaping)
    _snarl(curves)
    for name in metrics.arms:
        curves.mark("strike", IMPACT + 0.05, name)


def swipe_paw(curves: ControlCurves) -> None:
    """It rises on its hind legs and rakes down with one forefoot."""
    legs, (winding, striking) = curves.metrics.legs, blow(curves)
    assert legs
    paw = leading_leg(legs)
    curves.add("body", z=lunge(curves.metrics) * (0.9 * striking - 0.4 * winding))
    flex(curves, 0, 0.3 * winding - 0.35 * striking, 0.35 * winding - 0.2 * striking)
    rise(curves, curves.eased((0.26, 0.42), (0.34, 0.42), (0.6, 0)))
    bow(curves, 0.35 * pulse(curves, 0.5, 0.64, 0.95))
    ways = np.outer(smoothstep(0.3, IMPACT, curves.fractions), (-0.25, -0.4, 0.35)) + np.array(
        [0.3, 0.9 * curves.metrics.lankiness - 0.65, 0.6]
    )
    ways += np.outer(smoothstep(IMPACT - 0.03, 0.6, curves.fractions), (-0.1, -0.4, -0.35))
    reach_feet(curves, np.outer(curves.eased((0.26, 1), (0.58, 1), (0.85, 0)), paw), ways)
    _snarl(curves)
    curves.mark("strike", IMPACT, legs.names[int(paw.argmax())])


def stamp(curves: ControlCurves) -> None:
    """It rears, and drives its forefeet down ahead of it."""
    metrics, legs = curves.metrics, curves.metrics.legs
    assert legs
    front, landed = legs.front_row, 0.62
    reared, down = curves.eased((0.26, 1), (0.4, 1), (landed, 0)), pulse(curves, 0.5, landed + 0.04, 0.98)
    curves.add("body", z=0.7 * lunge(metrics) * down)
    bow(curves, 0.6 * down)
    rise(curves, reared * (0.7 if is_arthropod(metrics) else 1))
    if is_arthropod(metrics):  # It stabs with their points.
        reach_feet(curves, np.outer(reared, front), (0.12, 0.65, 0.3))
        reach_feet(curves, np.outer(pulse(curves, 0.42, landed, 0.95), front), (0.1, -0.2, 0.85))
    else:
        reach_feet(curves, np.outer(reared, front), (0.05, -0.15, 0.62), 0.2 * curves.wave(3))
    hold_heads(curves, 0.7 * reared, None, 0.1)
    open_jaws(curves, every_jaw(curves), 0.6 * reared + 0.4 * down)
    reach_hands(curves, (reared, (0.6, 0.5, 0.3)))
    hold_wings(curves, 0.8 * reared)
    swing_tails(curves, 0.7 * reared + 0.4 * down, lag=0.06)
    lift_abdomen(curves, 0.4 * down)
    flatten_ears(curves, reared)
    for leg in np.flatnonzero(front).tolist():
        curves.mark("strike", landed, legs.names[leg])


def buck(curves: ControlCurves) -> None:
    """It throws its weight on to its forelegs and kicks out behind."""
    legs, (winding, _) = curves.metrics.legs, blow(curves)
    assert legs
    hind, up = legs.hind_row, curves.eased((0.22, 0), (IMPACT, 1), (0.56, 0.9), (0.78, 0))
    crouch(curves, 0.45 * winding * (1 - up) + 0.3 * pulse(curves, 0.7, 0.82, 1))
    pitch_about(curves, (0.45 if curves.metrics.pairs == 2 else 0.15) * up, float(legs.hips[:, 2].max()))
    out = pulse(curves, 0.3, IMPACT + 0.04, 0.74)
    reach_feet(
        curves, np.outer(smoothstep(0, 0.45, up), hind), np.outer(out, (0, 0.45, -0.85)) + np.array([0.06, -0.6, -0.1])
    )
    hold_heads(curves, up, -0.1, -0.7)
    swing_tails(curves, 1.1 * up, lag=0.05)
    flatten_ears(curves, np.maximum(winding, up))
    for leg in np.flatnonzero(hind).tolist():
        curves.mark("strike", IMPACT + 0.02, legs.names[leg])


def kick(curves: ControlCurves) -> None:
    """It leans back on its other legs, draws one knee up and drives that foot forward."""
    metrics, legs, (winding, striking) = curves.metrics, curves.metrics.legs, blow(curves)
    assert legs
    foot, lifted = leading_leg(legs), curves.eased((0.04, 0), (0.26, 1), (0.62, 1), (0.92, 0))
    standing = legs.ankles[~foot].mean(axis=0) - legs.ankles.mean(axis=0)
    curves["body"][:] += np.outer(lifted, 0.6 * standing * (1, 0, 1))
    curves.add("body", z=0.6 * lunge(metrics) * (striking - 0.5 * winding))
    rise(curves, 0.35 * winding + 0.9 * striking)
    out = curves.eased((0.3, 0), (IMPACT + 0.02, 1), (0.58, 0.9), (0.78, 0))
    reach_feet(curves, np.outer(lifted, foot), np.outer(out, (0, 0.4, 0.62)) + np.array([0.14, -0.45, 0.3]))
    reach_hands(curves, (lifted, (0.8, 0.05, 0.1)), grip=lifted)
    _snarl(curves)
    curves.mark("strike", IMPACT, legs.names[int(foot.argmax())])


def buffet(curves: ControlCurves) -> None:
    metrics, (winding, striking) = curves.metrics, blow(curves)
    rise(curves, (0.8 if is_biped(metrics) else 0.5) * np.maximum(winding + 0.6 * striking, 0))
    longest = max(wing.length for wing in free_wings(metrics)) / metrics.torso
    sweep = float(np.interp(longest, *_WING_SWEEPS))
    hold_wings(curves, winding + striking, 0.3 * winding - 0.2 * striking, sweep * striking - 0.4 * winding)
    open_jaws(curves, every_jaw(curves), 0.5 * striking)
    for wing in free_wings(metrics)[:2]:
        curves.mark("strike", IMPACT, wing.name)


def lash(curves: ControlCurves) -> None:
    """The foremost half of the tentacles rise and whip forward, one after another."""
    winding, striking = blow(curves)
    bow(curves, 0.8 * striking - 0.7 * winding)
    close_in(curves, winding, striking, 0.7)
    every = sorted(curves.metrics.having(ChainType.TENTACLE).values(), key=lambda each: -tentacles.outward(each)[2])
    lashing = every[: (len(every) + 1) // 2]
    for number, tentacle in enumerate(lashing):
        start, away = 0.15 * number / len(lashing), tentacles.outward(tentacle)
        own = curves.during(start, start + 0.85)
        raised, thrown = blow(own)
        curves.bend(tentacle, np.outer(2.2 * raised, cross(away, UP)))
        tentacles.straighten(curves, tentacle, 0.9 * thrown, FORWARD + 0.25 * UP + 0.25 * away)
        own.mark("strike", IMPACT, tentacle.name)


def _snarl(curves: ControlCurves) -> None:
    """The eyes stay on the target, and the tail and wings balance the blow."""
    winding, striking = blow(curves)
    hold_heads(curves, np.clip(winding + striking, 0, 1), None, -0.1)
    open_jaws(curves, every_jaw(curves), 0.3 * winding + 0.65 * striking)
    swing_tails(curves, 0.5 * (winding + striking) * bool(curves.metrics.legs), 0.5 * (winding - striking), 0.06)
    hold_wings(curves, 0.6 * winding + 0.4 * striking)
