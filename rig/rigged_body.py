"""The entry point from a genome to its body, skeleton, control rig and generated clips."""

from functools import cached_property

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.genome import Genome
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.display_pose import build_display_pose
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.skeleton import Skeleton, WorldPose, build_skeleton


class RiggedBody:
    """A body and what is derived from it. Each property is built on first use and then kept."""

    def __init__(self, body: Body) -> None:
        self.body = body

    @cached_property
    def skeleton(self) -> Skeleton:
        return build_skeleton(self.body)

    @cached_property
    def control_rig(self) -> ControlRig:
        return ControlRig(self.body, self.skeleton)

    @cached_property
    def clip_generator(self) -> ClipGenerator:
        return ClipGenerator(self.body, self.control_rig)

    @cached_property
    def display_pose(self) -> WorldPose:
        return build_display_pose(self.body, self.skeleton)


def build_rigged_body(genome: Genome) -> RiggedBody:
    return RiggedBody(build_body(genome))
