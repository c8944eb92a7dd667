"""Adapts an export to maya-usd.

Its importer leaves every joint orient at zero, splits each sample of a joint's whole local rotation into XYZ Euler
angles, and joins those with straight lines. Older versions also take every length for centimetres.
"""

from dataclasses import replace

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats, dot
from beastwright.rig.animation.clip_library import Obstacles, SampledClip
from beastwright.rig.exporters.export_data import ExportData, SkinData
from beastwright.rig.quaternions import from_euler, slerp, to_euler

METRES_PER_UNIT = 0.01
_MOST_ERROR = np.radians(2)
_HALVINGS = 8
_HALF_TURN = np.pi - 1e-4  # Any nearer, rounding would choose between plus and minus 180 degrees.
_PROBE = 0.43  # Exactly halfway between two keys, two angles that wrap together can cancel.
_ZYX = np.eye(3)[::-1]  # Maya's XYZ order, outermost axis first


def for_maya(export_data: ExportData) -> ExportData:
    """Converts to centimetres, and aligns every joint's axes with the world's in the bind pose.

    A joint that points along its bone can rest half a turn from its parent, as a tail's first does. That is where
    an Euler angle wraps, so the least sway would swing it through a whole turn. These joints all rest at zero.
    """
    lower_lods = tuple(lod._replace(asset=_mesh_in_centimetres(lod.asset)) for lod in export_data.lower_lods)
    export_data = export_data._replace(asset=_mesh_in_centimetres(export_data.asset), lower_lods=lower_lods)
    export_data = export_data._replace(scenery=tuple(map(_mesh_in_centimetres, export_data.scenery)))
    if export_data.skin_data is None:
        return export_data
    skeleton, weights, sampled_clips = export_data.skin_data
    bind = np.tile(np.eye(4), (len(skeleton.names), 1, 1))
    bind[:, :3, 3] = skeleton.positions / METRES_PER_UNIT
    skin_data = SkinData(replace(skeleton, bind=bind), weights, map(_in_centimetres, sampled_clips))
    return export_data._replace(skin_data=skin_data)


def with_subframes(rotations: Floats, translations: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns times in frames, rotations and translations, with extra keys wherever Euler interpolation would stray.

    The angles of a creature that spins or tumbles have to wrap. This confines each wrap to 1/256 of a frame.
    """
    times, angles = np.arange(float(len(rotations))), to_euler(rotations, _ZYX)
    wrapping = np.abs(angles) > _HALF_TURN
    held = from_euler(np.where(wrapping, _HALF_TURN, angles), _ZYX)
    rotations = np.where(wrapping.any(axis=-1, keepdims=True), held, rotations)
    for _ in range(_HALVINGS):
        halfway = slerp(rotations[:-1], rotations[1:], np.array(0.5))
        angles = to_euler(rotations, _ZYX)
        played = from_euler(angles[:-1] + _PROBE * np.diff(angles, axis=0), _ZYX)
        meant = slerp(rotations[:-1], rotations[1:], np.array(_PROBE))
        gaps = np.flatnonzero(np.abs(dot(played, meant)).min(axis=1) < np.cos(_MOST_ERROR / 2))
        if not len(gaps):
            break
        times = np.insert(times, gaps + 1, (times[gaps] + times[gaps + 1]) / 2)
        rotations = np.insert(rotations, gaps + 1, halfway[gaps], axis=0)
        translations = np.insert(translations, gaps + 1, (translations[gaps] + translations[gaps + 1]) / 2, axis=0)
    return times, rotations, translations


def _mesh_in_centimetres(asset: MeshAsset) -> MeshAsset:
    morphs = tuple(morph._replace(offsets=morph.offsets / METRES_PER_UNIT) for morph in asset.morphs)
    return replace(asset, positions=asset.positions / METRES_PER_UNIT, morphs=morphs)


def _in_centimetres(clip: SampledClip) -> SampledClip:
    world_pose = clip.world_pose._replace(positions=clip.world_pose.positions / METRES_PER_UNIT)
    if clip.obstacles is None:
        return clip._replace(world_pose=world_pose)
    boxes, shifts = clip.obstacles
    return clip._replace(world_pose=world_pose, obstacles=Obstacles(boxes / METRES_PER_UNIT, shifts / METRES_PER_UNIT))
