"""Lists and names the handles of a control rig, and decides which are visible."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from beastwright.core.anatomy.body import ChainType, side_of
from beastwright.core.vectors import Floats
from beastwright.rig.controls.control_rig import ControlRig

SIDE_COLOURS = {"_L": "#3f8cff", "_R": "#ff5347", "": "#ffc933"}
_SIDES = {"_L": "left ", "_R": "right ", "": ""}
_GROUPS = {
    ChainType.SPINE: "Spine",
    ChainType.NECK: "Head",
    ChainType.HEAD: "Head",
    ChainType.JAW: "Head",
    ChainType.EAR: "Head",
    ChainType.TAIL: "Tail",
    ChainType.LEG: "Legs",
    ChainType.ARM: "Arms",
    ChainType.FINGER: "Fingers",
    ChainType.WING: "Wings",
    ChainType.TRAILING: "Wing ribs",
    ChainType.FIN: "Fins",
    ChainType.TENTACLE: "Tentacles",
}
_QUADRUPED = {"leg1": "hind leg", "leg2": "front leg"}
_CARRIED = (ChainType.FINGER, ChainType.TRAILING)


@dataclass(frozen=True)
class RigHandle:
    chain: str
    label: str
    group: str
    move: int | None
    turn: int | None
    fine: bool  # It shows only while its limb is selected.
    mode: str

    @property
    def controls(self) -> list[int]:
        return [control for control in (self.move, self.turn) if control is not None]

    @property
    def side(self) -> str:
        return side_of(self.chain)


def rig_handles_of(rig: ControlRig) -> list[RigHandle]:
    shared: dict[tuple[str, str], dict[bool, int]] = {}
    for number, control in enumerate(rig.controls):
        if control.handle:
            shared.setdefault((control.chain, control.handle), {})[control.kind.unit == "m"] = number
    rig_handles = []
    for (chain, label), controls in shared.items():
        main = rig.controls[controls[max(controls)]]
        group = _GROUPS[rig.members[chain].role] if chain else "Body"
        move, turn = controls.get(True), controls.get(False)
        rig_handles.append(RigHandle(chain, label, group, move, turn, main.fine, main.mode))
    return rig_handles


def chain_title(rig: ControlRig, chain: str) -> str:
    """Returns a title such as `Left arm 2, finger 1`. A single pair has no number."""
    side = side_of(chain)
    stem = chain.removesuffix(side).replace("trailing", "rib")
    if stem in _QUADRUPED and f"leg2{side}" in rig.members and f"leg3{side}" not in rig.members:
        stem = _QUADRUPED[stem]
    elif f"{chain.partition('1')[0]}2{side}" not in rig.members:
        stem = re.sub(r"^([a-z]+)1", r"\1", stem)
    return (_SIDES[side] + re.sub(r"(\d+)", r" \1", stem).replace("_", ", ")).capitalize()


def handle_title(rig: ControlRig, rig_handle: RigHandle) -> str:
    whole = chain_title(rig, rig_handle.chain)
    if rig_handle.label.lower() in whole.lower():
        return whole
    if rig_handle.side or rig_handle.fine or rig_handle.label == "Tip":
        return f"{whole}: {rig_handle.label.lower()}"
    return rig_handle.label


def visible_handles(
    rig: ControlRig,
    rig_handles: list[RigHandle],
    values: Floats,
    selected: RigHandle | None,
    hidden: Collection[str],
    every: bool,
) -> list[RigHandle]:
    """A selected arm or wing also shows the tips of its fingers or ribs."""

    def limb(chain: str) -> str | None:
        return rig.members[chain].parent if chain and rig.members[chain].role in _CARRIED else chain

    def shows(rig_handle: RigHandle) -> bool:
        if rig_handle.mode and values[rig.limbs[rig_handle.chain].blend, 0] == (rig_handle.mode == "ik"):
            return False
        if every or not rig_handle.fine:
            return True
        chosen = selected.chain if selected else ""
        return rig_handle.chain == chosen or (rig_handle.label == "Tip" and limb(rig_handle.chain) == limb(chosen))

    return [rig_handle for rig_handle in rig_handles if rig_handle.group not in hidden and shows(rig_handle)]
