"""Puts an export's meshes, joints and takes together as one FBX file."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.export_data import ExportData, ExportFiles
from beastwright.rig.exporters.fbx.geometry import add_blend_shapes, add_geometry
from beastwright.rig.exporters.fbx.materials import FbxMaterials
from beastwright.rig.exporters.fbx.records import (
    CREATION_TIME,
    FILE_ID,
    Long,
    Record,
    Value,
    encoded,
    fields,
    properties,
)
from beastwright.rig.exporters.fbx.scene import CENTIMETRES, ROOT, FbxScene, animatable
from beastwright.rig.exporters.fbx.skin import add_bind_pose, add_joints, add_skin, with_free_pelvis
from beastwright.rig.exporters.fbx.takes import Take
from beastwright.rig.exporters.material_losses import fbx_losses
from beastwright.rig.exporters.obstacle_mesh import obstacle_mesh
from beastwright.rig.exporters.output_paths import identifier
from beastwright.rig.importers.export_record import sealed
from beastwright.rig.importers.fbx_format import (
    CREATOR,
    CREATOR_FOR_UNREAL,
    OBSTACLES,
    RECORD_KEY,
    ROLE_KEY,
    SOURCE_KEY,
    TEXT_PROPERTY,
    VERSION,
)

_AXES = {"Up": 1, "Front": 2, "Coord": 0, "OriginalUp": 1}
_THIRTY_FRAMES = 6  # This is the time mode of 30 frames a second.
_LOD_DISTANCE = 6.0  # The first level gives way at this many times the creature's size, and each further one at double.
_BY_DISTANCE = 0  # A level with this display mode is shown between its thresholds.
_HIDDEN = np.full((1, 3), 1e-4)  # Obstacles have this scale in other clips than their own.


def fbx_files(export_data: ExportData, stem: str) -> ExportFiles:
    skin_data = export_data.skin_data and with_free_pelvis(export_data.skin_data)
    export_data = export_data._replace(skin_data=skin_data)
    if export_data.options.for_unreal:
        export_data = _as_triangles(export_data)
    scene, name = FbxScene(), identifier(export_data.name)
    joints = add_joints(scene, skin_data.skeleton) if skin_data else []
    materials, groups = FbxMaterials(scene, stem, export_data.options), _lod_groups(scene, name, export_data)
    models, channels = [], []
    for level in export_data.meshes(f"{export_data.name}_mesh"):
        own = identifier(level.name)
        models.append(scene.add_model(own, "Mesh", groups[0] if groups else ROOT))
        geometry = add_geometry(scene, own, level.asset, models[-1])
        materials.assign(level.asset, models[-1])
        channels.append(add_blend_shapes(scene, own, level.asset, geometry))
        if level.skin_data:
            add_skin(scene, own, level.skin_data, level.asset.own_count, geometry, joints)
    for piece in export_data.scenery_meshes():
        _add_static(scene, identifier(piece.name), piece.asset, materials, "scenery")
    takes = [Take(scene, clip) for clip in (skin_data.sampled_clips if skin_data else ())]
    if skin_data:
        add_bind_pose(scene, skin_data.skeleton, joints, [*groups, *models])
        for take in takes:
            take.key_joints(skin_data, joints)
            for own_channels in channels:
                take.key_blend_shapes(own_channels)
    _add_obstacles(scene, takes, export_data.options)
    listed = [*fields(Current=takes[0].clip.name if takes else ""), *(take.listing() for take in takes)]
    records = [*_header(export_data, takes), *scene.records(), Record("Takes", (), listed)]
    return ExportFiles({f"{stem}.fbx": sealed(encoded(records))}, fbx_losses(export_data.asset))


def _as_triangles(export_data: ExportData) -> ExportData:
    """Unreal would cut the polygons itself, and not always along the diagonals that we draw."""
    return export_data._replace(
        asset=replace(export_data.asset, polygons=None),
        lower_lods=tuple(lod._replace(asset=replace(lod.asset, polygons=None)) for lod in export_data.lower_lods),
        scenery=tuple(replace(piece, polygons=None) for piece in export_data.scenery),
    )


def _lod_groups(scene: FbxScene, name: str, export_data: ExportData) -> list[Long]:
    """Maya and Unreal find levels of detail by their group, and Unity by their names."""
    if not export_data.lower_lods:
        return []
    group, nearest = (
        scene.add_model(f"{name}_LODs", "LodGroup", ROOT),
        _LOD_DISTANCE * CENTIMETRES * export_data.asset.size,
    )
    thresholds = (
        (f"Thresholds|Level{level}", "Distance", "", "", nearest * 2**level, "cm")
        for level in range(len(export_data.lower_lods))
    )
    shown = (
        (f"DisplayLevels|Level{level}", "enum", "", "", _BY_DISTANCE)
        for level in range(len(export_data.lower_lods) + 1)
    )
    scene.add("NodeAttribute", f"{name}_LODs", "LodGroup", [properties(*thresholds, *shown)], group)
    return [group]


def _add_static(
    scene: FbxScene, name: str, asset: MeshAsset, materials: FbxMaterials, role: str, *rows: Sequence[Value]
) -> Long:
    """Add a mesh with no skin at the root of the scene. `rows` are further properties of its model."""
    model = scene.add_model(name, "Mesh", ROOT, (ROLE_KEY, "KString", "", "U", role), *rows)
    add_geometry(scene, name, asset, model)
    materials.assign(asset, model)
    return model


def _add_obstacles(scene: FbxScene, takes: Sequence[Take], options: ExportOptions) -> None:
    for take in takes:
        if obstacles := take.clip.obstacles:
            name, scale = f"{identifier(take.clip.name)}_obstacles", np.ones((1, 3)) if take is takes[0] else _HIDDEN
            mesh, scaling = obstacle_mesh(obstacles.boxes), animatable("Lcl Scaling", scale[0])
            model = _add_static(scene, name, mesh, FbxMaterials(scene, name, options), OBSTACLES, scaling)
            take.key(model, "Lcl Translation", CENTIMETRES * obstacles.shifts)
            for each in takes:
                each.key(model, "Lcl Scaling", np.ones((1, 3)) if each is take else _HIDDEN)


def _header(export_data: ExportData, takes: Sequence[Take]) -> list[Record]:
    """The record comes first, because its checksum replaces the first blank in the file."""
    embedded = {RECORD_KEY: export_data.record.to_fields(), SOURCE_KEY: export_data.source}
    texts = (
        (key, *TEXT_PROPERTY, json.dumps(value, separators=(",", ":"))) for key, value in embedded.items() if value
    )
    info = Record(
        "SceneInfo",
        ("GlobalInfo\x00\x01SceneInfo", "UserData"),
        [*fields(Type="UserData", Version=100), properties(*texts)],
    )
    creator = CREATOR_FOR_UNREAL if export_data.options.for_unreal else CREATOR
    stamp = fields(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
    about = [
        *fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
        Record("CreationTimeStamp", (), stamp),
    ]
    settings = properties(
        *((f"{name}Axis", "int", "Integer", "", axis) for name, axis in _AXES.items()),
        *((f"{name}AxisSign", "int", "Integer", "", 1) for name in _AXES),
        *((name, "double", "Number", "", 1.0) for name in ("UnitScaleFactor", "OriginalUnitScaleFactor")),
        ("TimeMode", "enum", "", "", _THIRTY_FRAMES),
        ("CustomFrameRate", "double", "Number", "", float(FRAME_RATE)),
        ("TimeSpanStart", "KTime", "Time", "", Long(0)),
        ("TimeSpanStop", "KTime", "Time", "", takes[0].stop if takes else Long(0)),
    )
    active = properties(("ActiveAnimStackName", "KString", "", "", takes[0].clip.name if takes else ""))
    scene = Record("Document", (Long(1), "Scene", "Scene"), [active, *fields(RootNode=ROOT)])
    return [
        Record("FBXHeaderExtension", (), [*about, *fields(Creator=creator), info]),
        *fields(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=creator),
        Record("GlobalSettings", (), [*fields(Version=1000), settings]),
        Record("Documents", (), [*fields(Count=1), scene]),
        Record("References"),
    ]
