"""Reads the polygons, primvars and blend shapes of a USD mesh."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdShade, UsdSkel

from beastwright.core.errors import quoted
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.scene_mesh import MOST_UV_SETS, SceneMesh, sparse_morph
from beastwright.rig.importers.shape_keys import IN_BETWEENS, MISMATCHED_KEYS
from beastwright.rig.importers.usd_materials import UsdSurfaces, bound_material, colour_primvar
from beastwright.rig.importers.usd_values import FIRST, inherited_target, integers, value, vectors

_TOKENS = UsdGeom.Tokens
_USUAL_UVS = ("st", "st0", "UVMap", "map1", "uv")


class _Primvars:
    """Gives the values of a mesh's primvars at the corners of its polygons."""

    def __init__(self, prim: Any, count: int, sizes: Ints, corners: Ints, dropped: list[str]) -> None:
        every = UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()
        self.by_name = {each.GetPrimvarName(): each for each in every if each.HasAuthoredValue()}
        self._dropped = dropped
        self._spreads = {
            _TOKENS.constant: (1, np.zeros(len(corners), int)),
            _TOKENS.uniform: (len(sizes), np.repeat(np.arange(len(sizes)), sizes)),
            _TOKENS.vertex: (count, corners),
            _TOKENS.varying: (count, corners),
            _TOKENS.faceVarying: (len(corners), np.arange(len(corners))),
        }

    def of_type(self, *starts: str) -> list[str]:
        return [name for name, each in self.by_name.items() if str(each.GetTypeName()).startswith(starts)]

    def get(self, name: str, least_width: int) -> Floats | None:
        if (primvar := self.by_name.get(name)) is None:
            return None
        indices = integers(primvar.GetIndicesAttr()) if primvar.IsIndexed() else None
        width = int(np.size(primvar.GetTypeName().scalarType.defaultValue))
        rows = np.array(primvar.Get(FIRST) or (), float).reshape(-1, width)
        return self.spread(name, rows, primvar.GetInterpolation(), least_width, indices)

    def spread(self, name: str, rows: Floats, how: str, least_width: int, indices: Ints | None = None) -> Floats | None:
        """An index that is out of range gives zeros, as on a face that was never unwrapped."""
        if not len(rows):
            return None
        count, spread = self._spreads.get(how, (-1, np.zeros(0, int)))
        if count != len(rows if indices is None else indices) or rows.shape[1] < least_width:
            self._dropped.append(f"the primvar {quoted(name)} (it does not match its mesh)")
            return None
        if indices is not None:
            spread = np.where((indices >= 0) & (indices < len(rows)), indices, len(rows)).take(spread, mode="clip")
        return np.vstack([rows, np.zeros_like(rows[:1])]).take(spread, 0, mode="clip")


def scene_mesh(prim: Any, surfaces: UsdSurfaces, dropped: list[str]) -> SceneMesh:
    mesh = UsdGeom.Mesh(prim)
    positions = vectors(mesh.GetPointsAttr())
    sizes, corners = integers(mesh.GetFaceVertexCountsAttr()), integers(mesh.GetFaceVertexIndicesAttr())
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise ValueError("The faces do not match their corners.")
    primvars = _Primvars(prim, len(positions), sizes, corners, dropped)
    materials, slots = _materials(prim, len(sizes))
    uvs, normals = _uvs(primvars, dropped), primvars.get("normals", 3)
    if normals is None:
        normals = primvars.spread("normals", vectors(mesh.GetNormalsAttr()), mesh.GetNormalsInterpolation(), 3)
    double_sided, scheme = bool(value(mesh.GetDoubleSidedAttr())), mesh.GetSubdivisionSchemeAttr()
    if value(mesh.GetCreaseIndicesAttr()) or value(mesh.GetCornerIndicesAttr()):
        dropped.append("creases")
    if mesh.GetPointsAttr().ValueMightBeTimeVarying():
        dropped.append("animated points")
    read = SceneMesh(
        positions,
        sizes,
        corners,
        [surfaces.surface(each, list(uvs), double_sided) if each else None for each in materials],
        slots,
        normals=None if normals is None else normals[:, :3],
        uvs=tuple(uvs.values()),
        colours=_colours(primvars, materials),
        morphs=tuple(_morphs(prim, len(positions), dropped)),
        subdivision_surface=value(scheme) == _TOKENS.catmullClark and scheme.HasAuthoredValue() and normals is None,
    )
    read = read.keeping(~np.isin(np.arange(len(sizes)), integers(mesh.GetHoleIndicesAttr())))
    return read.reversed() if value(mesh.GetOrientationAttr()) == _TOKENS.leftHanded else read


def _materials(prim: Any, count: int) -> tuple[list[Any], Ints]:
    """Returns the mesh's own material and then those of its subsets, and which of them each face has."""
    materials, slots = [bound_material(prim)], np.zeros(count, int)
    for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim)):
        if value(subset.GetElementTypeAttr()) != _TOKENS.face:
            continue
        bound = any(
            each.GetName().startswith("material:binding") for each in subset.GetPrim().GetAuthoredRelationships()
        )
        if bound or value(subset.GetFamilyNameAttr()) == UsdShade.Tokens.materialBind:
            faces = integers(subset.GetIndicesAttr())
            slots[faces[(faces >= 0) & (faces < count)]] = len(materials)
            materials.append(bound_material(subset.GetPrim()))
    return materials, slots


def _uvs(primvars: _Primvars, dropped: list[str]) -> dict[str, Floats]:
    """The set with a usual name comes first."""
    names = sorted(primvars.of_type("texCoord", "float2[]"), key=lambda name: name not in _USUAL_UVS)
    if len(names) > MOST_UV_SETS:
        dropped.append("further UV sets")
    return {name: rows[:, :2] for name in names[:MOST_UV_SETS] if (rows := primvars.get(name, 2)) is not None}


def _colours(primvars: _Primvars, materials: Sequence[Any]) -> Floats | None:
    """Takes the primvar that a material shows, or else any of colours. A plain display colour yields to a material."""
    shown = [colour_primvar(each) for each in materials if each]
    for name in (*filter(None, shown), "displayColor", *primvars.of_type("color")):
        rows = primvars.get(name, 3)
        if rows is not None and len(rows) and (name in shown or not shown or np.ptp(rows, axis=0).any()):
            opacity = primvars.get("displayOpacity", 1) if rows.shape[1] == 3 else rows[:, 3:]
            return np.hstack([rows[:, :3], np.ones((len(rows), 1)) if opacity is None else opacity[:, :1]])
    return None


def _morphs(prim: Any, count: int, dropped: list[str]) -> Iterator[Morph]:
    binding = UsdSkel.BindingAPI(prim)
    names, targets = value(binding.GetBlendShapesAttr()) or (), binding.GetBlendShapeTargetsRel()
    weights = _default_weights(prim) if names else {}
    for name, path in zip(names, targets.GetTargets() if targets else (), strict=False):
        if not (shape := UsdSkel.BlendShape(prim.GetStage().GetPrimAtPath(path))):
            continue
        offsets, vertices = vectors(shape.GetOffsetsAttr()), integers(shape.GetPointIndicesAttr())
        title, normals = shape.GetPrim().GetMetadata("displayName") or name, vectors(shape.GetNormalOffsetsAttr())
        vertices = vertices if len(vertices) or not len(offsets) else np.arange(count)
        morph = sparse_morph(title, weights.get(name, 0.0), vertices, offsets, normals, count)
        if morph is None:
            dropped.append(MISMATCHED_KEYS)
        if shape.GetAuthoredInbetweens():
            dropped.append(IN_BETWEENS)
        if morph:
            yield morph


def _default_weights(prim: Any) -> dict[str, float]:
    """Only an animation holds weights. The default is its value outside of time, or its only sample."""
    animation = UsdSkel.Animation(inherited_target(inherited_target(prim, "skel:skeleton"), "skel:animationSource"))
    if not animation or not (weights := animation.GetBlendShapeWeightsAttr()):
        return {}
    amounts = weights.Get() or (None if weights.ValueMightBeTimeVarying() else value(weights))
    return dict(zip(value(animation.GetBlendShapesAttr()) or (), amounts or (), strict=False))
