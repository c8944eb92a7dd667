"""How a rig's controls are arranged in the control panel."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from beastwright.core.anatomy.body import ChainType, side_of
from beastwright.core.anatomy.facial_features import TORSO_MORPHS
from beastwright.rig.chain_roles import ROLES
from beastwright.rig.controls.control import ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.viewer.tools.chain_titles import chain_title, plural, titles_of

FACE = "Face"
_TABS = ("Arms", "Legs", "Wings", "Spine", "Heads", "Other")
_MOST_NAMED = 12  # On a tab with more groups than this, all of one noun, only their numbers and sides are shown.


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
    """There is a tab only where the creature has parts for it. Main comes first, and Face last.

    A lone head is with the spine.
    A tab of one kind of chain is named after it, unless every tab is present and there is no room.
    """
    by_chain, titles = _controls_by_chain(rig), titles_of(rig)
    chains: dict[str, list[str]] = {tab: [] for tab in _TABS}
    for role, names in ROLES.items():
        tab = "Spine" if names.tab == "Heads" and len(rig.heads) == 1 else names.tab
        chains[tab] += [name for name, title in titles.items() if rig.members[name].role is role and not title.owner]
    tabs = [ControlGroup("Main", by_chain[""])]
    for tab, listed in chains.items():
        groups = [group for chain in listed for group in _groups(rig, chain, by_chain)]
        nouns = list(dict.fromkeys(titles[chain].noun for chain in listed))
        if len(nouns) == 1 and len(listed) == len(groups) > _MOST_NAMED:
            groups = [replace(group, title=group.title.partition(" ")[2]) for group in groups]
        if groups:
            by_noun = len(nouns) == 1 and tab != "Spine" and sum(map(bool, chains.values())) < len(_TABS)
            tabs.append(ControlGroup(plural(nouns[0]) if by_noun else tab, inner=groups))
    return [*tabs, _face_tab(rig)]


def _face_tab(rig: ControlRig) -> ControlGroup:
    """Of several heads, each has an inner group. They share the torso's morph targets."""
    faces, shared = rig.face.faces, [rig.index[name] for name in TORSO_MORPHS]
    if len(faces) == 1:
        return ControlGroup(FACE, list(rig.face.controls))
    heads = []
    for head, controls, *_ in faces:
        title = titles_of(rig)[head].own.capitalize() + side_of(head).replace("_", " ")
        own = [control for control in controls.values() if control not in shared]
        heads.append(ControlGroup(title, own, [], side_of(head), chain_title(rig, head)))
    return ControlGroup(FACE, shared, heads)


def _controls_by_chain(rig: ControlRig) -> dict[str, list[int]]:
    """A head's list has all that aims it, and its jaw."""
    homes = {number: head.chain for head in rig.heads for number in (head.move, head.turn)}
    homes |= {jaw: owner for jaw in rig.jaws if (owner := titles_of(rig)[rig.controls[jaw].chain].owner)}
    by_chain: dict[str, list[int]] = {}
    for number, control in enumerate(rig.controls):
        if control.kind is not ControlType.SHAPE and number not in rig.face.controls:
            by_chain.setdefault(homes.get(number, control.chain), []).append(number)
    return by_chain


def _groups(rig: ControlRig, chain: str, by_chain: dict[str, list[int]]) -> list[ControlGroup]:
    titles, (role, parent, *_), side = titles_of(rig), rig.members[chain], side_of(chain)
    title, tip = titles[chain].own.removesuffix(" leg").capitalize() + side.replace("_", " "), chain_title(rig, chain)
    if parent and parent != "spine" and role is not ChainType.HEAD:
        tip += f", on the {chain_title(rig, parent).lower()}"
    carried = [name for name, each in titles.items() if each.owner == chain and name in by_chain]
    if role is ChainType.HEAD:
        features = [
            _split(rig, titles[name].sided.capitalize(), by_chain[name], side_of(name), chain_title(rig, name))
            for name in carried
        ]
        return [ControlGroup(title, by_chain[chain], features, side, tip)]
    own = _split(rig, title, by_chain[chain], side, tip)
    if role not in (ChainType.ARM, ChainType.WING):
        return [own]
    digits = [
        _split(
            rig,
            titles[name].own.capitalize() if len(carried) < 6 else str(number),
            by_chain[name],
            side,
            chain_title(rig, name),
        )
        for number, name in enumerate(carried, 1)
    ]
    if role is ChainType.WING:
        ribs = ControlGroup(title.replace("Wing", "Ribs"), [], digits, side, f"{tip}: its trailing chains")
        return [own, ribs] if digits else [own]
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
