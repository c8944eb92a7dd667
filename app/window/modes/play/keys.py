"""The keys that steer a creature."""

from collections.abc import Set

from PySide6.QtCore import Qt

from beastwright.rig.play.character import JUMP
from beastwright.rig.play.steering import Steering

_FORWARD, _BACK = {Qt.Key.Key_W, Qt.Key.Key_Up}, {Qt.Key.Key_S, Qt.Key.Key_Down}
_LEFT, _RIGHT = {Qt.Key.Key_A, Qt.Key.Key_Left}, {Qt.Key.Key_D, Qt.Key.Key_Right}
_RUN, _SNEAK = Qt.Key.Key_Shift, Qt.Key.Key_X
ACTION_KEYS: dict[int, str] = {
    Qt.Key.Key_Space: JUMP,
    Qt.Key.Key_Q: "attack",
    Qt.Key.Key_E: "attack_2",
    Qt.Key.Key_R: "attack_3",
    Qt.Key.Key_T: "roar",
}
PLAY_KEYS = frozenset({*_FORWARD, *_BACK, *_LEFT, *_RIGHT, _RUN, _SNEAK, *ACTION_KEYS})
LEGEND = (
    ("W A S D", "Steer"),
    ("Shift", "Run"),
    ("X", "Sneak"),
    ("Space", "Jump"),
    ("Q E R", "Attack"),
    ("T", "Roar"),
)


def steering_of(held: Set[int]) -> Steering:
    def axis(positive: Set[int], negative: Set[int]) -> float:
        return float(bool(held & positive)) - bool(held & negative)

    return Steering(axis(_FORWARD, _BACK), axis(_LEFT, _RIGHT), _RUN in held, _SNEAK in held)
