"""Expands a genome's tree into the copies that its symmetries make, and names them, without building anything."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beastwright.core.anatomy.body import ChainType, numbered
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.carried_torso import CARRIED_TORSO, bone_count, is_rear
from beastwright.core.anatomy.parts.head.eyes import EYE
from beastwright.core.anatomy.parts.head.placement import HEAD
from beastwright.core.anatomy.parts.leg_layout import LEG
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.sockets import ChainNames, Instance
from beastwright.core.anatomy.symmetry import angles_of, copy_count, fan, fan_angle, on_midline, symmetry_of
from beastwright.core.genes.part import Part

_LETTERS = "bcdefghijkmnopqstuvwxyz"  # Other programs take a final l or r for a side.


class PlannedTorso(NamedTuple):
    """This is a torso that another carries."""

    part: Part
    name: str
    host: str


class Plan(NamedTuple):
    torsos: list[PlannedTorso]
    instances: list[Instance]
    """A host comes before what it carries."""


class _Carrier(NamedTuple):
    part: Part
    home: str
    """Types with this home may be attached as usual."""
    name: str
    """This is its chain's name."""
    identity: str = ""
    side: str = ""
    centred: bool = True


class _Copy(NamedTuple):
    part: Part
    usual: bool
    around: float
    copies: int
    tag: str
    """This tells it from the part's other copies."""
    rank: int
    paired: bool


def plan_of(root: Part) -> Plan:
    """A usual head of the first torso grows from the foremost torso, and a usual tail from the hindmost."""
    ends, torsos = {"head": "spine", "tail": "spine"}, []
    for number, part in enumerate(root.many(CARRIED_TORSO.name), 1):
        end = "tail" if is_rear(part) else "head"
        torsos.append(PlannedTorso(part, f"torso{number}", ends[end]))
        ends[end] = torsos[-1].name
    carriers = [_Carrier(root, "", "spine"), _Carrier(root.one("torso"), "torso", "spine")]
    carriers += [_Carrier(torso.part, "", torso.name) for torso in torsos]
    instances, numbers = [], Counter[str]()
    for carrier in carriers:  # The list grows as hosts are found.
        for type_name, definition in DEFINITIONS.items():
            copies = _copies(carrier, definition, carrier.part is root) if type_name in carrier.part.parts else []
            for copy in copies:
                if copy.usual and definition.grown_by_host:
                    continue
                numbers[type_name] += 1
                moved = carrier.part is root and copy.usual and definition.at_end
                centred = carrier.centred and on_midline(copy.around) and not copy.part.values.get("twist")
                instance = Instance(
                    copy.part, type_name, _stem(definition, numbers[type_name]), "_L" if copy.paired else carrier.side,
                    ends[type_name] if moved else carrier.name, f"{carrier.identity}/{copy.part.identity}{copy.tag}",
                    copy.usual, copy.around, centred, copy.copies, copy.rank, max(each.rank for each in copies),
                )  # fmt: skip
                instances.append(instance)
                if definition.type.fleshy:
                    carriers.append(
                        _Carrier(copy.part, type_name, instance.name, instance.identity, instance.side, centred)
                    )
                if definition is HEAD:
                    name = instance.name.replace("head", "neck")
                    carriers.append(carriers[-1]._replace(part=root.one("neck"), home="neck", name=name))
    return Plan(torsos, instances)


def is_usual(definition: PartDefinition, part: Part, carrier_home: str, on_root: bool) -> bool:
    """Return whether a part is placed by its type's own layout, or by its host, and not at a socket."""
    if definition.home != carrier_home or not (definition.lay_out or definition.grown_by_host):
        return False
    if definition.grown_by_host and not definition.home and not on_root:
        return False
    return (definition.is_usual or definition.type.is_usual)(part)


def _copies(carrier: _Carrier, definition: PartDefinition, on_root: bool) -> list[_Copy]:
    """List the copies of one type on a carrier, in the order in which they are numbered."""
    parts, somites = carrier.part.many(definition.type.name), int(carrier.part.values.get("somites", 1))
    usual = [is_usual(definition, part, carrier.home, on_root) for part in parts]
    if definition is EYE:  # A head has room for one set of eyes in the usual place.
        usual = [each and not any(usual[:index]) for index, each in enumerate(usual)]
    fanned = [part for part, each in zip(parts, usual, strict=True) if each and definition.at_end]
    rows = [
        (part.with_values(place=(somite + part["place"]) / somites) if somites > 1 else part, each, somite)
        for part, each in zip(parts, usual, strict=True)
        if not (each and definition.at_end)
        for somite in range(somites)
    ]
    if definition.type.placed:
        rows.sort(key=lambda row: row[0]["place"])
    ranked = list(enumerate(rows, 1))
    copies = _fanned(fanned)
    for rank, (part, each, somite) in ranked if definition is LEG or not definition.type.placed else ranked[::-1]:
        single = symmetry_of(part) == "single"
        angles = [0.0] if single and each and definition is LEG else angles_of(part)
        for index, around in enumerate(angles):
            paired = carrier.centred and not single and not on_midline(around)
            if around > 0 or not paired:
                copies.append(_Copy(part, each, around, len(angles), f"#{index}.{somite}", rank, paired))
    return copies


def _fanned(parts: Sequence[Part]) -> list[_Copy]:
    """Share one end of a torso among the copies of several heads or tails, in pairs if they allow it."""
    counts = [copy_count(part) for part in parts]
    total, symmetric = sum(counts), sum(count % 2 for count in counts) < 2
    if len(parts) == 1 and symmetry_of(parts[0]) in ("single", "radial"):
        angles = angles_of(parts[0])
    else:
        angles = fan(total, fan_angle(total, min(max((abs(part["around"]) for part in parts), default=0), 2.6)))
    ordered = sorted(zip(parts, counts, strict=True), key=lambda entry: symmetric and entry[1] % 2 == 0)
    owners = [(part, index) for part, count in ordered for index in range(count)]
    return [
        _Copy(part, True, around, total, f"#{index}.0", 1, paired)
        for (part, index), around in zip(owners, angles, strict=True)
        for paired in [symmetric and total > 1 and not on_midline(around)]
        if around > 0 or not paired
    ]


def _stem(definition: PartDefinition, number: int) -> str:
    word = definition.stem or definition.type.name
    if not definition.lettered:
        return f"{word}{number}"
    laps, letter = divmod(number - 2, len(_LETTERS))
    return word if number == 1 else f"{word}_{_LETTERS[letter] * (laps + 1)}"


def chain_names(root: Part) -> Iterator[ChainNames]:
    """Name every chain but the spine, whose names never change. The parts must have identities."""
    torsos, instances = plan_of(root)
    for part, name, _ in torsos:
        bones = [(f"{part.identity}/{bone}", f"{name}_{bone}") for bone in numbered("", bone_count(part))]
        yield ChainNames(ChainType.TORSO, part.identity, name, bones)
    for instance in instances:
        yield from DEFINITIONS[instance.type_name].chains(instance, root)
