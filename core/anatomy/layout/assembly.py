"""Grows every planned part on its host, from the torsos outward, and keeps each clear of those before it."""

from collections import defaultdict
from collections.abc import Sequence

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import enlarged, on_side
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.anatomy.layout.floor_fitting import clear_of_floor
from beastwright.core.anatomy.layout.limb_placement import place_limbs
from beastwright.core.anatomy.layout.torsos import Torsos
from beastwright.core.anatomy.parts.arm import ARM
from beastwright.core.anatomy.parts.covering import covered
from beastwright.core.anatomy.parts.fur import grow_fur
from beastwright.core.anatomy.parts.tentacle import TENTACLE
from beastwright.core.anatomy.parts.wing import WING
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.sockets import Candidate, Growth, Host, Instance
from beastwright.core.anatomy.symmetry import on_midline
from beastwright.core.records import replace

# To avoid intersections, a part at a socket leans, moves round and along its host, and shrinks.
_SOCKET_ADJUSTMENTS = ((-1.1, 1.1), (-1.1, 1.1), (-0.3, 0.3), (0, 0.7))
_SOCKET_ATTEMPTS = 40
_CROWDED = 0.25
_ORDER = (ChainType.EAR, ChainType.ARM, ChainType.WING, ChainType.LEG, ChainType.FIN, ChainType.TENTACLE)
_FURRED = (ChainType.LEG, ChainType.ARM)


class _Side:
    """Holds the chains that have no twin, and those of one side. Both sides are built on the left."""

    def __init__(self, torsos: Torsos, sign: int) -> None:
        self.sign, self._torsos = sign, torsos
        root, girth = torsos.root, torsos.frame.girth
        self._walks = any(instance.type_name == "leg" for instance in torsos.plan.instances)
        self.hosts = dict(torsos.hosts)
        """Sockets are found on hosts as they were before anything was added to them."""
        self.chains = {
            name: covered(host.chain, root, girth, frame=host.frame if name == "spine" else None)
            for name, host in self.hosts.items()
        }
        self.additions: list[tuple[Instance, Growth]] = []

    def obstacles(self, both_sides: bool) -> list[Chain]:
        chains = [chain for chain in self.chains.values() if chain.role not in (ChainType.TRAILING, ChainType.FINGER)]
        lopsided = [
            c for c in chains if (c.side and both_sides) or (not c.side and min(c.joints[:, 0].tolist()) < -1e-6)
        ]
        return [*chains, *(chain.moved(MIRRORING) for chain in lopsided if chain.side or not both_sides)]

    def candidates(self, instances: Sequence[Instance]) -> list[tuple[Instance, Candidate]]:
        """Return them in the order in which they are to be placed."""
        found: list[tuple[Instance, Candidate]] = []
        laid_out = defaultdict[tuple[str, str], list[Instance]](list)
        for instance in instances:
            sign = self.sign if instance.side and not self.hosts[instance.host].chain.side else 1
            instance = replace(instance, part=on_side(instance.part, -sign if instance.around < 0 else sign))
            if instance.usual:
                laid_out[instance.type_name, instance.host].append(instance)
            else:
                found.append((instance, self._at_socket(instance)))
        for (type_name, host), group in laid_out.items():
            standing = type_name == "leg" and host == "spine"
            found += self._torsos.lay_out(group, self._standing() if standing else self.hosts[host])
        order = list(DEFINITIONS)
        found.sort(key=lambda entry: order.index(entry[0].type_name))
        return [(instance, _named(instance, candidate)) for instance, candidate in found]

    def add(self, instance: Instance, grown: Growth) -> None:
        root, girth = self._torsos.root, self._torsos.frame.girth
        for chain in grown.chains:
            self.hosts[chain.name] = Host(chain, root, girth, head=grown.head)
            furred = chain.role in _FURRED and instance.usual
            self.chains[chain.name] = chain.with_ornaments(*grow_fur(chain, root, girth)) if furred else chain
        if grown.head and instance.usual and instance.centred and instance.copies == 1:
            self.hosts["spine"] = replace(self.hosts["spine"], head=self.hosts["spine"].head or grown.head)
        if grown.ornaments or grown.masses:
            self.additions.append((instance, grown))

    def _standing(self) -> Host:
        """A single pair of legs has a small base, so it goes under the other limbs' final positions."""
        host, torsos = self.hosts["spine"], self._torsos
        if not torsos.balances:
            return host
        if len(torsos.root.many("leg")) > 1 or torsos.frame.upright:
            return replace(host, load=torsos.load)
        limbs = torsos.limbs(self.hosts, ARM, WING, TENTACLE)
        (placed,) = place_limbs([self.obstacles(False)], [[_named(*limb) for limb in limbs]])
        return replace(host, load=[*self.chains.values(), *(chain for limb in placed for chain in limb.chains)])

    def _at_socket(self, instance: Instance) -> Candidate:
        host, definition = self.hosts[instance.host], DEFINITIONS[instance.type_name]

        def grow(leaning: float, rounding: float, sliding: float, shrinking: float) -> Growth:
            part, around = instance.part, instance.around + (0 if on_midline(instance.around) else rounding)
            if shrinking:
                part = enlarged(part, 1 - shrinking)
            place = min(max(part["place"] + sliding, 0), 1)
            socket = host.socket(place, around, part.values.get("lean", 0) + leaning, part.values.get("twist", 0))
            grown = definition.grow(replace(instance, part=part), socket)
            if self._walks and all(chain.role is ChainType.LOBE for chain in grown.chains):
                grown = clear_of_floor(grown, socket)
            first = [replace(chain, parent_segment=socket.segment) for chain in grown.chains[:1]]
            return replace(grown, chains=[*first, *grown.chains[1:]])

        return Candidate(grow, _SOCKET_ADJUSTMENTS, _SOCKET_ATTEMPTS, _CROWDED)


def _named(instance: Instance, candidate: Candidate) -> Candidate:
    """Give a candidate's chains their side, and the first its parent."""

    def grow(*adjustments: float) -> Growth:
        grown = candidate.grow(*adjustments) if any(adjustments) else candidate.natural
        parents = [chain.parent + instance.side for chain in grown.chains[1:] if chain.parent]
        parents = [chain.parent or instance.host for chain in grown.chains[:1]] + parents
        chains = zip(grown.chains, parents, strict=True)
        return replace(grown, chains=[replace(c, name=c.name + instance.side, parent=parent) for c, parent in chains])

    return replace(candidate, grow=grow)


def assemble(torsos: Torsos) -> tuple[list[Chain], bool]:
    """Return all of the body's chains with parents first, and whether its sides were built alike."""
    waiting = torsos.plan.instances
    alike = not any(instance.side and instance.part.values.get("asymmetry") for instance in waiting)
    sides = [_Side(torsos, sign) for sign in ((1,) if alike else (1, -1))]
    rounds: list[list[list[str]]] = []
    while waiting:
        ready = _next_round([instance for instance in waiting if instance.host in sides[0].hosts])
        waiting = [instance for instance in waiting if instance not in ready]
        rounds.append(_place(ready, sides))
    for side in sides:
        _add_to_hosts(side, sides[-1])
    twinless = [chain for chain in sides[0].chains.values() if not chain.side]
    names = [name for limbs in rounds for limb in limbs for name in limb if sides[0].chains[name].side]
    lefts, rights = [sides[0].chains[name] for name in names], [sides[-1].chains[name].mirrored() for name in names]
    return [*twinless, *lefts, *rights], alike


def _next_round(ready: Sequence[Instance]) -> list[Instance]:
    """Heads and tails on torsos go first. A part with no twin that is off the midline waits for both sides."""
    ends = [each for each in ready if each.usual and DEFINITIONS[each.type_name].at_end]
    return ends or [each for each in ready if each.side or each.centred] or list(ready)


def _place(instances: Sequence[Instance], sides: Sequence[_Side]) -> list[list[str]]:
    """Grow one round of parts on each side, and return the names of each part's chains."""
    entries = [side.candidates(instances) for side in sides]
    lopsided = not all(instance.side or instance.centred for instance in instances)
    tested = [index for index, (_, each) in enumerate(entries[0]) if each.attempts > 1 and _can_move(each.natural)]
    for side, listed in zip(sides, entries, strict=True):
        for index, (instance, candidate) in enumerate(listed):
            if index not in tested:
                side.add(instance, candidate.natural)
    if tested:
        obstacles = [side.obstacles(lopsided) for side in sides]
        thorough = sides[0].hosts["spine"].realism > 0  # A stored creature with no realism keeps its limbs in place.
        fitted = place_limbs(obstacles, [[listed[index][1] for index in tested] for listed in entries], thorough)
        for side, listed, growths in zip(sides, entries, fitted, strict=True):
            for index, grown in zip(tested, growths, strict=True):
                side.add(listed[index][0], grown)
    limbs = [candidate.natural.chains for _, candidate in entries[0] if candidate.natural.chains]
    limbs.sort(key=lambda chains: ((*_ORDER, chains[0].role).index(chains[0].role), chains[0].name))
    return [[chain.name for chain in chains] for chains in limbs]


def _can_move(grown: Growth) -> bool:
    """Ornaments, mouths and sacs stay where they are put."""
    return bool(grown.chains) and grown.chains[0].role not in (ChainType.JAW, ChainType.LOBE)


def _add_to_hosts(side: _Side, right: _Side) -> None:
    """Add ornaments and masses to their hosts. A host with no twin gets those of both sides."""
    for (instance, grown), (_, twin) in zip(side.additions, right.additions, strict=True):
        host = side.chains[instance.host]
        growths = [grown, replace(twin, chains=()).moved(MIRRORING)] if instance.side and not host.side else [grown]
        masses = tuple(mass for each in growths for mass in each.masses)
        ornaments = [ornament for each in growths for ornament in each.ornaments]
        if not host.blend:  # A lofted host has no field to blend a mass into.
            ornaments += [mass.lofted() for mass in masses]
            masses = ()
        side.chains[instance.host] = replace(host, masses=host.masses + masses).with_ornaments(*ornaments)
