"""What each type of part declares: its genes, how it grows, and the names of its chains."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.sockets import Candidate, ChainNames, Growth, Host, Instance, Socket
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part


def no_chains(instance: Instance, creature: Part) -> list[ChainNames]:
    return []


@dataclass(frozen=True, eq=False)
class PartDefinition:
    """A definition holds all that is particular to one type of part that can be attached anywhere."""

    type: PartType
    home: str
    """This names the type under which its genes are listed: `head`, `neck`, `tail`, `torso`, or none for the root."""
    grow: Callable[[Instance, Socket], Growth]
    """Grow one copy at a socket, in the body's space. The roles of its chains decide their controls and motion."""
    chains: Callable[[Instance, Part], Iterable[ChainNames]] = no_chains
    """Name the chains that `grow` makes, given the genome's root."""
    lay_out: Callable[[Sequence[Instance], Host], list[tuple[Instance, Candidate]]] | None = None
    """Lay out the copies that are at home and attached as usual."""
    grown_by_host: bool = False
    """The host's own module grows those copies. With neither this nor `lay_out`, every copy is grown at a socket."""
    is_usual: Callable[[Part], bool] | None = None
    """Say whether a part is attached as usual. Without this, it is if its attachment genes are unset."""
    stem: str = ""
    """Chains are named this, and not after the type."""
    at_end: bool = False
    """Its usual copies fan out from one end of a torso, and are placed before any limb."""
    lettered: bool = False
    """The first copy has no number, and later ones have letters: `tail`, `tail_b`."""


def segment_names(role: ChainType, identity: str, part: Part, name: str, bone_stem: str) -> ChainNames:
    """Name a chain that has a bone for each of a part's segments."""
    bones = [(f"{identity}/{each.identity}", f"{bone_stem}{i}") for i, each in enumerate(part.many("segment"), 1)]
    return ChainNames(role, identity, name, bones)


def one_bone(role: ChainType, instance: Instance, creature: Part) -> list[ChainNames]:
    """Name a chain of one bone, which has the chain's name."""
    return [ChainNames(role, instance.identity, instance.stem, [(instance.identity, instance.stem)])]


def usual_parts(owner: Part, kind: PartType) -> list[Part]:
    return [part for part in owner.many(kind.name) if kind.is_usual(part)]
