"""Places the torsos, at a posture in which the creature balances."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np

from beastwright.core.anatomy.geometry.curves import on_side
from beastwright.core.anatomy.layout.plan_adjustments import fish_factor, floats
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
from beastwright.core.anatomy.sockets import Candidate, Host, Instance, PartDefinition, sided
from beastwright.core.genes.part import Part

_ALOFT = 10.0  # A creature that floats is built this far above the floor, so that nothing is bent by it.


class Torsos:
    """Holds the torsos, and a rough version of the heavy parts on them."""

    def __init__(self, root: Part) -> None:
        self.root, self.plan, torso = root, plan_of(root), root.one("torso")
        tailed = bool(root.many("tail")) or any(is_rear(each.part) for each in self.plan.torsos)
        frame = place_torso(torso, self._supports(), tailed, fish_factor(root))
        frame = replace(frame, realism=root.one("coat")["realism"])
        if floats(root):
            frame = replace(frame, table=frame.table + np.array([0, _ALOFT, 0, 0, 0, 0]))
        self.frame = frame
        self.hosts = {"spine": Host(grow_spine(torso, frame), root, frame.girth, frame)}
        for part, name, host in self.plan.torsos:
            chain, own = grow_carried_torso(part, name, self.hosts[host].chain, self.hosts[host].torso)
            self.hosts[name] = Host(chain, root, frame.girth, own)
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
            if definition.lay_out and (instances := self._usual(definition.type.name, name)):
                left = [replace(each, part=on_side(each.part, int(definition is not TENTACLE))) for each in instances]
                found += definition.lay_out(left, hosts[name])
        return found

    def _usual(self, type_name: str, host: str | None = None) -> list[Instance]:
        return [i for i in self.plan.instances if i.type_name == type_name and i.usual and host in (None, i.host)]

    @property
    def balances(self) -> bool:
        """Return whether the first torso has to balance the rest. Legs on another torso would share the weight."""
        return not (floats(self.root) or any(self._usual("leg", each.name) for each in self.plan.torsos))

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
