"""Places the torsos, at a posture in which the creature balances."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from statistics import fmean

import numpy as np

from beastwright.core.anatomy.geometry.curves import on_side
from beastwright.core.anatomy.layout.plan_adjustments import fish_factor, floats
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.arm import ARM
from beastwright.core.anatomy.parts.balance import rebalance
from beastwright.core.anatomy.parts.carried_torso import grow_carried_torso, is_rear
from beastwright.core.anatomy.parts.head.placement import bare_neck_and_head
from beastwright.core.anatomy.parts.leg import hip_height, supports
from beastwright.core.anatomy.parts.tail import grow_tail
from beastwright.core.anatomy.parts.tentacle import TENTACLE
from beastwright.core.anatomy.parts.torso import Support, grow_spine, place_torso
from beastwright.core.anatomy.parts.wing import WING
from beastwright.core.anatomy.plan import plan_of
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.sockets import Candidate, Host, Instance, sided
from beastwright.core.genes.part import Part
from beastwright.core.records import replace

_ALOFT = 10.0  # A creature that floats is built this far above the floor, so that nothing is bent by it.


class Torsos:
    """Holds the torsos, and a rough version of the heavy parts on them."""

    def __init__(self, root: Part) -> None:
        self.root, self.plan, torso = root, plan_of(root), root.one("torso")
        tailed = bool(root.many("tail")) or any(is_rear(each.part) for each in self.plan.torsos)
        frame = place_torso(torso, self._supports(), tailed, fish_factor(root))
        frame = replace(frame, realism=root.one("coat")["realism"])
        self._floats = floats(root)
        if self._floats:
            frame = replace(frame, table=frame.table + np.array([0, _ALOFT, 0, 0, 0, 0]))
        self.frame = frame
        self.hosts = {"spine": Host(grow_spine(torso, frame), root, frame.girth, frame)}
        for part, name, host in self.plan.torsos:
            chain, own = grow_carried_torso(part, name, self.hosts[host].chain, self.hosts[host].torso)
            self.hosts[name] = Host(chain, root, frame.girth, own)
        self._laid_out: list[tuple[list[Instance], list[tuple[Instance, Candidate]]]] = []
        self.load = [host.chain for host in self.hosts.values()]
        for instance in self._usual("head"):
            self.load += [sided(chain, instance) for chain in bare_neck_and_head(instance, self.hosts[instance.host])]
        for instance in self._usual("tail"):
            self.load.append(sided(grow_tail(instance.part, self.hosts[instance.host].torso), instance))
        self.load += [sided(each.natural.chains[0], instance) for instance, each in self.limbs(self.hosts, ARM, WING)]

    def limbs(self, hosts: Mapping[str, Host], *definitions: PartDefinition) -> list[tuple[Instance, Candidate]]:
        """Lay out the left limbs of these types that are attached to the torsos as usual."""
        found = []
        for definition, name in product(definitions, self.hosts):
            if instances := self._usual(definition.type.name, name):
                left = [replace(each, part=on_side(each.part, int(definition is not TENTACLE))) for each in instances]
                found += self.lay_out(left, hosts[name])
        return found

    def lay_out(self, instances: list[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
        """Lay out the usual copies of one type on one host. Limbs that were grown for balancing are not grown again."""
        definition = DEFINITIONS[instances[0].type_name]
        assert definition.lay_out
        if definition not in (ARM, WING):  # These two depend on nothing but their torso.
            return definition.lay_out(instances, host)
        for earlier, candidates in self._laid_out:
            if [(each.name, each.part) for each in earlier] == [(each.name, each.part) for each in instances]:
                return candidates
        candidates = [(each, replace(own, grow=cache(own.grow))) for each, own in definition.lay_out(instances, host)]
        self._laid_out.append((instances, candidates))
        return candidates

    def _usual(self, type_name: str, host: str | None = None) -> list[Instance]:
        return [i for i in self.plan.instances if i.type_name == type_name and i.usual and host in (None, i.host)]

    @property
    def balances(self) -> bool:
        """Return whether the first torso has to balance the rest. Legs on another torso would share the weight."""
        return not (self._floats or any(self._usual("leg", each.name) for each in self.plan.torsos))

    def _supports(self) -> list[Support]:
        """If only other parts have legs, the first torso is held at their height."""
        if legs := self.root.many("leg"):
            return supports(sorted(legs, key=lambda leg: leg["place"]))
        heights = [hip_height(each.part) for each in self.plan.instances if each.type_name == "leg"]
        return [Support(place, fmean(heights), 0.42) for place in (0.1, 0.9)] if heights else []


def balanced_torsos(root: Part) -> Torsos:
    torsos = Torsos(root)
    while torsos.balances and (better := rebalance(torsos.root, torsos.frame, torsos.load)):
        torsos = Torsos(better)
    return torsos
