"""Writes a mesh's shape keys as UsdSkel blend shapes."""

from typing import Any

from pxr import Gf, UsdSkel, Vt

from beastwright.core.files import Stems
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats
from beastwright.rig.exporters.output_paths import identifier


def add_blend_shapes(stage: Any, mesh: Any, asset: MeshAsset) -> dict[str, float]:
    """Returns the default weights by the shapes' names in the file. Call this after the materials are bound."""
    weights: dict[str, float] = {}
    names = Stems()
    # An offset belongs to a point, so it cannot change normals that are face-varying.
    with_normals = mesh.GetNormalsAttr().HasAuthoredValue() and not len(asset.copies)

    def is_free(stem: str) -> bool:
        return not mesh.GetPrim().GetChild(identifier(stem))

    for morph in (each.within(0, asset.own_count) for each in asset.morphs):
        name = identifier(names.claim(identifier(morph.name), is_free))
        shape = UsdSkel.BlendShape.Define(stage, mesh.GetPath().AppendChild(name))
        shape.GetPrim().SetMetadata("displayName", morph.name)
        weights[name] = morph.weight
        if not len(morph.vertices):  # With no indices, a shape would need an offset for every point.
            shape.CreatePointIndicesAttr([0])
            shape.CreateOffsetsAttr([Gf.Vec3f(0)])
            continue
        shape.CreatePointIndicesAttr(Vt.IntArray.FromNumpy(morph.vertices.astype("i4")))
        shape.CreateOffsetsAttr(Vt.Vec3fArray.FromNumpy(morph.offsets.astype("f4", order="C")))
        if with_normals and morph.normal_offsets is not None:
            shape.CreateNormalOffsetsAttr(Vt.Vec3fArray.FromNumpy(morph.normal_offsets.astype("f4", order="C")))
    if weights:
        binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
        binding.CreateBlendShapesAttr(list(weights))
        binding.CreateBlendShapeTargetsRel().SetTargets([mesh.GetPath().AppendChild(name) for name in weights])
    return weights


def set_weights(animation: Any, weights: dict[str, float], keys: Floats | None = None) -> None:
    """`keys` (frames, shapes) take the place of the default weights."""
    if weights:
        animation.CreateBlendShapesAttr(list(weights))
        attribute = animation.CreateBlendShapeWeightsAttr(list(weights.values()))
        for frame, row in enumerate(() if keys is None else keys.tolist()):
            attribute.Set(row, frame)


def add_default_weights(stage: Any, skeleton: Any, weights: dict[str, float]) -> None:
    """Only an animation can hold weights, so a file with no clip gets one that moves no joint."""
    animation = UsdSkel.Animation.Define(stage, skeleton.AppendChild("ShapeKeys"))
    set_weights(animation, weights)
    UsdSkel.BindingAPI.Apply(stage.GetPrimAtPath(skeleton)).CreateAnimationSourceRel().SetTargets([animation.GetPath()])


def add_still_skeleton(stage: Any, path: Any, mesh: Any) -> None:
    """Blend shapes work only through a skeleton, so a static mesh that has some gets one joint, which moves nothing."""
    skeleton = UsdSkel.Skeleton.Define(stage, path)
    skeleton.CreateJointsAttr(["root"])
    skeleton.CreateBindTransformsAttr([Gf.Matrix4d(1)])
    skeleton.CreateRestTransformsAttr([Gf.Matrix4d(1)])
    UsdSkel.BindingAPI.Apply(mesh.GetPrim()).CreateSkeletonRel().SetTargets([path])
