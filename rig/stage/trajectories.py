"""Where every creature on a stage is, at every moment of its clip."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from beastwright.core.stage.props import discs_of, visible_props
from beastwright.core.stage.roads import network_of
from beastwright.core.stage.stage import Herd, Prop, Stage, place_of
from beastwright.core.vectors import Floats, Places
from beastwright.rig.stage.flocking import Flocks, flock
from beastwright.rig.stage.herd_members import DISCS, Footprint, Genes, footprint_of, members, sized
from beastwright.rig.stage.neighbours import NOTHING, Bodies, Discs, pairs_within
from beastwright.rig.stage.road_following import Traffic

_STEP, _LEAD = 0.1, 1.0  # seconds. They set off before the clip starts, and go on after it ends.
_SPOTS, _WIDENING = 48, 1.25  # that are tried at a time, and how much further out the next are
_STEPPED_OVER, _TREAD = 0.3, 0.75  # against its own size, and of the width of its footprint
_ELBOW_ROOM = {"idle": 0.25, "flock": 0.18}  # against its length


class Agent(NamedTuple):
    name: str
    genes: Genes
    herd: int | None
    places: Places
    """These are the places of its middle at `moments_of` the stage. An idle agent has only one."""
    yaws: Floats
    speed: float
    phase: float
    """The agent starts this far through its cycle."""

    def place_at(self, seconds: float) -> complex:
        return complex(self.places[min(round((seconds + _LEAD) / _STEP), len(self.places) - 1)])


class Trajectories(NamedTuple):
    agents: list[Agent]
    notes: dict[int, str]
    """What a herd cannot do, by its number."""
    trampled: frozenset[complex] = frozenset()
    """The places of props that a creature would pass through."""

    def cleared(self, stage: Stage) -> Stage:
        kept = (prop for prop in stage.props if place_of(prop) not in self.trampled)
        return replace(stage, props=tuple(kept)) if self.trampled else stage


def moments_of(seconds: float) -> Floats:
    return np.arange(-_LEAD, seconds + _LEAD + _STEP / 2, _STEP)


def plan_trajectories(stage: Stage) -> Trajectories:
    """Painted creatures and columns come first. Idlers stand clear of those, and flocks steer round them all."""
    times, props, network = moments_of(stage.seconds), visible_props(stage), network_of(stage.roads, stage.terrain.size)
    traffic, fixed, notes = Traffic(network, times, stage.herds), NOTHING, dict[int, str]()
    agents = [
        Agent(
            p.creature.name, sized(p.creature.genome, p.size), None, *_still(place_of(p), p.turn), 0, p.seed * 0.618 % 1
        )
        for p in props
        if p.creature
    ]
    walking: list[Agent] = []
    flocking: list[Agent] = []
    for number, herd in sorted(enumerate(stage.herds), key=lambda item: item[1].action != "walk"):
        genes, rng = members(herd), np.random.default_rng(herd.seed)
        bodies, speed = Bodies([*map(footprint_of, genes)]), herd.pace * footprint_of(genes[0]).speed
        if herd.action == "walk" and network.lines:
            places, yaws, speed = traffic.march(herd, bodies, speed)
            shared = ", which another herd is on" if traffic.shares(herd) else ""
            group, room = walking, f"its road{shared}. Make the road longer or wider"
        else:
            passing = [_discs(walking, step) for step in range(0, len(times), 4)] if walking else []
            taken = fixed.plus(_in_the_way(props, herd.size), _discs(flocking, 0), *passing)
            places, yaws = _gather(herd, bodies.footprints, taken, stage.terrain.size, rng)
            group, room = flocking if herd.action == "flock" else agents, "the land. Make that larger, or clear some"
            speed *= herd.action == "flock"
            notes |= {number: "There is no road for it to walk on. Draw one."} if herd.action == "walk" else {}
        if len(places) < herd.count:
            notes[number] = f"There is room for {len(places)} of {herd.count} on {room}."
        tracks = zip(genes, places, yaws, strict=False)
        new = [Agent(herd.creature.name, each, number, way, turn, speed, rng.random()) for each, way, turn in tracks]
        group += new
        fixed = fixed.plus(_discs(new, 0)) if group is agents else fixed
    if flocking:
        herds, (places, yaws) = [agent.herd for agent in flocking], _at(flocking, 0)
        leaders, speeds = np.array([*map(herds.index, herds)]), np.array([agent.speed for agent in flocking])
        fixed = fixed.plus(_in_the_way(props, min(herd.size for herd in stage.herds if herd.action == "flock")))
        flocks = Flocks(_bodies(flocking), places, yaws, speeds, leaders)
        places, yaws = flock(flocks, lambda step: fixed.plus(_discs(walking, step)), stage.terrain.size, times)
        flocking = [agent._replace(places=p, yaws=y) for agent, p, y in zip(flocking, places, yaws, strict=True)]
    moving, scenery = walking + flocking, Discs(*discs_of([prop for prop in props if not prop.creature]))
    trodden = _discs([agent for agent in agents if agent.herd is not None], 0)
    trodden = trodden.plus(*(_discs(moving, step) for step in range(0, len(times), 5)))
    trampled = scenery.places[pairs_within(trodden._replace(radii=_TREAD * trodden.radii), scenery, 0).others]
    return Trajectories(_numbered([*moving, *agents]), notes, frozenset(trampled.tolist()))


def _in_the_way(props: list[Prop], size: float) -> Discs:
    """Return the props that block a creature of this size. It tramples the rest."""
    return Discs(*discs_of([prop for prop in props if prop.creature or prop.size > _STEPPED_OVER * size]))


def _still(place: complex, yaw: float) -> tuple[Places, Floats]:
    return np.array([place]), np.array([yaw])


def _bodies(agents: list[Agent]) -> Bodies:
    return Bodies([footprint_of(agent.genes) for agent in agents])


def _at(agents: list[Agent], step: int) -> tuple[Places, Floats]:
    return np.array([agent.places[step] for agent in agents], complex), np.array([agent.yaws[step] for agent in agents])


def _discs(agents: list[Agent], step: int) -> Discs:
    return _bodies(agents).discs(*_at(agents, step)) if agents else NOTHING


def _gather(herd: Herd, prints: list[Footprint], taken: Discs, size: float, rng: Generator) -> tuple[Places, Floats]:
    """Return places and yaws (members, 1) near the herd's own, for as many as fit.

    A flock forms up behind its leader.
    """
    flocks, way, reach = herd.action == "flock", np.exp(1j * herd.turn), 0.0
    centre = complex(*np.clip([herd.z, herd.x], -size / 2, size / 2))
    places: list[complex] = []
    yaws: list[float] = []
    for footprint in prints:
        tried, room = Bodies([footprint] * _SPOTS), footprint.length * _ELBOW_ROOM.get(herd.action, 0.25)
        while reach < 2 * size:
            offsets = reach * np.sqrt(rng.random(_SPOTS)) * np.exp(2j * math.pi * rng.random(_SPOTS))
            spots = centre + way * (offsets - 1.1 * reach * (flocks and reach < size / 4 and bool(places)))
            turns = herd.turn + rng.normal(0, 0.1 if flocks else 0.9, _SPOTS) * bool(places)
            discs = tried.discs(spots, turns)
            edges = np.maximum(np.abs(discs.places.real), np.abs(discs.places.imag)) + discs.radii
            free = edges.reshape(-1, DISCS).max(axis=1) <= size / 2
            free[pairs_within(discs, taken, room).bodies] = False
            if free.any():
                break
            reach = reach * _WIDENING + 0.1 * footprint.length
        else:
            break
        places.append(spots[free.argmax()])
        yaws.append(turns[free.argmax()])
        taken = taken.plus(Bodies([footprint]).discs(*_still(places[-1], yaws[-1])))
    return np.array(places, complex)[:, None], np.array(yaws)[:, None]


def _numbered(agents: list[Agent]) -> list[Agent]:
    counts: Counter[str] = Counter()
    for index, agent in enumerate(agents):
        counts[agent.name] += 1
        agents[index] = agent._replace(name=f"{agent.name} {counts[agent.name]}")
    return agents
