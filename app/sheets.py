"""How a rig's controls are arranged in the control panel. It knows nothing of Qt."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from beastwright.core.anatomy.body import Role
from beastwright.rig.controls.control import Control, Kind
from beastwright.rig.controls.rig import Rig
from beastwright.viewer.knobs import chain_title, side_of

_TABS = {
    "Arms": (Role.ARM, Role.TENTACLE),
    "Legs": (Role.LEG,),
    "Wings": (Role.WING, Role.FIN),
    "Spine": (Role.HEAD, Role.NECK, Role.SPINE, Role.TAIL),
}


@dataclass
class Sheet:
    """Some controls, and below them a choice of one of its inner sheets."""

    title: str
    controls: list[int] = field(default_factory=list)
    inner: list["Sheet"] = field(default_factory=list)
    side: str = ""
    tip: str = ""
    chosen: int = 0

    def lead_to(self, control: int) -> bool:
        """Choose the inner sheets that hold a control, if any does."""
        for index, sheet in enumerate(self.inner):
            if sheet.lead_to(control):
                self.chosen = index
                return True
        return control in self.controls

    def shows(self, control: int) -> bool:
        return control in self.controls or (bool(self.inner) and self.inner[self.chosen].shows(control))

    def every_control(self) -> Iterator[int]:
        yield from self.controls
        for sheet in self.inner:
            yield from sheet.every_control()


def tabs_of(rig: Rig) -> list[Sheet]:
    """Only those that the creature has parts for. Main comes first."""
    by_chain: dict[str, list[int]] = {}
    for number, control in enumerate(rig.controls):
        if control.kind is not Kind.SHAPE:
            by_chain.setdefault(_home(rig, control), []).append(number)
    tabs = [Sheet("Main", by_chain[""])]
    for title, roles in _TABS.items():
        chains = [name for role in roles for name in sorted(rig.members) if rig.members[name].role is role]
        if sheets := [sheet for chain in chains for sheet in _sheets(rig, chain, by_chain)]:
            present = {rig.members[chain].role for chain in chains}
            tabs.append(Sheet(title if roles[0] in present else roles[1].title() + "s", inner=sheets))
    return tabs


def _home(rig: Rig, control: Control) -> str:
    """The head's sheet has all that aims it, and its jaw and ears."""
    if control.name in ("head", "head_turn") or (control.chain and rig.members[control.chain].role is Role.JAW):
        return "head"
    return control.chain


def _sheets(rig: Rig, chain: str, by_chain: dict[str, list[int]]) -> list[Sheet]:
    role, side, tip = rig.members[chain].role, side_of(chain), chain_title(rig, chain)
    title = tip.removeprefix("Left ").removeprefix("Right ").removesuffix(" leg").capitalize() + side.replace("_", " ")
    carried = [name for name, member in rig.members.items() if member.parent == chain]
    if role is Role.HEAD:
        ears = [name for name in carried if rig.members[name].role is Role.EAR]
        return [
            Sheet(title, by_chain[chain], [Sheet(chain_title(rig, ear), by_chain[ear], [], ear[-2:]) for ear in ears])
        ]
    own = _split(rig, title, by_chain[chain], side, tip)
    if role not in (Role.ARM, Role.WING):
        return [own]
    word = "Finger" if role is Role.ARM else "Rib"
    digits = [
        _split(
            rig, f"{word} {number}" if len(carried) < 6 else str(number), by_chain[name], side, chain_title(rig, name)
        )
        for number, name in enumerate(carried, 1)
    ]
    if role is Role.WING:
        return [own, Sheet(title.replace("Wing", "Ribs"), [], digits, side, f"{tip}: its trailing chains")]
    hand = [i for i in own.controls if rig.controls[i].joint == rig.limbs[chain].bones.stop and not rig.offsets[i]]
    arm = Sheet(title, [i for i in own.controls if i not in hand], own.inner, side, tip)
    return [arm, Sheet(title.replace("Arm", "Hand"), hand, digits, side, f"{tip}: its hand")]


def _split(rig: Rig, title: str, controls: list[int], side: str, tip: str) -> Sheet:
    """A chain's chief controls, and an inner sheet for each of its finer handles."""
    chief: list[int] = []
    finer: dict[str, list[int]] = {}
    for number in sorted(controls, key=lambda number: rig.controls[number].kind is Kind.POLE):
        control = rig.controls[number]
        key = control.handle.removesuffix(" twist")
        if control.fine and key not in ("Tip", "Twist"):
            finer.setdefault(key, []).append(number)
        else:
            chief.append(number)
    short = len(finer) > 4
    inner = [Sheet(key.split()[-1] if short else key, numbers, [], side, key) for key, numbers in finer.items()]
    return Sheet(title, chief, inner, side, tip)
