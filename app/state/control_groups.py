"""How a rig's controls are arranged in the control panel."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from beastwright.core.anatomy.body import ChainType, side_of
from beastwright.rig.controls.control import Control, ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.viewer.tools.rig_handles import chain_title

_TABS = {
    "Arms": (ChainType.ARM, ChainType.TENTACLE),
    "Legs": (ChainType.LEG,),
    "Wings": (ChainType.WING, ChainType.FIN),
    "Spine": (ChainType.HEAD, ChainType.NECK, ChainType.SPINE, ChainType.TAIL),
}


@dataclass
class ControlGroup:
    """Some controls, and below them a choice of one of its inner groups."""

    title: str
    controls: list[int] = field(default_factory=list)
    inner: list["ControlGroup"] = field(default_factory=list)
    side: str = ""
    tip: str = ""
    chosen: int = 0

    def lead_to(self, control: int) -> bool:
        """Chooses the inner groups that hold a control, if any does."""
        for index, group in enumerate(self.inner):
            if group.lead_to(control):
                self.chosen = index
                return True
        return control in self.controls

    def shows(self, control: int) -> bool:
        return control in self.controls or (bool(self.inner) and self.inner[self.chosen].shows(control))

    def every_control(self) -> Iterator[int]:
        yield from self.controls
        for group in self.inner:
            yield from group.every_control()


def tabs_of(rig: ControlRig) -> list[ControlGroup]:
    """There is a tab only where the creature has parts for it. Main comes first."""
    by_chain: dict[str, list[int]] = {}
    for number, control in enumerate(rig.controls):
        if control.kind is not ControlType.SHAPE:
            by_chain.setdefault(_home(rig, control), []).append(number)
    tabs = [ControlGroup("Main", by_chain[""])]
    for title, roles in _TABS.items():
        chains = [name for role in roles for name in sorted(rig.members) if rig.members[name].role is role]
        if groups := [group for chain in chains for group in _groups(rig, chain, by_chain)]:
            present = {rig.members[chain].role for chain in chains}
            tabs.append(ControlGroup(title if roles[0] in present else roles[1].title() + "s", inner=groups))
    return tabs


def _home(rig: ControlRig, control: Control) -> str:
    """The head's group has all that aims it, and its jaw and ears."""
    if control.name in ("head", "head_turn") or (control.chain and rig.members[control.chain].role is ChainType.JAW):
        return "head"
    return control.chain


def _groups(rig: ControlRig, chain: str, by_chain: dict[str, list[int]]) -> list[ControlGroup]:
    role, side, tip = rig.members[chain].role, side_of(chain), chain_title(rig, chain)
    title = tip.removeprefix("Left ").removeprefix("Right ").removesuffix(" leg").capitalize() + side.replace("_", " ")
    carried = [name for name, member in rig.members.items() if member.parent == chain]
    if role is ChainType.HEAD:
        ears = [name for name in carried if rig.members[name].role is ChainType.EAR]
        return [
            ControlGroup(
                title,
                by_chain[chain],
                [ControlGroup(chain_title(rig, ear), by_chain[ear], [], ear[-2:]) for ear in ears],
            )
        ]
    own = _split(rig, title, by_chain[chain], side, tip)
    if role not in (ChainType.ARM, ChainType.WING):
        return [own]
    word = "Finger" if role is ChainType.ARM else "Rib"
    digits = [
        _split(
            rig, f"{word} {number}" if len(carried) < 6 else str(number), by_chain[name], side, chain_title(rig, name)
        )
        for number, name in enumerate(carried, 1)
    ]
    if role is ChainType.WING:
        return [own, ControlGroup(title.replace("Wing", "Ribs"), [], digits, side, f"{tip}: its trailing chains")]
    hand = [i for i in own.controls if rig.controls[i].joint == rig.limbs[chain].bones.stop and not rig.offsets[i]]
    arm = ControlGroup(title, [i for i in own.controls if i not in hand], own.inner, side, tip)
    return [arm, ControlGroup(title.replace("Arm", "Hand"), hand, digits, side, f"{tip}: its hand")]


def _split(rig: ControlRig, title: str, controls: list[int], side: str, tip: str) -> ControlGroup:
    """Groups a chain's chief controls, with an inner group for each of its finer handles."""
    chief: list[int] = []
    finer: dict[str, list[int]] = {}
    for number in sorted(controls, key=lambda number: rig.controls[number].kind is ControlType.POLE):
        control = rig.controls[number]
        key = control.handle.removesuffix(" twist")
        if control.fine and key not in ("Tip", "Twist"):
            finer.setdefault(key, []).append(number)
        else:
            chief.append(number)
    short = len(finer) > 4
    inner = [ControlGroup(key.split()[-1] if short else key, numbers, [], side, key) for key, numbers in finer.items()]
    return ControlGroup(title, chief, inner, side, tip)
