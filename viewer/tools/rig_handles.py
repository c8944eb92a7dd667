"""Lists and names the handles of a control rig, and decides which are visible."""

from collections.abc import Collection
from dataclasses import dataclass

from beastwright.core.anatomy.body import ChainType, side_of
from beastwright.core.vectors import Floats
from beastwright.rig.chain_roles import ROLES
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.viewer.tools.chain_titles import chain_title, is_only_head, plural, titles_of

SIDE_COLOURS = {"_L": "#3f8cff", "_R": "#ff5347", "": "#ffc933"}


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
        group = _group(rig, chain) if chain else "Body"
        move, turn = controls.get(True), controls.get(False)
        rig_handles.append(RigHandle(chain, label, group, move, turn, main.fine, main.mode))
    return rig_handles


def _group(rig: ControlRig, chain: str) -> str:
    title = titles_of(rig)[chain]
    named = title.owner if title.owner and rig.members[title.owner].role is ChainType.HEAD else chain
    return ROLES[rig.members[named].role].group or plural(title.noun)


def handle_title(rig: ControlRig, rig_handle: RigHandle) -> str:
    chain, label = rig_handle.chain, rig_handle.label
    role = rig.members[chain].role if chain else None
    if role is None or (role is ChainType.SPINE and not rig_handle.fine):
        return label
    if role is ChainType.NECK and not rig_handle.fine:  # The handle at the end of a neck is its head's.
        return chain_title(rig, next(head.chain for head in rig.heads if head.neck == chain))
    if is_only_head(rig, chain):
        return label
    whole = chain_title(rig, chain)
    return (
        whole if role is ChainType.JAW or label.lower() == titles_of(rig)[chain].noun else f"{whole}: {label.lower()}"
    )


def visible_handles(
    rig: ControlRig,
    rig_handles: list[RigHandle],
    values: Floats,
    selected: RigHandle | None,
    hidden: Collection[str],
    every: bool,
) -> list[RigHandle]:
    """A selected arm or wing also shows the tips of its fingers or ribs.

    Of several heads, only the selected one shows its jaw, ears and the like.
    """
    titles, heads = titles_of(rig), {head.neck: head.chain for head in rig.heads}
    chosen = selected.chain if selected else ""

    def limb(chain: str) -> str:
        return heads.get(chain) or (chain and titles[chain].owner) or chain

    def shows(rig_handle: RigHandle) -> bool:
        if rig_handle.mode and values[rig.limbs[rig_handle.chain].blend, 0] == (rig_handle.mode == "ik"):
            return False
        chain = rig_handle.chain
        if every or chain == chosen:
            return True
        if rig_handle.fine:
            return rig_handle.label == "Tip" and limb(chain) == limb(chosen)
        return len(heads) < 2 or not chain or titles[chain].owner not in heads.values() or limb(chain) == limb(chosen)

    return [rig_handle for rig_handle in rig_handles if rig_handle.group not in hidden and shows(rig_handle)]
