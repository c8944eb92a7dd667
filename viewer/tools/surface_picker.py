"""Turns a pixel into a spot on a carrier's skin, while a part is dragged over the body."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.sockets import Host
from beastwright.core.genes.part import Part
from beastwright.core.genetics.attaching import Spot
from beastwright.core.vectors import Floats, fractions_along, length, sample
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.scene.picking import face_seen

_REACH = 36  # A pointer this many pixels off the body still holds the part to its outline.
_SNAP, _EDGE_ON = 8, 0.75  # A spot snaps to the midline from this many pixels below it, up to this sine of its angle.
_SHOULDER = 0.2  # This much of an arm or a leg looks like the part that carries it, and so counts as that part.
_MUSCLED = (ChainType.LEG, ChainType.ARM)
_AXIAL = (ChainType.SPINE, ChainType.TORSO, ChainType.NECK, ChainType.HEAD, ChainType.TAIL)


class SurfacePicker:
    """It keeps the body as it was when the drag began, so that the preview cannot move what the pointer is over."""

    def __init__(
        self, model: RenderModel, camera: Camera, size: tuple[int, int], root: Part, carriers: Mapping[str, str]
    ) -> None:
        """`carriers` maps the key of each part whose skin counts to that of its carrier. It sees through the others."""
        self._model, self._root, self._projected = model, root, partial(camera.pixels, size=size)
        self._side_on = abs(camera.axes[2][0]) > 0.5
        self._chains: dict[str, list[Chain]] = {}
        for chain in model.carriers:
            if chain.part in carriers:
                self._chains.setdefault(carriers[chain.part], []).append(chain)
        self._by_name = {chain.name: (key, chain) for key, chains in self._chains.items() for chain in chains}
        self._carriers = [carriers.get(key) for key in model.parts]
        self._parts, faces, points = model.surface.parts, model.surface.faces.astype(int), model.points
        counted = np.array([carrier in self._chains for carrier in self._carriers])[self._parts]
        self._faces = faces[counted[faces].all(axis=1)]
        self._vertices = np.unique(self._faces)
        self._pixels, self._nearness = self._projected(points), points @ camera.axes[2]

    def spot_at(self, pixel: Floats) -> Spot | None:
        hit = face_seen(self._pixels, self._nearness, self._faces, pixel)
        if hit is None:
            gaps = length(self._pixels[self._vertices] - pixel)
            if gaps.min(initial=np.inf) > _REACH:
                return None
            hit = self._vertices[[gaps.argmin()]], np.ones(1)
        (corners, weights), model = hit, self._model
        carrier = self._carriers[self._parts[corners[weights.argmax()]]]
        assert carrier is not None
        point = model.to_metres(weights @ model.surface.vertices[corners, :3])  # in the bind pose
        chain = min(self._chains[carrier], key=lambda chain: _distance(chain, point))
        spot = self._spot(carrier, chain, point)
        if chain.role in _MUSCLED and spot.place < _SHOULDER and chain.parent in self._by_name:
            carrier, chain = self._by_name[chain.parent]
            spot = self._spot(carrier, chain, point)
        if chain.side or abs(math.sin(spot.around)) > _EDGE_ON:
            return spot
        # Seen from the side, the midline is the outline, and so is too narrow on the screen to hit.
        around = math.pi * (abs(spot.around) > math.pi / 2)
        shift = Host(chain, self._root, girth=0.0).socket(spot.place, around, spot.lean).origin - point
        here, there = self._projected(weights @ model.points[corners] + np.outer([0, 1], shift / model.metres))
        return spot._replace(around=around) if abs(here[1] - there[1]) < _SNAP and self._side_on else spot

    def _spot(self, carrier: str, chain: Chain, point: Floats) -> Spot:
        if chain.side == "_R":
            chain, point = chain.mirrored(), point * (-1, 1, 1)
        place, around, lean = Host(chain, self._root, girth=0.0).attachment_at(point)
        return Spot(carrier, place, around, lean, twinned=bool(chain.side) and chain.role not in _AXIAL)


def _distance(chain: Chain, point: Floats) -> float:
    line = chain.profile.points
    return float(length(sample(np.linspace(0, 1, 40), fractions_along(line), line) - point).min())
