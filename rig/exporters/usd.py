"""Writes USD with UsdSkel, through usd-core. A skeleton plays one clip, so each clip is a file."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel, Vt

from beastwright.core.animation import FRAME_RATE
from beastwright.core.digests import digest
from beastwright.core.files import Stems
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.animation.clip_library import Obstacles, SampledClip
from beastwright.rig.exporters.export_data import ExportData, ExportFiles, SkinData
from beastwright.rig.exporters.material_losses import usd_losses
from beastwright.rig.exporters.maya_joints import METRES_PER_UNIT, for_maya, with_subframes
from beastwright.rig.exporters.obstacle_mesh import obstacle_mesh
from beastwright.rig.exporters.output_paths import identifier, plain_word
from beastwright.rig.exporters.usd_blend_shapes import (
    add_blend_shapes,
    add_default_weights,
    add_still_skeleton,
    set_weights,
)
from beastwright.rig.exporters.usd_materials import bind_materials
from beastwright.rig.importers.export_record import ExportRecord
from beastwright.rig.importers.usd_metadata import OBSTACLES, RECORD_KEY, SOURCE_KEY

_SKELETON = "Skeleton"


def usd_files(export_data: ExportData, stem: str) -> ExportFiles:
    """`stem.usd` plays the first clip. With several clips, each also gets a small file that overrides it."""
    if export_data.options.for_maya:
        export_data = for_maya(export_data)
    asset, skin_data = export_data.asset, export_data.skin_data
    root = Sdf.Path(f"/{identifier(export_data.name)}")
    stage = _stage(root, export_data)
    (UsdSkel.Root if skin_data or asset.morphs else UsdGeom.Xform).Define(stage, root)
    Usd.ModelAPI(stage.GetPrimAtPath(root)).SetKind("component")
    stage.GetPrimAtPath(root).SetMetadata("displayName", export_data.name)
    levels = export_data.meshes("Mesh")
    meshes = [_mesh(stage, root.AppendChild(identifier(level.name)), level.asset) for level in levels]
    names = Stems()
    pictures = [
        f"{stem}.textures/{names.claim(plain_word(picture.name))}{picture.suffix}"
        for picture in asset.materials.pictures
    ]
    materials: dict[int | None, Any] = {}
    for mesh, level in zip(meshes, levels, strict=True):
        bind_materials(stage, root, mesh, level.asset, pictures, materials)
        if level.skin_data:
            _bind_skin(mesh, root, level.skin_data, slice(level.asset.own_count))
    for piece in export_data.scenery_meshes():
        still = _mesh(stage, root.AppendChild(identifier(piece.name)), piece.asset)
        bind_materials(stage, root, still, piece.asset, pictures, materials)
    if asset.fur_guides is not None and len(asset.fur_guides):
        curves = _fur_guides(stage, root.AppendChild("FurGuides"), asset.positions[asset.fur_guides])
        if skin_data:
            _bind_skin(curves, root, skin_data, asset.fur_guides[..., 0].ravel())
    files = {name: picture.data for name, picture in zip(pictures, asset.materials.pictures, strict=True)}
    shape_weights, *_ = (add_blend_shapes(stage, mesh, level.asset) for mesh, level in zip(meshes, levels, strict=True))
    sampled_clips, stems = list(skin_data.sampled_clips if skin_data else ()), Stems()
    if skin_data:
        _add_skeleton(stage, root, skin_data)
        for clip in sampled_clips[:1]:
            _add_animation(stage, root, skin_data, clip, shape_weights, export_data.options.for_maya)
        for clip in sampled_clips if len(sampled_clips) > 1 else ():
            over = _stage(root, export_data)
            _add_animation(over, root, skin_data, clip, shape_weights, export_data.options.for_maya)
            if sampled_clips[0].obstacles and not clip.obstacles:
                over.OverridePrim(root.AppendChild(OBSTACLES)).SetActive(False)
            layer = Sdf.Layer.CreateAnonymous()  # on no stage, so that it does not look for the file beneath it
            layer.TransferContent(over.GetRootLayer())
            layer.subLayerPaths.append(f"./{stem}.usd")
            files[f"{stem}.{stems.claim(plain_word(clip.name))}.usd"] = _crate(layer)
    elif shape_weights:
        add_still_skeleton(stage, root.AppendChild(_SKELETON), meshes[0])
    if shape_weights and not sampled_clips:
        add_default_weights(stage, root.AppendChild(_SKELETON), shape_weights)
    if len(meshes) > 1:
        _move_into_variants(stage, root, [mesh.GetPath() for mesh in meshes])
    _seal(stage.GetRootLayer(), export_data.record.with_companions(files, stem))
    return ExportFiles(files | {f"{stem}.usd": _crate(stage.GetRootLayer())}, export_data.losses(usd_losses))


def _move_into_variants(stage: Any, root: Any, meshes: list[Any]) -> None:
    """Unreal reads levels of detail from a variant set called LOD. Other programs show the variant that is selected."""
    layer, variants = stage.GetRootLayer(), stage.GetPrimAtPath(root).GetVariantSets().AddVariantSet("LOD")
    for lod, path in enumerate(meshes):
        variants.AddVariant(f"LOD{lod}")
        Sdf.CopySpec(layer, path, layer, root.AppendVariantSelection("LOD", f"LOD{lod}").AppendChild(path.name))
        stage.RemovePrim(path)
    variants.SetVariantSelection("LOD0")


def _seal(layer: Any, record: ExportRecord) -> None:
    def store(each: ExportRecord) -> None:
        layer.customLayerData = layer.customLayerData | {RECORD_KEY: json.dumps(each.to_fields())}

    store(record)
    store(record._replace(checksum=digest(layer.ExportToString().encode())))


def _stage(root: Any, export_data: ExportData) -> Any:
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
    UsdGeom.SetStageMetersPerUnit(stage, METRES_PER_UNIT if export_data.options.for_maya else 1)
    stage.SetTimeCodesPerSecond(FRAME_RATE)
    stage.SetFramesPerSecond(FRAME_RATE)
    stage.GetRootLayer().defaultPrim = root.name
    if export_data.source:
        stage.GetRootLayer().customLayerData = {SOURCE_KEY: json.dumps(export_data.source)}
    return stage


def _crate(layer: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        layer.Export(str(path := Path(folder) / "layer.usdc"))
        return path.read_bytes()


def _vectors(rows: Floats) -> Any:
    return {2: Vt.Vec2fArray, 3: Vt.Vec3fArray, 4: Vt.QuatfArray}[rows.shape[1]].FromNumpy(rows.astype("f4", order="C"))


def _integers(numbers: Any) -> Any:
    return Vt.IntArray.FromNumpy(np.ravel(numbers).astype("i4"))


def _mesh(stage: Any, path: Any, asset: MeshAsset) -> Any:
    """Vertices that were split at seams are welded again, and their normals become face-varying."""
    mesh, own, (sizes, corners) = UsdGeom.Mesh.Define(stage, path), asset.own_count, asset.as_polygons
    mesh.CreatePointsAttr(_vectors(asset.positions[:own]))
    mesh.CreateExtentAttr(UsdGeom.PointBased.ComputeExtent(mesh.GetPointsAttr().Get()))
    mesh.CreateFaceVertexCountsAttr(_integers(sizes))
    mesh.CreateFaceVertexIndicesAttr(_integers(asset.origins[corners]))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.catmullClark if asset.subdivision_surface else UsdGeom.Tokens.none)
    if asset.subdivision_surface:  # Its normals are those of the limit surface.
        mesh.CreateFaceVaryingLinearInterpolationAttr(UsdGeom.Tokens.all)
    elif asset.normals is not None:
        mesh.CreateNormalsAttr(_vectors(asset.normals[corners] if len(asset.copies) else asset.normals))
        mesh.SetNormalsInterpolation(UsdGeom.Tokens.faceVarying if len(asset.copies) else UsdGeom.Tokens.vertex)
    if asset.colours is not None:
        mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.vertex).Set(_vectors(asset.colours[:own, :3]))
    return mesh


def _fur_guides(stage: Any, path: Any, edges: Floats) -> Any:
    """A groom can grow hair along these curves. They are guides, so a render shows only the cards."""
    curves, points = UsdGeom.BasisCurves.Define(stage, path), _vectors(edges.mean(axis=2).reshape(-1, 3))
    widths = Vt.FloatArray([0.1 * float(length(edges[:, 0, 0] - edges[:, 0, 1]).mean())])
    curves.CreateTypeAttr(UsdGeom.Tokens.linear)
    curves.CreateCurveVertexCountsAttr(_integers(np.full(len(edges), edges.shape[1])))
    curves.CreatePointsAttr(points)
    curves.CreateWidthsAttr(widths)
    curves.SetWidthsInterpolation(UsdGeom.Tokens.constant)
    curves.CreateExtentAttr(UsdGeom.Curves.ComputeExtent(points, widths))
    curves.CreatePurposeAttr(UsdGeom.Tokens.guide)
    return curves


def _joint_paths(skin_data: SkinData) -> list[str]:
    paths: list[str] = []
    for name, parent in zip(skin_data.skeleton.names, skin_data.skeleton.parents.tolist(), strict=True):
        paths.append(name if parent < 0 else f"{paths[parent]}/{name}")
    return paths


def _add_skeleton(stage: Any, root: Any, skin_data: SkinData) -> None:
    bones = skin_data.skeleton
    skeleton = UsdSkel.Skeleton.Define(stage, root.AppendChild(_SKELETON))
    skeleton.CreateJointsAttr(_joint_paths(skin_data))
    local = np.concatenate([bones.bind[:1], bones.inverse_bind[bones.parents[1:]] @ bones.bind[1:]])
    skeleton.CreateBindTransformsAttr(Vt.Matrix4dArray.FromNumpy(bones.bind.swapaxes(1, 2).copy()))
    skeleton.CreateRestTransformsAttr(Vt.Matrix4dArray.FromNumpy(local.swapaxes(1, 2).copy()))


def _bind_skin(mesh: Any, root: Any, skin_data: SkinData, vertices: slice | Ints) -> None:
    binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
    binding.CreateSkeletonRel().SetTargets([root.AppendChild(_SKELETON)])
    binding.CreateGeomBindTransformAttr(Gf.Matrix4d(1))
    binding.CreateJointIndicesPrimvar(False, 4).Set(_integers(skin_data.weights.joints[vertices]))
    binding.CreateJointWeightsPrimvar(False, 4).Set(Vt.FloatArray.FromNumpy(skin_data.amounts[vertices].ravel()))


def _add_animation(
    stage: Any, root: Any, skin_data: SkinData, clip: SampledClip, shape_weights: dict[str, float], maya: bool
) -> None:
    skeleton = stage.OverridePrim(root.AppendChild(_SKELETON))
    animation = UsdSkel.Animation.Define(stage, skeleton.GetPath().AppendChild(identifier(clip.name)))
    animation.GetPrim().SetMetadata("displayName", clip.name)
    if clip.events:
        _add_events(animation.GetPrim(), clip)
    set_weights(animation, shape_weights, clip.world_pose.morphs)
    rotations, translations = skin_data.keys(clip)
    translations[:, 2:] = skin_data.skeleton.translations[2:]  # as in glTF, only the root and the pelvis travel
    animation.CreateJointsAttr(_joint_paths(skin_data))
    animation.CreateScalesAttr(Vt.Vec3hArray([(1, 1, 1)] * rotations.shape[1]))
    frames: Floats = np.arange(float(len(rotations)))
    if maya:
        frames, rotations, translations = with_subframes(rotations, translations)
    for frame, frame_rotations, frame_translations in zip(frames.tolist(), rotations, translations, strict=True):
        animation.CreateRotationsAttr().Set(_vectors(frame_rotations), frame)
        animation.CreateTranslationsAttr().Set(_vectors(frame_translations), frame)
    UsdSkel.BindingAPI.Apply(skeleton).CreateAnimationSourceRel().SetTargets([animation.GetPath()])
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(float(frames[-1]))
    if clip.obstacles:
        _obstacles(stage, root.AppendChild(OBSTACLES), clip.obstacles)


def _add_events(prim: Any, clip: SampledClip) -> None:
    """The times are in frames. They are not time codes, which need a newer version of the file format."""
    times, names, joints = zip(*clip.events, strict=True)
    prim.CreateAttribute("events:times", Sdf.ValueTypeNames.DoubleArray).Set([FRAME_RATE * time for time in times])
    prim.CreateAttribute("events:names", Sdf.ValueTypeNames.TokenArray).Set(names)
    prim.CreateAttribute("events:joints", Sdf.ValueTypeNames.TokenArray).Set(joints)


def _obstacles(stage: Any, path: Any, obstacles: Obstacles) -> None:
    """The shift is written even when it is zero, so that it replaces that of the file beneath."""
    shift = _mesh(stage, path, obstacle_mesh(obstacles.boxes)).AddTranslateOp()
    if obstacles.shifts.any():
        for frame, vector in enumerate(obstacles.shifts.tolist()):
            shift.Set(Gf.Vec3d(*vector), frame)
    else:
        shift.Set(Gf.Vec3d(0))
