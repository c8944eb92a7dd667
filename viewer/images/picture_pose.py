"""The pose that a picture shows a creature in."""

import numpy as np

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.vectors import Floats
from beastwright.rig.animation.poses import from_pose
from beastwright.rig.motion.clip_catalogue import STOCK_POSES
from beastwright.rig.motion.stock_poses import stock_pose
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.scene.model import RenderModel, RenderPose


def check_pose(creature: Creature, name: str) -> None:
    if name not in (names := dict.fromkeys((*STOCK_POSES, *creature.animation.poses))):
        raise BeastwrightError(f"{creature.name} has no pose {quoted(name)}. Use one of {', '.join(names)}.")


def named_pose(creature: Creature, model: RenderModel, name: str) -> RenderPose:
    """A pose that the artist has saved is taken before a stock pose of the same name. The model must have a rig."""
    assert model.clip_generator
    check_pose(creature, name)
    rig, saved = model.clip_generator.rig, creature.animation.poses.get(name)
    values = stock_pose(model.clip_generator, name) if saved is None else from_pose(rig, saved)
    return pose_model(model, rig.world_pose(values))


def drawn_points(model: RenderModel, posed: RenderPose) -> Floats:
    """Return the posed vertices (n, 3) of the surface and its fur. An artist's mesh may have some that no face uses."""
    used = np.bincount(model.surface.faces.ravel(), minlength=len(model.surface.vertices)) > 0
    points = model.surface.skinned(posed.skin_matrices)[used]
    if cards := model.surface.cards:
        fur = cards.skinned(posed.skin_matrices)
        points = np.vstack([points, fur[fur[:, 1] > points[:, 1].min()]])
    return points
