"""The three attacks of a body, each with another of its weapons."""

from collections.abc import Callable

from beastwright.core.anatomy.body import ChainType
from beastwright.rig.motion.actions import body_blows, limb_blows
from beastwright.rig.motion.actions.character import free_wings, is_arthropod, is_erect, is_soft, is_sting, seconds_of
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import begin, finish
from beastwright.rig.motion.procedural_clip import ProceduralClip

_BLOWS: dict[str, Callable[[ControlCurves], None]] = {
    "bite": body_blows.bite,
    "horns": body_blows.gore,
    "sting": body_blows.sting,
    "tail": body_blows.whip_tail,
    "slam": body_blows.slam,
    "barge": body_blows.barge,
    "spin": body_blows.spin,
    "claws": limb_blows.slash,
    "pincers": limb_blows.pinch,
    "paw": limb_blows.swipe_paw,
    "forelegs": limb_blows.stamp,
    "hind kick": limb_blows.buck,
    "kick": limb_blows.kick,
    "wings": limb_blows.buffet,
    "tentacles": limb_blows.lash,
}
_LONG_TAIL, _LONG_STING = 1.1, 1.5  # relative to the torso


def weapons_of(metrics: BodyMetrics) -> list[str]:
    """Return what it can fight with, best first. Any body can slam, barge and spin."""
    members, legs, soft = metrics.rig.members.values(), metrics.legs, is_soft(metrics)
    pincers = any(member.style == "pincer" and member.parent in metrics.arms for member in members)
    arms = bool(metrics.arms.keys() - metrics.touching_limbs) and not pincers
    horned = any(head.horned for head in metrics.heads)
    jaws = bool(metrics.mouths) or any(head.jaws for head in metrics.heads)
    tentacled, stands = bool(metrics.having(ChainType.TENTACLE)), metrics.bridged and not metrics.long_bodied
    ranked = (
        (
            "sting",
            bool(legs) and any(is_sting(tail) and tail.length > _LONG_STING * metrics.torso for tail in metrics.tails),
        ),
        ("pincers", pincers),
        ("tentacles", tentacled and (soft or not metrics.heads)),
        ("claws", arms and (is_erect(metrics) or bool(metrics.front_torsos) or metrics.upright)),
        ("horns", horned and (metrics.hoofed or is_erect(metrics))),
        ("forelegs", metrics.hoofed and stands),
        ("hind kick", metrics.hoofed and stands),
        ("slam", arms and is_erect(metrics)),
        ("bite", jaws),
        ("tentacles", tentacled),
        ("forelegs", is_arthropod(metrics)),
        ("paw", metrics.bridged and not is_arthropod(metrics)),
        ("kick", bool(legs) and not metrics.bridged and len(legs.names if legs else ()) > 1),
        ("tail", any(tail.length > _LONG_TAIL * metrics.torso and not is_sting(tail) for tail in metrics.tails)),
        ("claws", arms),
        ("wings", bool(free_wings(metrics))),
        ("horns", horned),
        ("slam", True),
        ("spin", soft),
        ("barge", True),
        ("spin", True),
    )
    return list(dict.fromkeys(name for name, has in ranked if has))


def attack(rank: int, metrics: BodyMetrics) -> ProceduralClip:
    """A `rank` of 0 uses its best weapon. The clip is titled with that weapon."""
    weapon = weapons_of(metrics)[rank]
    curves = begin(metrics, seconds_of(metrics, 1.9 if weapon == "bite" and metrics.heads[1:] else 1.5), 32)
    _BLOWS[weapon](curves)
    return finish(curves, weapon)
