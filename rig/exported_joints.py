"""Counts the joints that an export has when no limit is set, without exporting."""

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.rig.helper_joints import HelperJoints
from beastwright.rig.skinned_mesh import SkinnedMesh


def count_exported_joints(skin: SkinnedMesh, helped: bool) -> int:
    """If it is `helped`, the skin also gets the helper and face joints."""
    if not helped:
        return len(skin.skeleton.names)
    return len(HelperJoints(skin.body, skin.skeleton, skin.face.chains if skin.face else ()).skeleton.names)


def names_helpers(asset: MeshAsset, skin: SkinnedMesh) -> bool:
    """An artist's mesh gets the helper and face joints only if its vertex groups name some of them."""
    return asset.groups is not None and not set(asset.groups.names) <= set(skin.skeleton.names)
