"""One creature while it is being fitted. A candidate is small, and goes between processes."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.linalg import block_diag

from beastwright.core.anatomy.build import build_body
from beastwright.core.genes.gene import Value
from beastwright.core.genetics.genome import Genome
from beastwright.core.vectors import Floats, dot, unit
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.fitting.gauss_newton import Prior
from beastwright.rig.fitting.point_model import State
from beastwright.rig.fitting.proxy_body import ProxyBody
from beastwright.rig.fitting.scoring import Score
from beastwright.rig.fitting.stances import Stance, stance_of
from beastwright.rig.skeleton import build_skeleton

Genes = dict[str, Value]
_UNSCORED = Score(*[0.0] * len(Score._fields))
_TILT = 60.0  # The square of the angle by which the whole spine leaves its stance adds this much strain.


@dataclass(frozen=True, eq=False)
class FitCandidate:
    archetype: str
    genes: Genes
    initial: Genes
    """The genes are held near these."""
    stance: Stance = "standing"
    rarity: float = 0.0
    angles: dict[tuple[str, int], float] = field(default_factory=dict)
    spine: float = 1.0
    """This is the length of the spine, in the target's units."""
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    stretches: dict[str, Floats] = field(default_factory=dict)
    """These changes of proportion have not been turned into genes yet."""
    goals: dict[str, int] = field(default_factory=dict)
    """These limbs lie in these extremities."""
    score: Score = _UNSCORED
    pitched: bool = False
    """Its trunk is far from the stance, as in a bow, so the pose says little about how it would stand."""

    @property
    def cost(self) -> float:
        return sum(self.score) + self.rarity


def proxy_of(genes: Genes) -> ProxyBody:
    body = build_body(Genome.from_genes(genes))
    return ProxyBody(body, build_skeleton(body))


class BuiltCandidate:
    """A candidate's body, with the freedom of its joints."""

    def __init__(self, candidate: FitCandidate) -> None:
        self.candidate, self.proxy = candidate, proxy_of(candidate.genes)
        self.spine = self.proxy.body.chains[0].profile_length
        self.rig = ControlRig(self.proxy.body, self.proxy.skeleton)
        self.kinematics, self.stance = stance_of(self.proxy.body, self.rig, candidate.stance)

    def state(self, amounts: Floats) -> State:
        candidate = self.candidate
        angles = self.kinematics.from_named(candidate.angles) if candidate.angles else self.stance
        return State(angles, amounts, candidate.spine / self.spine, candidate.origin)

    def placed(self, state: State) -> FitCandidate:
        angles = self.kinematics.named(state.angles)
        return replace(self.candidate, angles=angles, spine=state.scale * self.spine, origin=state.origin)

    def prior(self, symmetry: float, shape: Prior) -> Prior:
        stiffness = block_diag(self.kinematics.stiffness(symmetry), shape.stiffness)
        return Prior(np.r_[self.stance, shape.means], stiffness, np.hstack([self.kinematics.limits, shape.bounds]))

    def strain(self, state: State) -> float:
        """Return how unusual a pose is. One limb that is far from the stance does not count for much more."""
        spreads = (state.angles - self.stance) / self.kinematics.spreads
        spine = self.proxy.skeleton.chains["spine"]
        poses = (self.kinematics.world_pose(angles, state.origin).positions for angles in (state.angles, self.stance))
        now, usual = (unit(joints[spine[-1]] - joints[spine[0]]) for joints in poses)
        return float(4 * np.log1p(spreads**2 / 4).sum() + _TILT * dot(now - usual, now - usual))
