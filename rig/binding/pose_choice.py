"""Says which of a creature's stored poses a mesh may be in."""

from beastwright.core.animation import Animation, Pose
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig.fitting.match import SCULPT_POSE

CURRENT_POSE = "Current pose"
NamedPose = tuple[str, Pose]


def pose_to_try(animation: Animation, options: ImportOptions) -> NamedPose | None:
    """Unless the artist names one, it is the pose that was fitted, or else the one that a static export holds."""
    if options.pose is None:
        if SCULPT_POSE in animation.poses:
            return SCULPT_POSE, animation.poses[SCULPT_POSE]
        return (CURRENT_POSE, animation.pose) if animation.pose else None
    if options.pose and options.pose not in animation.poses:
        raise BeastwrightError(
            f"The creature has no pose {quoted(options.pose)}. "
            f"Use {' or '.join(['the bind pose', *map(quoted, animation.poses)])}."
        )
    return (options.pose, animation.poses[options.pose]) if options.pose else None
