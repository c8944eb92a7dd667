"""Counts a genome's parts and joints, copies included, and checks them against the limits."""

from collections import Counter, defaultdict

from beastwright.core.anatomy.part_definition import no_chains
from beastwright.core.anatomy.parts.carried_torso import CARRIED_TORSO, bone_count
from beastwright.core.anatomy.parts.head.eyes import EYE
from beastwright.core.anatomy.parts.head.placement import HEAD
from beastwright.core.anatomy.parts.tail import TAIL
from beastwright.core.anatomy.plan import is_usual
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.sockets import Instance
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.part import Part
from beastwright.core.genes.part_cache import cached_by_part
from beastwright.core.records import replace

MAX_JOINTS = 1024
MAX_DEPTH = 4
"""A part may be carried by a chain of at most this many others, not counting torsos."""
_MOST = {"joint": MAX_JOINTS, "part": 400, "head": 9, "tail": 27}
_MOST_TAILS_ON_TORSOS, _MOST_EYES_ON_A_PART = 9, 12
_SPINE_JOINTS = 1 + 7  # The root counts too.
_UNNAMED = Instance(Part({}, {}), "", "", "", "", "", False)


def census(root: Part) -> Counter[str]:
    """Count each type by name, as an artist would: a pair is 2. `joint` and `part` are totals."""
    return Counter(_census(root))


@cached_by_part(128)
def _census(root: Part) -> dict[str, int]:
    counts = defaultdict[str, int](int, joint=_SPINE_JOINTS, torso=1)
    _count_on(root, root, "", 1, 1, counts)
    _count_on(root, root.one("torso"), "torso", 1, 1, counts)
    for torso in root.many(CARRIED_TORSO.name):
        counts["torso"] += 1
        counts["joint"] += bone_count(torso) + 1
        _count_on(root, torso, "", 1, 1, counts)
    return counts


def excess(root: Part) -> str | None:
    """Say which limit the creature is over, and what to do about it."""
    counts = census(root)
    if counts["depth"] > MAX_DEPTH:
        return too_deep()
    if counts["joint"] > MAX_JOINTS:
        return too_many_joints()
    limits = (
        (counts["part"], _MOST["part"], "parts"),
        (counts["head"], _MOST["head"], "heads"),
        (counts["tail"], _MOST["tail"], "tails and forks"),
        (counts["tails on torsos"], _MOST_TAILS_ON_TORSOS, "tails"),
        (counts["eyes on a part"], _MOST_EYES_ON_A_PART, "eyes on one part"),
    )
    for count, most, what in limits:
        if count > most:
            return f"the creature has {count:,} {what}, and the limit is {most}; use fewer parts or copies."
    return None


def too_deep() -> str:
    return f"parts are carried on each other more than {MAX_DEPTH} deep; attach one nearer to the torso."


def too_many_joints() -> str:
    return f"the creature is over the limit of {MAX_JOINTS:,} joints; use fewer limbs or segments."


def _count_on(root: Part, carrier: Part, home: str, carriers: int, depth: int, counts: dict[str, int]) -> None:
    """Add what `carriers` copies of one part carry."""
    somites, eyes = int(carrier.values.get("somites", 1)), 0
    for name, parts in carrier.parts.items():
        definition = DEFINITIONS.get(name)
        for part in parts if definition else ():
            assert definition
            usual = is_usual(definition, part, home, carrier is root)
            each = copy_count(part)
            if definition is EYE:
                each *= int(part["pairs"]) if usual and not eyes else 1
                eyes += each
            copies = carriers * each * (1 if usual and definition.at_end else somites)
            counts[name] += copies
            counts["part"] += copies
            if definition.chains is not no_chains:
                for chain in definition.chains(replace(_UNNAMED, part=part, type_name=name, usual=usual), root):
                    counts["joint"] += copies * (len(chain.bones) + 1)
            counts["depth"] = max(counts["depth"], depth)
            if definition is TAIL and not home:
                counts["tails on torsos"] += copies
            if definition.type.fleshy and depth <= MAX_DEPTH:
                _count_on(root, part, name, copies, depth + 1, counts)
            if definition is HEAD and depth <= MAX_DEPTH:
                _count_on(root, root.one("neck"), "neck", copies, depth + 1, counts)
    counts["eyes on a part"] = max(counts["eyes on a part"], eyes)
