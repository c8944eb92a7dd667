"""Flocks that follow their leaders by fuzzy rules."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from beastwright.core.fuzzy_logic import Fuzzy
from beastwright.core.stage.roads import within
from beastwright.core.vectors import Floats, Ints, Places
from beastwright.rig.stage.herd_members import DISCS
from beastwright.rig.stage.neighbours import Bodies, Discs, neighbours

_GAP = {"tight": (0, 0, 0.05, 0.35), "open": (0.05, 0.35, 1, 1)}  # in its own lengths
_STEERING = Fuzzy(
    {
        "goal": {"right": (-2, -2, -0.9, 0), "ahead": (-0.9, 0, 0.9), "left": (0, 0.9, 2, 2)},
        "leader": {"near": (0, 0, 0.3, 0.8), "middling": (0.3, 0.8, 1.3, 2), "far": (1.3, 2, 3, 3)},
        "way": {"blocked": (0, 0, 0.15, 0.9), "clear": (0.15, 0.9, 2, 2)},
        "blocker": {"right": (-1, -1, -0.01, 0.01), "left": (-0.01, 0.01, 1, 1)},
        "left": _GAP,
        "right": _GAP,
        "turn": {"right": (-1.5, -1, -0.5), "none": (-0.5, 0, 0.5), "left": (0.5, 1, 1.5)},
        "pace": {"slow": (0.2, 0.5, 0.8), "steady": (0.7, 1, 1.3), "quick": (1.2, 1.4, 1.6)},
    },
    """
    if goal is left and left is open and way is clear then turn is left
    if goal is right and right is open and way is clear then turn is right
    if goal is ahead and way is somewhat clear then turn is none
    if left is very tight then turn is right
    if right is very tight then turn is left
    if way is blocked and blocker is left then turn is right
    if way is blocked and blocker is right then turn is left
    if way is very blocked or leader is near then pace is slow
    if way is somewhat clear and leader is middling then pace is steady
    if way is clear and leader is far then pace is quick
    """,
    "peaks",
)
_SHARPEST_TURN = 1.1  # radians, in walking its own length
_REACTION = 0.45  # seconds
_PUSHES = 12
_CUSHION = 0.03  # against its length: where bodies begin to push each other apart


class Flocks(NamedTuple):
    """A row for each member of every flock."""

    bodies: Bodies
    places: Places
    yaws: Floats
    speeds: Floats
    leaders: Ints
    """This gives the row of each member's leader. A leader has its own row."""


def flock(flocks: Flocks, obstacles: Callable[[int], Discs], size: float, times: Floats) -> tuple[Places, Floats]:
    """Return places and yaws (members, times). `obstacles` takes a step. Members that start apart stay apart."""
    bodies, places, yaws, speeds, leaders = flocks
    leading, step = leaders == np.arange(len(leaders)), float(times[1] - times[0])
    spreads = np.maximum(np.abs(places - places[leaders]), bodies.lengths)
    courses, turns, paces, track = yaws.copy(), np.zeros(len(yaws)), np.ones(len(yaws)), [(places, yaws)]
    for index in range(1, len(times)):
        around, ways = obstacles(index), np.exp(1j * yaws)
        ahead = places + ways * (2 * bodies.lengths + 2 * speeds)
        inward = within(ahead, size / 2) - ahead
        courses = np.where(inward == 0, courses, np.angle(np.exp(1j * courses) - 0.3 * np.exp(1j * np.angle(places))))
        chase = places[leaders] - places
        goals = np.where(leading, np.exp(1j * courses), chase + 2.5 * spreads * ways[leaders]) + 2 * inward
        lags = np.where(leading, 1, np.abs(chase) / spreads * np.sign((chase / ways[leaders]).real))
        wanted = _STEERING(goal=np.angle(goals / ways), leader=lags, **_senses(bodies, places, yaws, around))
        turns += (wanted["turn"] - turns) * min(step / _REACTION, 1)
        paces += (wanted["pace"] - paces) * min(step / _REACTION, 1)
        turned = yaws + turns * np.minimum(_SHARPEST_TURN * speeds / bodies.lengths, 2) * step
        moved = places + np.exp(1j * turned) * speeds * paces * step
        places, yaws = _parted(bodies, (places, yaws), (moved, turned), around, size)
        track.append((places, yaws))
    return np.array([each[0] for each in track]).T, np.array([each[1] for each in track]).T


def _senses(bodies: Bodies, places: Places, yaws: Floats, obstacles: Discs) -> dict[str, Floats]:
    """Return the nearest gaps on each side and in its way, and which side of its way the thing in it is."""
    pairs = neighbours(bodies.discs(places, yaws), obstacles, bodies.lengths)
    own, gaps = pairs.bodies, pairs.gaps / bodies.lengths[pairs.bodies]
    seen = pairs.towards * np.exp(-1j * yaws[own])
    in_way = (seen.real > 0) & (np.abs(seen.imag) < np.abs(seen) - pairs.gaps)
    beside = ~in_way & (np.abs(seen.imag) > np.abs(seen.real))
    senses: dict[str, Floats] = {name: np.ones(len(places)) for name in ("way", "left", "right", "blocker")}
    for name, chosen in (("way", in_way), ("left", beside & (seen.imag > 0)), ("right", beside & (seen.imag < 0))):
        np.minimum.at(senses[name], own[chosen], gaps[chosen])
    nearest = in_way & (gaps == senses["way"][own])
    senses["blocker"][own[nearest]] = np.where(seen.imag[nearest] < 0, -1, 1)
    return senses


def _parted(
    bodies: Bodies, before: tuple[Places, Floats], after: tuple[Places, Floats], obstacles: Discs, size: float
) -> tuple[Places, Floats]:
    """The rules only make contact rare. Members that would touch step aside, or else stay where they were."""
    places, yaws = within(after[0], size / 2), after[1]
    for _ in range(_PUSHES):
        pairs = neighbours(bodies.discs(places, yaws), obstacles, _CUSHION * bodies.lengths)
        if not len(pairs.gaps):
            return places, yaws
        depths = _CUSHION * bodies.lengths[pairs.bodies] - pairs.gaps
        pushes = np.zeros(len(places), complex)
        np.add.at(pushes, pairs.bodies, -0.6 * depths * np.exp(1j * np.angle(pairs.towards)))
        places = places + pushes / np.bincount(pairs.bodies, minlength=len(places)).clip(1, DISCS)
        if pairs.gaps.min() > 0:
            break
    held = np.zeros(len(places), bool)
    while True:
        pairs = neighbours(bodies.discs(places, yaws), obstacles, 0)
        overtaken = pairs.bodies[~held[pairs.bodies]]
        if not len(overtaken):
            return places, yaws
        held[overtaken] = True
        places, yaws = np.where(held, before[0], places), np.where(held, before[1], yaws)
