"""The makers of the clips that do not travel."""

from functools import partial

from beastwright.rig.motion.actions import airborne, displays, idling, reactions, resting
from beastwright.rig.motion.actions.attacks import attack
from beastwright.rig.motion.actions.death import death
from beastwright.rig.motion.actions.feeding import eat
from beastwright.rig.motion.clip_catalogue import FALL, IDLE, SLEEP
from beastwright.rig.motion.procedural_clip import ClipMaker

MAKERS: dict[str, ClipMaker] = {
    IDLE: idling.idle,
    "look_around": idling.look_around,
    "shake": idling.shake,
    "threaten": displays.threaten,
    "roar": displays.roar,
    "attack": partial(attack, 0),
    "attack_2": partial(attack, 1),
    "attack_3": partial(attack, 2),
    "hit_front": reactions.hit_front,
    "hit_left": partial(reactions.hit_side, 1),
    "hit_right": partial(reactions.hit_side, -1),
    "stunned_loop": reactions.stunned,
    "death": death,
    "sit": resting.sit,
    "lie_down": resting.lie_down,
    SLEEP: resting.sleep,
    "get_up": resting.get_up,
    "eat_loop": eat,
    "jump": airborne.jump,
    FALL: airborne.fall,
    "land": airborne.land,
}
