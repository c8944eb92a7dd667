"""What each role of chain is called in the physics options, among the pose handles and in the control panel."""

from typing import NamedTuple

from beastwright.core.anatomy.body import ChainType


class RoleNames(NamedTuple):
    part: str
    """The physics options call it this. Without a name, it rides rigidly on what carries it."""
    tab: str
    """The control panel has it on this tab, unless it is listed under its carrier."""
    group: str = ""
    """Its handles are shown and hidden under this name. Without one, the plural of the chain's own noun is used."""
    belongs_to: ChainType | None = None
    """On a carrier of this role, it is named and listed as a part of that carrier."""


ROLES = {
    ChainType.HEAD: RoleNames("head", "Heads", "Head", ChainType.NECK),
    ChainType.NECK: RoleNames("head", "Heads", "Head"),
    ChainType.SPINE: RoleNames("body", "Spine", "Spine"),
    ChainType.TORSO: RoleNames("body", "Spine", "Spine"),
    ChainType.JAW: RoleNames("head", "Other", belongs_to=ChainType.HEAD),
    ChainType.EAR: RoleNames("ears", "Other", belongs_to=ChainType.HEAD),
    ChainType.TAIL: RoleNames("tail", "Spine", "Tail"),
    ChainType.LEG: RoleNames("legs", "Legs"),
    ChainType.ARM: RoleNames("arms", "Arms"),
    ChainType.FINGER: RoleNames("", "Arms", belongs_to=ChainType.ARM),
    ChainType.WING: RoleNames("wings", "Wings"),
    ChainType.TRAILING: RoleNames("", "Wings", "Wing ribs", ChainType.WING),
    ChainType.FIN: RoleNames("fins", "Wings"),
    ChainType.TENTACLE: RoleNames("tentacles", "Arms"),
    ChainType.APPENDAGE: RoleNames("appendages", "Other", belongs_to=ChainType.HEAD),
    ChainType.LOBE: RoleNames("appendages", "Other", belongs_to=ChainType.HEAD),
}
"""A tab lists its chains in this order."""
