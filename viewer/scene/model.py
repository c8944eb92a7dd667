"""A creature as plain arrays, ready to draw. Workers make these; only the renderer touches OpenGL."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.body import Chain
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.texture_mapping import Texture
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.export_options import Geometry
from beastwright.rig.skinning import skin_points
from beastwright.viewer.scene.clustering import clustered
from beastwright.viewer.scene.quantised_rows import QuantisedRows, Rows, as_floats

if TYPE_CHECKING:
    from beastwright.core.hide.layers import Settings
    from beastwright.core.mesh_asset.mesh_asset import Polygons
    from beastwright.rig.controls.control_rig import ControlRig
    from beastwright.rig.face_skin import FaceSkin
    from beastwright.rig.motion.clip_generator import ClipGenerator

FLOOR_REACH = 0.66
"""Half the side of the square of floor that the contact shadow covers."""
LAYOUT = (3, 3, 3, 4, 4, 4, 4)
"""Position; normal; linear colour; place in the pattern and its cut; solid marking, gloss, daylight and part; four
joints; and their weights."""
LIGHT, PART, JOINTS, WEIGHTS = 15, 16, slice(17, 21), slice(21, 25)
NORMAL, COLOUR = slice(3, 6), slice(6, 9)
UVS, ALPHA = (slice(9, 11), slice(11, 13)), 13  # an artist's own mesh has these in place of a pattern
_CLUSTERS = 17  # across a model


class RenderSubmesh(NamedTuple):
    start: int
    stop: int
    tint: tuple[float, ...]
    """The tint is linear RGBA."""
    texels: NDArray[np.uint8]
    """Texels are sRGB and alpha, with the top row first."""
    texture: Texture = Texture(0)
    """How the texels lie. Its UV set is one of the two in `UVS`."""
    cutoff: float = 0.0
    """The alpha below which it is cut away."""
    blended: bool = False


class RenderHide(NamedTuple):
    rows: Rows
    """Each vertex has the values that `hide.columns` names."""
    settings: "Settings"
    size: float
    """Its heights are fractions of this length."""

    @property
    def table(self) -> NDArray[np.float32]:
        return as_floats(self.rows)


@dataclass(frozen=True, eq=False)
class VertexData:
    """A mesh in the bind pose, laid out for the GPU."""

    rows: Rows
    """The columns (v, 25) are in the groups that `LAYOUT` gives."""
    faces: NDArray[np.uint32]
    pattern: str | None = None
    """The pattern that the shader must draw, if the colours do not hold it."""
    submeshes: tuple[RenderSubmesh, ...] = ()
    """Only an artist's own mesh has them. It is drawn from both sides."""
    sources: Ints | None = None
    """In a low level of detail, this is the source vertex of each vertex's weights."""
    subdivisions: int | None = None
    """If the faces are pairs that make quads, this is how many times their cage was subdivided."""
    polygons: "Polygons | None" = None
    """An artist's own mesh has them, unless it is all triangles."""
    hide: RenderHide | None = None
    cards: "VertexData | None" = None
    """Its fur and feathers have their place in a `Tile`, and that tile's number, in place of a pattern."""
    face: "FaceSkin | None" = None

    @property
    def vertices(self) -> NDArray[np.float32]:
        return as_floats(self.rows)

    @property
    def parts(self) -> Ints:
        """Return each vertex's index into `RenderModel.parts`."""
        return self.vertices[:, PART].astype(int)

    def skinned(self, skin_matrices: NDArray[np.float32], every: int = 1) -> Floats:
        rows = self.vertices[::every]
        return skin_points(rows[:, :3], skin_matrices, rows[:, JOINTS].astype(int), rows[:, WEIGHTS])

    def quantised(self) -> "VertexData":
        """Return a copy that looks the same in half the memory. Its vertices cannot be changed in place."""
        hide = self.hide and self.hide._replace(rows=QuantisedRows.of(self.hide.table))
        return replace(
            self, rows=QuantisedRows.of(self.vertices), hide=hide, cards=self.cards and self.cards.quantised()
        )

    def clustered(self, owners: Ints, density: float = _CLUSTERS) -> "VertexData":
        """Return a mesh with about `density` vertices to a unit of length. `owners` has each vertex's chain."""
        return VertexData(*clustered(self.vertices, self.faces, owners, PART, density), self.pattern)


@dataclass(frozen=True, eq=False)
class RenderPose:
    """A pose in a model's space, with the matrices (j, 3, 4) by which the GPU moves the skin."""

    skin_matrices: NDArray[np.float32]
    outline: Floats
    """These outermost points (n, 3) are used for framing."""
    contact: NDArray[np.uint8]
    """How dark the floor is under it, with rows along z."""
    under: tuple[float, float, float] = (0, 0, 0)
    """The point of the floor that the contact shadow is centred on."""
    travel: tuple[float, float, float, float] = (0, 0, 1, 0)
    """A creature is drawn on the spot, and the floor moves: the x and z of the model's origin on it, and the cosine
    and sine of its yaw."""
    hills: Floats | None = None
    """These are the waves (3, 4) of an uneven floor."""
    spacing: float | None = None
    """This is the spacing of the floor's lines, where a round number of metres will not do."""
    props: tuple[VertexData, NDArray[np.float32]] | None = None
    """A simulation's obstacles have their own matrices."""
    morphs: Floats | None = None
    face_turns: Floats | None = None
    """Both are those of a `WorldPose`."""


@dataclass(frozen=True, eq=False)
class Landmark:
    """Where a part of the genome is on the resting model."""

    part: str
    side: str
    points: Floats
    """These points (n, 3) run along the part's centre line, from its root."""
    radius: float


@dataclass(frozen=True, eq=False)
class RenderModel:
    """The model is shifted and scaled so that at rest it is centred over the origin, and its longest side is 1."""

    surface: VertexData
    coarse: VertexData | Ints
    """This is the `low_lod`. A plain draft has each vertex's chain instead, and is clustered only if that is needed."""
    bones: VertexData | None
    """Only a finished model has them."""
    rest: RenderPose
    metres: float
    """One unit of the model is this many metres."""
    middle: Floats
    """Where the model's origin is, in metres."""
    parts: tuple[str, ...]
    """The keys of the genome's parts that show, in `tree_order`."""
    landmarks: tuple[Landmark, ...]
    ink: Floats
    carriers: tuple[Chain, ...]
    """These are the chains that parts may be dropped on, in the bind pose and in metres, with only their tubes."""
    clip_generator: "ClipGenerator | None" = None
    genome: Genome | None = None
    geometry: Geometry = "skin"
    """With the genome, this is enough to build a draft's finished model."""
    scenery: tuple[tuple[VertexData, VertexData], ...] = ()
    """Each unbound piece of an artist's mesh has its surface and its low level of detail. No pose moves them."""
    exported_joints: int = 0
    """A finished model's export has so many joints, which include the helper and face joints."""

    @cached_property
    def low_lod(self) -> VertexData:
        """This has fewer triangles, and is drawn on slow drivers while the picture moves."""
        return self.coarse if isinstance(self.coarse, VertexData) else self.surface.clustered(self.coarse)

    @property
    def rig(self) -> "ControlRig | None":
        return self.clip_generator.rig if self.clip_generator else None

    @property
    def joints(self) -> int:
        return len(self.rest.skin_matrices)

    @property
    def outline(self) -> Floats:
        return self.rest.outline

    @property
    def points(self) -> Floats:
        return self.surface.skinned(self.rest.skin_matrices)

    def from_metres(self, points: Floats) -> Floats:
        """Return points (..., 3) in the model's space."""
        return (points - self.middle) / self.metres

    def to_metres(self, points: Floats) -> Floats:
        return points * self.metres + self.middle

    @property
    def nbytes(self) -> int:
        coarse = self.coarse if isinstance(self.coarse, VertexData) else None
        parts = [part for part in {self.surface, self.surface.cards, coarse, self.bones} if part]
        parts += {part for piece in self.scenery for part in piece}
        pictures = {id(submesh.texels): submesh.texels.nbytes for part in parts for submesh in part.submeshes}
        hide = self.surface.hide.rows.nbytes if self.surface.hide else 0
        morphs = sum(3 * morph.offsets.nbytes for part in parts if part.face for morph in part.face.morphs)
        meshes = sum(part.rows.nbytes + part.faces.nbytes for part in parts)
        return meshes + sum(pictures.values()) + hide + morphs
