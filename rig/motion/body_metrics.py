"""The measurements of a body that the clip generators use."""

import math
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, Locomotion
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.vectors import Floats, Ints, fractions_along, length, sample, unit
from beastwright.rig.controls.control import ControlType, chain_length, control_name
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.controls.legs import on_point
from beastwright.rig.motion.collision_spheres import CollisionSpheres

GRAVITY = 9.81
_CARRIED_FOLD = 0.5  # how far an open wing is drawn in on the ground
_BEADS, _TOUCHING = np.linspace(0.25, 1, 14), 1.05  # where along a limb it is tried, and how near it may come
_HOVER = 0.25  # a fish's height over the floor, against its torso


class LegTable(NamedTuple):
    """A row for each leg, in the rig's order."""

    names: list[str]
    goals: Ints
    sockets: Ints
    feet: Ints
    hips: Floats
    ankles: Floats
    lengths: Floats
    pairs: Ints
    """Pairs are numbered from 0 at the rear."""
    sides: Floats
    """A side is 1 on the left and -1 on the right."""
    spindly: Floats
    """This is 1 for a leg that stands on its point."""
    heeled: Floats
    """This is 1 for a leg that puts its heel down first."""
    fore: Floats
    """This is 1 for a leg whose elbow points back."""


class BendChain(NamedTuple):
    """A chain that is bent by its rotation controls. Each control starts a span that runs to the next."""

    role: ChainType
    side: int
    turns: Ints
    joints: Ints
    """These are the controls' joints, followed by the tip."""
    fractions: Floats
    """These are the same joints' positions along the chain, from 0 to 1."""
    spans: Floats
    length: float


class BodyMetrics:
    def __init__(self, body: Body, rig: ControlRig) -> None:
        self.rig, self.motion_style, self.spheres = rig, body.motion_style, CollisionSpheres(body, rig.skeleton)
        spine, legs = body.chains[0], body.having(ChainType.LEG)
        self.size = float(length(np.ptp(self.spheres.points, axis=0)))
        self.torso, self.girth = chain_length(spine), float(spine.profile.radii.max())
        run = spine.joints[-1] - spine.joints[0]
        self.pitch = math.atan2(run[1], run[2])
        """This is the torso's angle above the horizontal."""
        self.legs = _leg_table(rig, legs) if legs else None
        self.pairs = len(legs) // 2
        self.bend_chains = {chain.name: bend_chain for chain in body.chains if (bend_chain := _bend_chain(rig, chain))}
        self.arms = {chain.name: chain.joints[-2] - chain.joints[0] for chain in body.having(ChainType.ARM)}
        """These are measured from the shoulder to the wrist."""
        self.afloat = body.locomotion is Locomotion.SWIM and self.girth > 0.13 * self.torso
        self.belly = max(float(self.spheres.lowest(["spine"])), 0.0)
        self.stature, self.sprawl, self.squat = 0.35 * self.torso, 0.0, 0.0
        """The hip height of the Froude laws, and from 0 to 1 how far its legs are splayed and its last pair folded."""
        if table := self.legs:
            reaches = table.ankles - table.hips
            self.stature = float(np.maximum(table.hips[:, 1], 0.62 * table.lengths).mean())
            self.sprawl = float(np.clip(np.abs(reaches[:, 0] / length(reaches)).mean() * 2.2 - 0.4, 0, 1))
            folded = 1 - (length(reaches) / table.lengths)[table.pairs == 0].mean()
            self.squat = float(np.clip(4 * (folded - 0.35), 0, 1)) * (legs[0].style != "arachnid")
        self.lankiness = float(np.clip(0.45 * self.stature / self.girth - 0.4, 0.15, 1))
        """Short, thick legs have no room for large movements, which would stretch the skin."""
        self.horned = any(str(tube.part).startswith("head.horn") for tube in body.having(ChainType.HEAD)[0].tubes)
        self.hoofed = self.pairs > 1 and any(
            tube.material is Material.DARK_HORN and tube.caps < 0.1 for tube in legs[-1].tubes
        )
        self.touching_limbs = _touching_limbs(body)
        """Arms and wings that touch another limb, and so share its skin. They keep still while it walks."""
        self.ease = rig.rest_values.copy()
        """Every clip starts from these values."""
        for name in self.having(ChainType.WING):
            fold = rig.index[control_name(name, "fold")]
            self.ease[fold, 0] = max(self.ease[fold, 0], _CARRIED_FOLD * (name not in self.touching_limbs))
        self.ease[rig.index["body"], 1] = _HOVER * self.torso * self.afloat

    def having(self, *roles: ChainType) -> dict[str, BendChain]:
        return {name: bend_chain for name, bend_chain in self.bend_chains.items() if bend_chain.role in roles}

    def froude(self, speed: float) -> float:
        return speed**2 / (GRAVITY * self.stature)

    def speed(self, froude: float) -> float:
        return math.sqrt(froude * GRAVITY * self.stature)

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
    tables = (np.column_stack([limb.profile.points, limb.profile.radii.mean(axis=1)]) for limb in limbs)
    beads = np.array([sample(_BEADS, fractions_along(table[:, :3]), table) for table in tables])
    hemmed = set()
    for own, limb in enumerate(limbs):
        if limb.role in (ChainType.ARM, ChainType.WING):
            others = np.delete(beads, own, axis=0).reshape(-1, 1, 4)
            if (length(others[..., :3] - beads[own, :, :3]) < _TOUCHING * (others[..., 3] + beads[own, :, 3])).any():
                hemmed.add(limb.name)
    return hemmed


def _leg_table(rig: ControlRig, legs: list[Chain]) -> LegTable:
    return LegTable(
        [leg.name for leg in legs],
        np.array([rig.limbs[leg.name].goal for leg in legs]),
        np.array([rig.limbs[leg.name].bones.start for leg in legs]),
        np.array([rig.limbs[leg.name].bones.stop for leg in legs]),
        np.array([leg.joints[0] for leg in legs]),
        np.array([leg.joints[-2] for leg in legs]),
        np.array([length(np.diff(leg.joints[:-1], axis=0)).sum() for leg in legs]),
        np.arange(len(legs)) % (len(legs) // 2),
        np.array([1.0 if leg.side == "_L" else -1.0 for leg in legs]),
        np.array([on_point(leg) for leg in legs], float),
        np.array([leg.style == "biped" for leg in legs], float),
        np.array([leg.bones[0].endswith("shoulder") or _elbowed(leg) for leg in legs], float),
    )


def _elbowed(leg: Chain) -> bool:
    return leg.style == "biped" and bool(np.diff(unit(np.diff(leg.joints[:3], axis=0))[:, 2])[0] > 0)


def _bend_chain(rig: ControlRig, chain: Chain) -> BendChain | None:
    if chain.name in rig.limbs or chain.role is ChainType.TRAILING:
        return None
    controls = ((i, rig.controls[i]) for i in rig.of_chains([chain.name]))
    turns = {c.joint: i for i, c in controls if c.kind is ControlType.ROTATE and c.bone_axes is not None}
    if chain.role is ChainType.SPINE:  # the pelvis goes with the body
        del turns[min(turns)]
    if not turns:
        return None
    own = rig.skeleton.chains[chain.name]
    joints, side = np.array([*sorted(turns), own[-1]]), {"_L": 1, "_R": -1, "": 0}[chain.side]
    spans, fractions = (
        np.diff(rig.skeleton.positions[joints], axis=0),
        fractions_along(chain.joints)[joints - own.start],
    )
    return BendChain(
        chain.role, side, np.array([turns[j] for j in joints[:-1]]), joints, fractions, spans, chain_length(chain)
    )
