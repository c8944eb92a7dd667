"""What the process that runs ufbx sends back. Arrays are the bytes of doubles or of unsigned 32-bit integers."""

from msgspec import Struct

Matrix = tuple[tuple[float, float, float], ...]
"""These are the four columns of an affine transform."""


class UfbxLayer(Struct):
    values: bytes
    indices: bytes
    """Each corner has one."""


class UfbxShape(Struct):
    name: str
    weight: float
    vertices: bytes
    offsets: bytes
    normal_offsets: bytes
    in_betweens: bool


class UfbxCluster(Struct):
    joint: int
    joint_to_world: Matrix
    """This is the joint's matrix when the skin was bound."""
    geometry_to_joint: Matrix
    weight_count: int


class UfbxGeometry(Struct):
    positions: UfbxLayer
    faces: bytes
    """Each has its first corner and its count of corners."""
    slots: bytes
    normals: UfbxLayer | None
    uvs: list[tuple[str, UfbxLayer]]
    colours: list[UfbxLayer]
    shapes: list[UfbxShape]
    clusters: list[UfbxCluster]


class UfbxNode(Struct):
    name: str
    parent: int | None
    to_world: Matrix
    geometry_to_world: Matrix
    geometry: int | None
    materials: list[int]
    hidden: bool
    lower_lod: bool
    """It is a child of a LOD group, and not the first."""
    role: str


class UfbxTexture(Struct):
    names: list[str]
    """The relative path comes before the absolute one."""
    content: bytes
    uv_set: str
    clamped: tuple[bool, bool]
    offset: tuple[float, float]
    scale: tuple[float, float]
    rotation: float


class UfbxInput(Struct):
    value: list[float]
    """It has one number, or three for a colour, or none if the file gives none."""
    textures: list[int]
    """A layered texture or a network of shaders has several."""


class UfbxMaterial(Struct):
    name: str
    shader: str
    inputs: dict[str, UfbxInput]
    """The keys are ufbx's names for its PBR and FBX maps, and `Opacity`."""
    double_sided: bool


class UfbxScene(Struct):
    triangle_count: int
    """If this is over the limit, there is no geometry."""
    creator: str
    axes: tuple[int, int, int]
    """They point right, up and to the front. The numbers 0 to 5 stand for +X, -X, +Y, -Y, +Z and -Z."""
    metres: float
    nodes: list[UfbxNode]
    """A parent comes before its children."""
    geometries: list[UfbxGeometry]
    materials: list[UfbxMaterial]
    textures: list[UfbxTexture]
    holds: list[str]
    """These are ufbx's names for the lists of the scene that are not empty."""
    truncated: bool
    """An array was shorter than its mesh needs."""
