"""A mesh divided into pieces, and the meshes that follow from the artist's choice for each."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import BeastwrightError
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.scenery_choices import SceneryChoices
from beastwright.core.mesh_asset.stored_values import finite, indices, reporting_damage, require
from beastwright.core.scenery.caps import capped
from beastwright.core.scenery.piece import BASES, Kind, Piece, PieceSummary
from beastwright.core.scenery.thumbnails import thumbnails
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit

_LABELS = "scenery_labels"
_MOST_FLAT_SHADED = 20_000  # triangles
_SHARP, _MOST_SHARP = 0.7, 0.1  # the cosine between the normals of a face and its corner, and a share of the area


@dataclass(frozen=True, eq=False)
class Scenery:
    asset: MeshAsset
    choices: SceneryChoices
    labels: NDArray[np.uint8]
    """Each face has the number of its piece. One that has 0 is always bound."""
    kinds: tuple[Kind, ...] = ()
    base_normal: Floats | None = None
    fused: bool = False
    """The base is one surface with something that stands on it, so splitting them leaves holes."""

    @classmethod
    def none_in(cls, asset: MeshAsset, choices: SceneryChoices) -> "Scenery":
        return cls(asset, choices, np.zeros(len(asset.faces), np.uint8))

    def choosing(self, choices: SceneryChoices) -> "Scenery":
        return replace(self, choices=choices)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        found = (Piece(n, kind, np.flatnonzero(self.labels == n), "bound") for n, kind in enumerate(self.kinds, 1))
        return tuple(each._replace(treatment=self.choices.of(each.number, each.recognised)) for each in found)

    @property
    def up(self) -> Floats | None:
        """Return the base's upward normal. A base that the artist binds is part of the animal, and shows nothing."""
        split = any(piece.kind in BASES and piece.treatment != "bound" for piece in self.pieces)
        return self.base_normal if split else None

    @property
    def body(self) -> MeshAsset:
        """Return all that is bound, which is the mesh itself if nothing is split off."""
        return self._body[0]

    @property
    def body_vertices(self) -> Ints:
        """Return the index in the whole mesh of each vertex of the body. Those round a closed hole occur twice."""
        return self._body[1]

    @cached_property
    def unbound(self) -> tuple[MeshAsset, ...]:
        """Return the static meshes, in the file's space."""
        meshes, counts = [], Counter[str]()
        for piece in self.pieces:
            if piece.treatment == "unbound":
                name = piece.kind.title() if piece.recognised else "Prop"
                counts[name] += 1
                name += f"_{counts[name]}" if counts[name] > 1 else ""
                mesh = self._subset(self.labels == piece.number)[0]
                flat = _is_smoothed_over_edges(mesh) and self._normals_are_computed
                meshes.append(replace(mesh, name=name, normals=None if flat else mesh.normals, morphs=(), notes=()))
        return tuple(meshes)

    def summaries(self) -> tuple[PieceSummary, ...]:
        pictures = thumbnails(self.asset, self.pieces, self.base_normal) if self.pieces else []
        return tuple(
            PieceSummary(piece.number, str(piece), piece.recognised, piece.treatment, picture)
            for piece, picture in zip(self.pieces, pictures, strict=True)
        )

    def to_stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        up = None if self.base_normal is None else self.base_normal.tolist()
        return {"kinds": self.kinds, "up": up, "fused": self.fused}, {_LABELS: self.labels}

    @classmethod
    def from_stored(
        cls, asset: MeshAsset, facts: dict[str, Any] | None, arrays: Mapping[str, NDArray[Any]], choices: SceneryChoices
    ) -> "Scenery":
        """A mesh that was stored with no `facts` was bound whole."""
        if facts is None:
            return cls.none_in(asset, choices)
        with reporting_damage():
            kinds, up = tuple(facts["kinds"]), None if facts["up"] is None else finite(facts["up"], 3)
            require(set(kinds) <= set(get_args(Kind)))
            indices(arrays[_LABELS], len(kinds) + 1, len(asset.faces))
            return cls(asset, choices, arrays[_LABELS], kinds, up, bool(facts["fused"]))

    @cached_property
    def _bound(self) -> NDArray[np.bool_]:
        return ~np.isin(self.labels, [piece.number for piece in self.pieces if piece.treatment != "bound"])

    @cached_property
    def _body(self) -> tuple[MeshAsset, Ints]:
        if self._bound.all():
            return self.asset, np.arange(len(self.asset.positions))
        if not self._bound.any():
            raise BeastwrightError("No piece of the mesh is left to bind. Make at least one of them bound.")
        return self._subset(self._bound)

    @cached_property
    def _normals_are_computed(self) -> bool:
        """A file with no normals is given smooth ones, which suit an animal but not a plinth."""
        normals = self.asset.normals
        return normals is not None and np.allclose(normals, self.asset.smooth_normals(), atol=1e-3)

    @cached_property
    def _welded_faces(self) -> Ints:
        return self.asset.welded().points[self.asset.faces]

    def _subset(self, kept: NDArray[np.bool_]) -> tuple[MeshAsset, Ints]:
        subset, vertices = self.asset.keeping(kept)
        if not self.fused or self.base_normal is None:
            return subset, vertices
        subset, rows = capped(subset, self._welded_faces[kept], self._welded_faces[~kept], self.base_normal)
        return subset, vertices[rows]


def _is_smoothed_over_edges(mesh: MeshAsset) -> bool:
    if mesh.normals is None or mesh.tangents is not None or len(mesh.faces) > _MOST_FLAT_SHADED:
        return False
    a, b, c = mesh.positions[mesh.faces.T] / mesh.size
    crosses = cross(b - a, c - a)
    sharp = dot(mesh.normals[mesh.faces.T], unit(crosses)).min(axis=0) < _SHARP
    return bool(length(crosses)[sharp].sum() > _MOST_SHARP * length(crosses).sum())
