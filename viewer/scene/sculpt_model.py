"""A bound mesh as it was sculpted, which stays still while its bones are moved inside it."""

from dataclasses import replace

from beastwright.core.triangles import vertex_normals
from beastwright.rig.binding.binding import Binding
from beastwright.rig.binding.joint_handles import JointHandles
from beastwright.viewer.scene.bounds import contact_of, outline_of
from beastwright.viewer.scene.clip_playback import in_model_space
from beastwright.viewer.scene.model import JOINTS, NORMAL, WEIGHTS, RenderModel, RenderPose


def build_sculpt_model(binding: Binding, model: RenderModel) -> RenderModel:
    """It is the bound `model`'s low level of detail, held wholly by the root. Its rest pose has the bones in it."""
    coarse, skeleton = model.low_lod, binding.skeleton
    handles, vertices = JointHandles.of(skeleton, binding.pose and binding.pose.world_pose), coarse.vertices.copy()
    if binding.pose:
        if binding.retopology:
            moves = in_model_space(skeleton.skin_matrices(handles.pose), model.middle, model.metres)
            vertices[:, :3] = coarse.skinned(moves)
        else:
            sources = binding.sources if coarse.sources is None else binding.sources[coarse.sources]
            vertices[:, :3] = model.from_metres(binding.sculpted.positions[sources])
        vertices[:, NORMAL] = vertex_normals(vertices[:, :3], coarse.faces.astype(int))
    vertices[:, JOINTS], vertices[:, WEIGHTS] = 0, (1, 0, 0, 0)
    surface, points = replace(coarse, rows=vertices, sources=None, face=None), vertices[coarse.faces[:, 0], :3]
    bones = in_model_space(handles.bone_matrices(handles.pose.positions), model.middle, model.metres)
    rest = RenderPose(bones, outline_of(points), contact_of(points))
    return replace(model, surface=surface, coarse=surface, rest=rest, scenery=())
