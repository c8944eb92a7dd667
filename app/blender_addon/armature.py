"""Makes the armature of a GLB's skin. Each bone has the axes of its joint."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .glb import TO_BLENDER, Glb

_SHORTEST = 1e-3  # This is a fraction of the skeleton's size. Blender removes a bone that has no length.
_TIP = 0.25  # A bone with no child has this fraction of its parent's length.


def add_armature(context: Any, glb: Glb, name: str, collection: Any) -> Any:
    """The armature becomes the active object."""
    skin, nodes = glb.document["skins"][0], glb.document["nodes"]
    inverse_bind = glb.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    matrices = dict(zip(skin["joints"], TO_BLENDER @ np.linalg.inv(inverse_bind.astype(float)), strict=True))
    shortest = _SHORTEST * np.ptp([matrix[:3, 3] for matrix in matrices.values()], axis=0).max()
    parents = {child: joint for joint in matrices for child in nodes[joint].get("children", ())}
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    collection.objects.link(armature)
    context.view_layer.objects.active = armature
    armature.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bones: dict[int, Any] = {}
    for joint, matrix in matrices.items():
        bone = bones[joint] = armature.data.edit_bones.new(nodes[joint]["name"])
        bone.parent = bones.get(parents.get(joint, -1))
        if children := nodes[joint].get("children"):
            length = np.linalg.norm(matrices[children[0]][:3, 3] - matrix[:3, 3])
        else:
            length = _TIP * bone.parent.length
        bone.tail = 0, max(length, shortest), 0
        bone.matrix = Matrix(matrix.tolist())
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature
