"""The measurements of a body that the clip generators use."""

import copy
import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.body import Body, ChainType, Locomotion
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.vectors import Floats, fractions_along, length, points_of, sample, smoothstep
from beastwright.rig.controls.control import chain_length, control_name
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.controls.head import HeadControls
from beastwright.rig.motion.bend_chains import BendChain, arms_of, bend_chains_of
from beastwright.rig.motion.collision_spheres import CollisionSpheres
from beastwright.rig.motion.leg_table import leg_table
from beastwright.rig.motion.limb_overlaps import LimbOverlaps
from beastwright.rig.motion.skin_hull import SkinHull

GRAVITY = 9.81
_CARRIED_FOLDS = np.array([0.5, 0.35, 0.2, 0.0])  # how far an open wing may be drawn in on the ground
_NODES, _TOUCHING = np.linspace(0.25, 1, 14), 1.05  # where along a limb it is tried, and how near it may come
_HOVER = 0.25  # a fish's height over the floor, relative to its torso
_LOW_STATURE = 0.15  # of the size of a crawler or a floater, whose torso may be very short
_PACES = {Locomotion.CRAWL: 0.25, Locomotion.DRIFT: 0.6}  # relative to the speed of a walker of the same stature
_GRIP_ALONG, _GRIP_HEIGHT = 0.7, 0.15  # A tentacle grips about this far along, if it is this near the floor there.
_LIGHT, _HEAVY = 0.25, 0.9  # metres: the side of a cube that is as bulky as the torso
_STOOPED = 0.3, 1.1  # A knuckle walker's torso is pitched between these radians.
_LONG_ARMED = 0.9  # Its arms are longer than this fraction of its shoulders' height.


class HeadMetrics(NamedTuple):
    controls: HeadControls
    neck: BendChain
    jaws: list[int]
    horned: bool
    facing: float
    """It faces this many radians to the left."""
    neck_freedom: float
    """This fraction scales a swing of the neck. It is under 1 for a neck that is short for the torso's girth."""


class BodyMetrics:
    _varied_from: "BodyMetrics | None"

    def __init__(self, body: Body, rig: ControlRig) -> None:
        self.rig, self.motion_style, self.spheres = rig, body.motion_style, CollisionSpheres(body, rig.skeleton)
        self._body, self._varied_from = body, None
        spine, legs = body.chains[0], body.having(ChainType.LEG)
        self.size = float(length(np.ptp(self.spheres.points, axis=0)))
        self.torso, self.girth = chain_length(spine), float(spine.profile.radii.max())
        run = spine.joints[-1] - spine.joints[0]
        self.pitch = 0.0 if body.upright else math.atan2(run[1], run[2])
        """This is the torso's angle above the horizontal. One that stands on its axis never leans, and has 0."""
        self.legs = leg_table(rig, legs) if legs else None
        self.pairs = int(self.legs.pairs.max()) + 1 if self.legs else 0
        """This counts the rows of legs."""
        self.bend_chains = bend_chains_of(body, rig)
        self.spine = self.bend_chains[spine.name]
        torsos = body.having(ChainType.TORSO)
        self.front_torsos, self.rear_torsos = (
            [self.bend_chains[torso.name] for torso in torsos if torso.runs_backward == way] for way in (False, True)
        )
        """Each is carried by the one before it, and the first by the spine."""
        self.torsos = [spine.name, *(torso.name for torso in torsos)]
        self.bearing = _bearing(body)
        """These chains carry legs, or carry something that does."""
        self.legless_front_torsos, self.legless_rear_torsos = (
            [torso for torso in each if torso.name not in self.bearing]
            for each in (self.front_torsos, self.rear_torsos)
        )
        self.braced = self.bearing.difference(self.torsos)
        """No clip bends these, so that the feet under them can plant."""
        self.heads = [_head(body, rig, each, self.bend_chains[each.neck], self.girth) for each in rig.heads]
        held = [head.controls.chain for head in self.heads if head.neck.name in self.braced]
        self.braced_controls = np.array(rig.of_chains([*self.braced, *held]), int)
        self.mouths = [jaw for jaw in rig.jaws if not any(jaw in head.jaws for head in self.heads)]
        """These are the controls of the jaws that are on no head."""
        self.tails = [tail for tail in self.having(ChainType.TAIL).values() if tail.parent in self.torsos]
        """A fork of a tail is left out."""
        self.arms = {name: arm for name, arm in arms_of(body).items() if name not in self.braced}
        self.upright = body.upright
        self.crawls, self.drifts = body.locomotion is Locomotion.CRAWL, body.locomotion is Locomotion.DRIFT
        self.swims = body.locomotion is Locomotion.SWIM and self.girth > 0.13 * self.torso
        self.afloat = self.swims or self.drifts
        self.slithers = not (legs or self.afloat or self.crawls)
        self.grips = _grips(rig, self.having(ChainType.TENTACLE)) if self.crawls else {}
        """For each tentacle that it crawls on, this counts the spans before the point that holds the floor."""
        self.long_bodied = any(torso.name in self.bearing for torso in torsos)
        """Its further torsos have legs."""
        self.bridged = self.pairs > 1 and not body.upright
        """Its torso reaches from one row of legs to another, and pitches to suit them."""
        self._pace = _PACES.get(body.locomotion, 1.0)
        self.belly = max(float(self.spheres.lowest(self.torsos)), 0.0)
        self.stature, self.sprawl, self.squat = 0.35 * self.torso, 0.0, 0.0
        """The hip height of the Froude laws, and from 0 to 1 how far its legs are splayed and its last pair folded."""
        if self.crawls or self.drifts:
            self.stature = max(self.stature, _LOW_STATURE * self.size)
        if table := self.legs:
            reaches = table.ankles - table.hips
            self.stature = float(np.maximum(table.hips[:, 1], 0.62 * table.lengths).mean())
            self.sprawl = float(np.clip(np.abs(reaches[:, 0] / length(reaches)).mean() * 2.2 - 0.4, 0, 1))
            folded = 1 - (length(reaches) / table.lengths)[table.hind_row].mean()
            self.squat = float(np.clip(4 * (folded - 0.35), 0, 1)) * (legs[0].style != "arachnid")
        self.lankiness = float(np.clip(0.45 * self.stature / self.girth - 0.4, 0.15, 1))
        """Short, thick legs have no room for large movements, which would stretch the skin."""
        limbs = (*body.having(ChainType.LEG), *body.having(ChainType.ARM))
        self.stoutness = {limb.name: float(limb.profile.radii.mean()) / chain_length(limb) for limb in limbs}
        """This is the mean radius of each leg and arm, relative to its length."""
        self.hoofed = self.pairs > 1 and any(
            tube.material is Material.DARK_HORN and tube.caps < 0.1 for tube in legs[-1].tubes
        )
        self.touching_limbs = _touching_limbs(body)
        """Arms and wings that touch another limb, and so share its skin. They keep still while it walks."""
        self.fleshy = not (body.hide and body.hide.body in (Covering.CHITIN, Covering.STONE))
        self.weight = float(smoothstep(_LIGHT, _HEAVY, (self.girth**2 * self.torso) ** (1 / 3)))
        """From 0 to 1, this is how heavily it lands."""
        self.usual_heading = math.pi / 2 if body.motion_style.sideways and not (self.slithers or self.swims) else 0.0
        self._knuckles = self._long_arms(body)
        self._set_heading(self.usual_heading)
        self.neutral_values = rig.rest_values.copy()
        """Every clip starts from these values."""
        self.neutral_values[rig.index["body"], 1] = _HOVER * self.torso * self.swims
        self._draw_wings_in()

    @cached_property
    def hull(self) -> SkinHull:
        """The spheres serve a body that stays the right way up. This serves any."""
        return self._varied_from.hull if self._varied_from else SkinHull(self._body, self.rig.skeleton)

    @cached_property
    def limb_overlaps(self) -> LimbOverlaps:
        if self._varied_from:
            return self._varied_from.limb_overlaps
        at_rest = self.rig.world_pose(np.array([self.rig.rest_values, self.neutral_values]))
        return LimbOverlaps(self._body, self.rig.skeleton, at_rest)

    def _draw_wings_in(self) -> None:
        """Each open wing is drawn in as far as it can be without crossing another part."""
        folds = {name: self.rig.index[control_name(name, "fold")] for name in self.having(ChainType.WING)}
        folds = {
            name: fold
            for name, fold in folds.items()
            if not (self.neutral_values[fold, 0] or name in self.touching_limbs)
        }
        if not folds:
            return
        trials = np.tile(self.neutral_values, (len(_CARRIED_FOLDS), 1, 1))
        trials[:, list(folds.values()), 0] = _CARRIED_FOLDS[:, None]
        self.neutral_values[:] = trials[0]
        overlaps = self.limb_overlaps
        nodes = overlaps.nodes(self.rig.world_pose(trials))
        for name, fold in folds.items():
            contacts, crossed = overlaps.contacts(nodes, overlaps.index[name]), np.zeros(len(trials), bool)
            crossed[contacts.samples[contacts.crossings > 0]] = True
            crossed[overlaps.piercings(nodes, overlaps.index[name]).samples] = True
            self.neutral_values[fold, 0] = _CARRIED_FOLDS[crossed.argmin()]

    def _set_heading(self, heading: float) -> None:
        self.heading = heading
        """It travels this many radians to the left of where it faces."""
        self.way = points_of(np.exp(1j * np.array(heading))).round(12)
        self.sidesteps = bool(self.way[0])
        self.follows_path = self.long_bodied and not heading
        """It bends along its path as a train does."""
        self.splayed = bool(heading or (self.upright and self.legs and len(self.legs.names) > 2))
        """Its feet step where they stand, whichever way its legs point."""
        self.knuckles = () if heading else self._knuckles
        """It walks on these arms, the left one first."""

    def _long_arms(self, body: Body) -> tuple[str, ...]:
        """Return the pair of arms with which a stooped biped can reach the floor, if it has one."""
        biped = self.legs and self.legs.paired and self.pairs == 1 and not self.legs.spindly.any()
        if not biped or self.front_torsos or not _STOOPED[0] < self.pitch < _STOOPED[1]:
            return ()
        arms = [arm for arm in body.having(ChainType.ARM) if arm.name in self.arms and arm.parent == self.spine.name]
        long = [arm for arm in arms if chain_length(arm) > _LONG_ARMED * arm.joints[0, 1] and arm.side]
        names = sorted(arm.name for arm in long if arm.joints[0, 2] > self.rig.pivot[2] + 0.4 * self.torso)
        paired = len(arms) == len(names) == 2 and not self.touching_limbs.intersection(names)
        return tuple(names) if paired else ()

    def varied(self, heading: float | None = None, **style: float) -> Self:
        """Return the same body, going another way or with other values of its motion genes."""
        other = copy.copy(self)
        other._varied_from = self
        other.motion_style = replace(self.motion_style, **style, sideways=self.motion_style.sideways)
        other._set_heading(self.heading if heading is None else heading)
        return other

    def having(self, *roles: ChainType) -> dict[str, BendChain]:
        """Return the chains of these roles that are free to move."""
        chains = self.bend_chains.items()
        return {name: chain for name, chain in chains if chain.role in roles and name not in self.bearing}

    def brace(self, values: Floats) -> None:
        """Undo whatever `values` (n, controls, 3) do to the braced chains."""
        values[:, self.braced_controls] = self.neutral_values[self.braced_controls]

    def froude(self, speed: float) -> float:
        return (speed / self._pace) ** 2 / (GRAVITY * self.stature)

    def speed(self, froude: float) -> float:
        return self._pace * math.sqrt(froude * GRAVITY * self.stature)

    @property
    def tempo(self) -> float:
        """Return how long an action takes, relative to an average creature with a stature of one metre."""
        return min(max(self.stature**0.25, 0.7), 1.4) * (1.2 - 0.4 * self.motion_style.energy)


def _touching_limbs(body: Body) -> set[str]:
    limbs = [
        chain
        for chain in body.chains
        if chain.role in (ChainType.ARM, ChainType.WING, ChainType.LEG, ChainType.FIN, ChainType.HEAD)
    ]
    if not any(limb.role in (ChainType.ARM, ChainType.WING) for limb in limbs):
        return set()
    tables = (np.column_stack([limb.profile.points, limb.profile.radii.mean(axis=1)]) for limb in limbs)
    nodes = np.array([sample(_NODES, fractions_along(table[:, :3]), table) for table in tables])
    touching = set()
    for own, limb in enumerate(limbs):
        if limb.role in (ChainType.ARM, ChainType.WING):
            others = np.delete(nodes, own, axis=0).reshape(-1, 1, 4)
            if (length(others[..., :3] - nodes[own, :, :3]) < _TOUCHING * (others[..., 3] + nodes[own, :, 3])).any():
                touching.add(limb.name)
    return touching


def _grips(rig: ControlRig, tentacles: dict[str, BendChain]) -> dict[str, int]:
    grips = {}
    for name, tentacle in tentacles.items():
        points = rig.skeleton.positions[tentacle.joints]
        heights = (points[:, 1] - tentacle.radii) / tentacle.length
        costs = 2 * heights + np.abs(tentacle.fractions - _GRIP_ALONG)
        grip = 2 + int(costs[2:-1].argmin()) if len(points) > 3 else 0
        if grip and heights[grip] < _GRIP_HEIGHT and tentacle.parent not in tentacles:
            grips[name] = grip
    return grips


def _bearing(body: Body) -> set[str]:
    bearing = set[str]()
    for chain in reversed(body.chains):
        if chain.parent and (chain.role is ChainType.LEG or chain.name in bearing):
            bearing.add(chain.parent)
    return bearing


def _head(body: Body, rig: ControlRig, controls: HeadControls, neck: BendChain, girth: float) -> HeadMetrics:
    skull = body.chains[body.index[controls.chain]]
    jaws = [rig.index[jaw.name] for jaw in body.on(skull, ChainType.JAW)]
    facing = math.atan2(controls.gaze[0], controls.gaze[2])
    horned = any(tube.weapon for tube in skull.tubes)
    return HeadMetrics(controls, neck, jaws, horned, facing, min(0.7 * neck.length / girth, 1))
