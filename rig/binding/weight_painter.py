"""The weight brush."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from beastwright.core.anatomy.body import opposite
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import MIRROR, Floats, Ints, length, smoothstep
from beastwright.rig.binding.brush_settings import BrushTool, WeightBrush
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import INFLUENCES, Weights, normalise

_SMOOTHING_PASSES = 12  # at most, for a brush that is many edges wide
_ON_MIDLINE = 1e-3  # This is a fraction of the mesh's size.


class WeightPainter:
    """Vertices at one position are painted together, so that seams stay closed."""

    def __init__(self, asset: MeshAsset, skeleton: Skeleton) -> None:
        self._firsts, self._points, faces = asset.welded()
        self._places = (asset.positions[self._firsts] / asset.size).astype(np.float32)
        ends, count = (faces.ravel(), faces[:, [1, 2, 0]].ravel()), len(self._firsts)
        half = sparse.csr_array((np.ones(faces.size, bool), ends), shape=(count, count))
        self._links = sparse.csr_array(half + half.T)
        self.size = asset.size
        self._twins = skeleton.twins
        self._lopsided = np.zeros(len(skeleton.names), bool)
        """These joints are off the midline and have no twin, so the other side holds something else."""
        for name, joints in skeleton.chains.items():
            off_midline = np.abs(skeleton.positions[joints, 0]).max() > _ON_MIDLINE * asset.size
            self._lopsided[joints] = off_midline and opposite(name) == name
        self._heirs = skeleton.parents.copy()
        self._heirs[:2] = 1, 2  # the root moves no skin, so the pelvis gives to the spine

    def dab(self, weights: Weights, vertex: int, brush: WeightBrush) -> Ints:
        """Changes `weights` in place, over the surface that is joined to a vertex. Returns the vertices reached."""
        centre = int(self._points[vertex])
        sides = [(centre, brush.joint)]
        if brush.mirrored and not self._lopsided[brush.joint]:
            gaps = length(self._places - self._places[centre] * MIRROR.astype(np.float32))
            if gaps.min() < max(brush.radius, 0.02):
                sides.append((int(gaps.argmin()), int(self._twins[brush.joint])))
        pressures = [self._pressure(point, brush) for point, _ in sides]
        points = np.flatnonzero(sum(pressures))
        around = np.union1d(points, self._links[points].indices)
        table, rows = weights.taking(self._firsts[around]).table(len(self._twins)), np.searchsorted(around, points)
        joints = np.union1d(table.indices, [each for _, j in sides for each in (j, self._heirs[j])])
        mix, strongest = table[:, joints].toarray(), np.max(pressures, axis=0)[points, None]
        if brush.tool is BrushTool.SMOOTH:
            links = self._links[points][:, around].astype(float)
            for _ in range(min(len(points) // 40 + 1, _SMOOTHING_PASSES)):
                mix[rows] += strongest * ((links @ mix + mix[rows]) / (links.sum(axis=1)[:, None] + 1) - mix[rows])
        else:
            total = np.sum(pressures, axis=0)[points, None]
            mix[rows] += sum(
                (pressure[points, None] * strongest / total) * (self._goal(mix[rows], joints, joint, brush) - mix[rows])
                for pressure, (_, joint) in zip(pressures, sides, strict=True)
            )
        padded = np.pad(mix[rows], ((0, 0), (0, INFLUENCES)))
        top = np.argsort(-padded, axis=1)[:, :INFLUENCES]
        fresh = normalise(np.pad(joints, (0, INFLUENCES))[top], np.take_along_axis(padded, top, 1))
        vertices = np.flatnonzero(np.isin(self._points, points, kind="table"))
        own = np.searchsorted(points, self._points[vertices])
        weights.joints[vertices], weights.values[vertices] = fresh.joints[own], fresh.values[own]
        return vertices

    def _pressure(self, centre: int, brush: WeightBrush) -> Floats:
        """Another limb that is within the radius, but not joined there, is left alone."""
        gaps = length(self._places - self._places[centre])
        near = np.flatnonzero(gaps < brush.radius)
        start = int(np.searchsorted(near, centre))
        joined = near[breadth_first_order(self._links[near][:, near], start, return_predecessors=False)]
        pressure = np.zeros(len(gaps))
        pressure[joined] = brush.strength * smoothstep(brush.radius, 0.3 * brush.radius, gaps[joined])
        return pressure

    def _goal(self, mix: Floats, joints: Ints, joint: int, brush: WeightBrush) -> Floats:
        """Return the weights at full pressure. Removed weight goes to the other joints, or to the parent if there are
        none."""
        if brush.tool is BrushTool.ADD:
            return np.broadcast_to((joints == joint).astype(float), mix.shape)
        others = mix * (joints != joint)
        others += 1e-6 * (joints == self._heirs[joint])
        return np.asarray(others / others.sum(axis=1, keepdims=True))
