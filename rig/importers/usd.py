"""Reads the meshes of a USD stage as one. It needs the usd extra."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, UsdLux, UsdSkel, UsdUtils

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.scene_join import SceneJoin
from beastwright.rig.importers.scene_rules import HIDDEN, LOWER_LODS, OWN_CLIPS, OWN_RIG, lower_lods
from beastwright.rig.importers.usd_geometry import scene_mesh
from beastwright.rig.importers.usd_layers import Layers, damaged
from beastwright.rig.importers.usd_materials import UsdSurfaces
from beastwright.rig.importers.usd_metadata import OBSTACLES, RECORD_KEY
from beastwright.rig.importers.usd_values import FIRST, inherited_target, matrices, value

_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
_SHOWN, _PROXY, _HIDDEN = range(3)
_UNREAD = (
    (UsdGeom.Curves, "curves"),
    (UsdGeom.Points, "points"),
    (UsdGeom.Gprim, "shapes that are not meshes"),
    (UsdGeom.Camera, "cameras"),
    (UsdLux.BoundableLightBase, "lights"),
    (UsdLux.NonboundableLightBase, "lights"),
    (UsdSkel.Skeleton, OWN_RIG),
)


class _MeshPrim(NamedTuple):
    prim: Any
    instances: Floats
    """These matrices (n, 4, 4) apply after its own world matrix. Only a point instancer gives more than one."""
    rank: int


def read_usd(project: Project) -> MeshAsset | None:
    quiet = UsdUtils.CoalescingDiagnosticDelegate()  # USD would print its warnings, with the names of its sources.
    try:
        return _StageReader(project).asset()
    except (Tf.ErrorException, LookupError, TypeError, ValueError, ArithmeticError, RuntimeError) as error:
        raise damaged(project.mesh) from error
    finally:
        quiet.TakeUncoalescedDiagnostics()


class _StageReader:
    def __init__(self, project: Project) -> None:
        self._project, self._layers, self._join = project, Layers(project), SceneJoin(project)
        self._stage, self._transforms = self._layers.stage, UsdGeom.XformCache(FIRST)
        self._stage.SetEditTarget(self._stage.GetSessionLayer())

    def asset(self) -> MeshAsset | None:
        """Proxies are read if there is nothing else to render, and hidden meshes and guides if there is no proxy."""
        join, layers = self._join, self._layers
        self._choose_first_lods()
        found = list(self._below(self._stage.GetPseudoRoot(), np.eye(4)[None], _SHOWN))
        if not found:
            layers.explain_empty()
        best = min((each.rank for each in found), default=_SHOWN)
        join.notes += [self._project.note("layer", name) for name in layers.lacking]
        join.dropped += [HIDDEN if each.rank == _HIDDEN else "proxies" for each in found if each.rank > best]
        if layers.has_value_clips:
            join.dropped.append("value clips")
        surfaces, to_metres = UsdSurfaces(layers, join.dropped), self._to_metres()
        for prim, instances, _ in (each for each in found if each.rank == best):
            join.add(scene_mesh(prim, surfaces, join.dropped), to_metres @ instances @ self._place(prim))
        return join.asset()

    def _to_metres(self) -> Floats:
        """A stage that declares no unit is left as it is."""
        stage, matrix = self._stage, np.eye(4)
        metres = UsdGeom.GetStageMetersPerUnit(stage) if UsdGeom.StageHasAuthoredMetersPerUnit(stage) else 1
        axes = _Z_UP if UsdGeom.GetStageUpAxis(stage) == UsdGeom.Tokens.z else np.eye(3)
        matrix[:3, :3] = axes * (metres if 0 < metres < np.inf else 1)
        return matrix

    def _choose_first_lods(self) -> None:
        """A variant set called LOD changes to `LOD0`, if it has that. Every other set keeps its selection."""
        for path in [prim.GetPath() for prim in self._stage.Traverse() if prim.HasVariantSets()]:
            prim = self._stage.GetPrimAtPath(path)
            for name in prim.GetVariantSets().GetNames() if prim else ():
                variants = prim.GetVariantSet(name)
                lower = dict(zip(names := variants.GetVariantNames(), lower_lods(names), strict=True))
                if any(lower.values()) and lower.get(variants.GetVariantSelection(), True):
                    variants.SetVariantSelection(next(each for each in names if not lower[each]))
                if len(names) > 1:
                    self._join.dropped.append(LOWER_LODS if any(lower.values()) else "its other variants")

    def _below(self, parent: Any, instances: Floats, rank: int) -> Iterator[_MeshPrim]:
        every = parent.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive))
        children = [child for child in every if child.GetSpecifier() == Sdf.SpecifierDef]
        for child, lower in zip(children, lower_lods([child.GetName() for child in children]), strict=True):
            if lower:
                self._join.dropped.append(LOWER_LODS)
            elif child.GetName() != OBSTACLES or not self._is_our_export(child):
                yield from self._from(child, instances, rank)

    def _is_our_export(self, prim: Any) -> bool:
        return any(RECORD_KEY in layer.customLayerData for layer in prim.GetStage().GetLayerStack())

    def _from(self, prim: Any, instances: Floats, rank: int) -> Iterator[_MeshPrim]:
        if drawn := UsdGeom.Imageable(prim):
            purpose = value(drawn.GetPurposeAttr())
            hidden = value(drawn.GetVisibilityAttr()) == UsdGeom.Tokens.invisible or purpose == UsdGeom.Tokens.guide
            rank = max(rank, _HIDDEN if hidden else _PROXY if purpose == UsdGeom.Tokens.proxy else _SHOWN)
        if prim.IsA(UsdGeom.PointInstancer):
            yield from self._instanced(UsdGeom.PointInstancer(prim), instances, rank)
            return
        if prim.IsA(UsdGeom.Mesh):
            yield _MeshPrim(prim, instances, rank)
        elif rank == _SHOWN or not prim.IsA(UsdGeom.Gprim):
            self._join.dropped += [title for kind, title in _UNREAD if prim.IsA(kind)][:1]
        if prim.IsA(UsdSkel.Animation) and any(each.ValueMightBeTimeVarying() for each in prim.GetAttributes()):
            self._join.dropped.append(OWN_CLIPS)
        yield from self._below(prim, instances, rank)

    def _instanced(self, instancer: Any, instances: Floats, rank: int) -> Iterator[_MeshPrim]:
        """A prototype keeps its own transform, and not those of the prims above it."""
        kinds = np.array(value(instancer.GetProtoIndicesAttr()) or (), int)
        options = UsdGeom.PointInstancer.ExcludeProtoXform, UsdGeom.PointInstancer.IgnoreMask
        places = matrices(instancer.ComputeInstanceTransformsAtTime(FIRST, FIRST, *options))
        if len(places) != len(kinds):
            self._join.dropped.append("a point instancer whose arrays do not match")
            return
        shown = np.array(instancer.ComputeMaskAtTime(FIRST) or [True] * len(kinds), bool)
        for number, path in enumerate(instancer.GetPrototypesRel().GetTargets()):
            prototype, own = self._stage.GetPrimAtPath(path), places[shown & (kinds == number)]
            if prototype and len(own) and not instancer.GetPath().HasPrefix(path):
                check_size(self._project.mesh, len(instances) * len(own))
                within = self._world(instancer.GetPrim()) @ own @ np.linalg.inv(self._world(prototype.GetParent()))
                yield from self._from(prototype, (instances[:, None] @ within).reshape(-1, 4, 4), rank)

    def _world(self, prim: Any) -> Floats:
        return np.array(self._transforms.GetLocalToWorldTransform(prim)).T

    def _place(self, prim: Any) -> Floats:
        """A skinned mesh has the shape in which it was bound, and goes where its root joint rests."""
        skeleton = UsdSkel.Skeleton(inherited_target(prim, "skel:skeleton"))
        joints = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance("skel:jointIndices")
        if not skeleton or not joints.HasAuthoredValue():
            return self._world(prim)
        place = self._world(skeleton.GetPrim())
        rests, binds = value(skeleton.GetRestTransformsAttr()), value(skeleton.GetBindTransformsAttr())
        if rests and binds and binds[0].GetDeterminant():
            place = place @ np.array(binds[0].GetInverse() * rests[0]).T
        bound = value(UsdSkel.BindingAPI(prim).GetGeomBindTransformAttr())
        return place if bound is None else place @ np.array(bound).T
