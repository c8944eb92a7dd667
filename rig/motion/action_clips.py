"""The makers of the clips that do not travel."""

from beastwright.rig.motion import actions
from beastwright.rig.motion.attack import attack
from beastwright.rig.motion.clip_catalogue import IDLE
from beastwright.rig.motion.procedural_clip import ClipMaker

MAKERS: dict[str, ClipMaker] = {
    IDLE: actions.idle,
    "look_around": actions.look_around,
    "attack": attack,
    "roar": actions.roar,
    "jump": actions.jump,
    "lie_down": actions.lie_down,
}
