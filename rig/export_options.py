"""The table of export formats, the options and presets of an export, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from beastwright.core.animation import MAX_VALUE
from beastwright.core.errors import BeastwrightError, check_range, quoted
from beastwright.core.extras import need_extra

Geometry = Literal["skin", "solid", "proxy", "mesh"]
"""`solid` is the skin fused with its shells. `mesh` is the artist's own, or else the format's usual geometry."""
GEOMETRIES: tuple[Geometry, ...] = get_args(Geometry)
SUBDIVISIONS, MOST_SUBDIVISIONS = 1, 3
TEXTURE_SIZE, TEXTURE_SIZES = 2048, (1024, 2048, 4096)
MOST_LODS = 6
FEWEST_JOINTS = 16
FEWEST_TRIANGLES = 1000


class FileFormat(NamedTuple):
    title: str
    writer: str
    """This names a function in `exporters`, which takes an `ExportData` and a file stem and returns `ExportFiles`."""
    holds_clips: bool = True
    extra: str | None = None
    endings: tuple[str, ...] = ()
    """A format of several files lists their endings here. All of the files start with one name and a dot."""
    record_ending: str | None = None
    """This is the ending of the file that holds the export record, if the main file does not."""
    shape_only: bool = False
    """It holds no rig, texture or creature, so its exports are always static."""
    one_clip: bool = False
    """It holds only the first of the clips that are asked for."""

    @property
    def usual_geometry(self) -> Geometry:
        """A file of only the shape is for printing, which needs one watertight piece."""
        return "solid" if self.shape_only else "skin"


FORMATS = {
    "glb": FileFormat("GLB: everything in one file", "gltf.glb_files"),
    "gltf": FileFormat("glTF: the same, as text", "gltf.gltf_files"),
    "fbx": FileFormat("FBX: one file, with a take for each clip", "fbx.document.fbx_files"),
    "obj": FileFormat(
        "OBJ: the mesh, with weights beside it",
        "obj.obj_files",
        holds_clips=False,
        endings=(".weights.json", ".obj", ".mtl", ".png", ".jpg"),
        record_ending=".weights.json",
    ),
    "usd": FileFormat("USD: a file for each clip", "usd.usd_files", extra="usd", endings=(".usd", ".textures")),
    "usdz": FileFormat("USDZ: the first clip, for a phone", "usdz.usdz_files", extra="usd", one_clip=True),
    "stl": FileFormat("STL: only the shape, in the current pose", "stl.stl_files", holds_clips=False, shape_only=True),
}
CLIP_FORMATS = tuple(name for name, each in FORMATS.items() if each.holds_clips)
GLTF_FORMATS = ("glb", "gltf")


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    format: str = "glb"
    geometry: Geometry | None = None  # None becomes the format's usual geometry.
    subdivide: int = SUBDIVISIONS  # Level 0 is the cage, and each further level has four times the faces.
    texture: bool = True  # Bake the surface to pictures, in place of vertex colours.
    texture_size: int = TEXTURE_SIZE
    max_joints: int | None = None
    max_triangles: int | None = None
    lods: int = 1  # Each further level of detail has about half of the triangles of the one before.
    clips: Sequence[str] | None = field(default=None, hash=False)
    """These are names of clips, poses and sets of clips. None writes all of the poses and clips."""
    root_motion: bool = False  # Generated clips carry the creature forward, and do not play on the spot.
    controls: Mapping[str, Sequence[float]] = field(default_factory=dict, hash=False)
    """These control values become a clip named `pose`."""
    static: bool = False  # Write the current pose as a mesh with no rig.
    source: bool = True  # Embed the creature, so that the file can be opened and bred from.
    for_maya: bool = False
    """Write USD in centimetres, with joints whose Euler angles are zero in the bind pose.

    An FBX is like that already, and gets no map on its shininess. Other formats ignore it.
    """
    for_unreal: bool = False
    """Write FBX as triangles, with green down in normal maps and no map on its shininess. Other formats ignore it."""
    for_godot: bool = False  # Change the names that Godot would misread. Other formats than GLB and glTF ignore it.

    def __post_init__(self) -> None:
        if self.geometry is None and self.format in FORMATS:
            object.__setattr__(self, "geometry", FORMATS[self.format].usual_geometry)
        for what, value, choices in (("format", self.format, FORMATS), ("geometry", self.geometry, GEOMETRIES)):
            if value not in choices:
                raise BeastwrightError(f"There is no {what} {quoted(value)}. Use one of {', '.join(choices)}.")
        if FORMATS[self.format].shape_only:
            for name, forced in (("static", True), ("texture", False), ("source", False)):
                object.__setattr__(self, name, forced)
        check_range("subdivision level", self.subdivide, 0, MOST_SUBDIVISIONS)
        if self.texture_size not in TEXTURE_SIZES:
            sizes = ", ".join(map(str, TEXTURE_SIZES))
            raise BeastwrightError(f"A texture cannot be {quoted(self.texture_size)} pixels wide. Use one of {sizes}.")
        check_range("number of levels of detail", self.lods, 1, MOST_LODS)
        if self.lods > 1 and FORMATS[self.format].shape_only:
            raise BeastwrightError(f"{self.format.upper()} cannot hold levels of detail. Export one level at a time.")
        if self.max_joints is not None and self.max_joints < FEWEST_JOINTS:
            raise BeastwrightError(f"A rig cannot have as few as {self.max_joints} joints. Allow {FEWEST_JOINTS}.")
        if self.max_triangles is not None and self.max_triangles < FEWEST_TRIANGLES:
            raise BeastwrightError(
                f"A creature cannot have as few as {self.max_triangles} triangles. Allow {FEWEST_TRIANGLES}."
            )
        if isinstance(self.clips, str):
            raise BeastwrightError(f"The clips must be a list of names, not the text {quoted(self.clips)}.")
        if self.static and (self.clips or self.root_motion):
            raise BeastwrightError("A static mesh cannot hold a clip. Leave out one or the other.")
        animated = self.clips or self.root_motion or (self.controls and not self.static)
        if animated and not FORMATS[self.format].holds_clips:
            raise BeastwrightError(
                f"{self.format.upper()} cannot hold a pose or a clip. Export as glb, fbx or usd, or as static."
            )
        for name, numbers in self.controls.items():
            if len(numbers) not in (1, 3) or not all(abs(number) <= MAX_VALUE for number in numbers):
                raise BeastwrightError(
                    f"The control {quoted(name)} needs one or three numbers, up to {MAX_VALUE:,.0f}."
                )

    def check_installed(self) -> None:
        if extra := FORMATS[self.format].extra:
            need_extra(extra)

    @property
    def generated_geometry(self) -> Geometry:
        """This is what is written unless a bound mesh is."""
        return (
            FORMATS[self.format].usual_geometry if self.geometry is None or self.geometry == "mesh" else self.geometry
        )

    @property
    def ending(self) -> str:
        """This is added to the file's name, so that a static mesh does not replace a rigged one."""
        return "_posed" if self.static else ""


@dataclass(frozen=True)
class CreatureFileOptions:
    whole: bool = False  # Write the stars, tags, note and bound mesh too.


class Preset(NamedTuple):
    title: str
    options: ExportOptions


PRESETS = {
    "blender": Preset("Blender", ExportOptions()),
    "maya": Preset("Maya", ExportOptions(format="usd", for_maya=True)),
    "maya-fbx": Preset("Maya, as FBX", ExportOptions(format="fbx", for_maya=True)),
    "houdini": Preset("Houdini", ExportOptions(format="usd")),
    "unity": Preset("Unity", ExportOptions(max_joints=256, max_triangles=30_000)),
    "unity-fbx": Preset("Unity, as FBX", ExportOptions(format="fbx", max_joints=256, max_triangles=30_000)),
    "unreal": Preset("Unreal", ExportOptions(root_motion=True, max_joints=256)),
    "unreal-fbx": Preset(
        "Unreal, as FBX", ExportOptions(format="fbx", root_motion=True, max_joints=256, for_unreal=True)
    ),
    "godot": Preset("Godot", ExportOptions(max_joints=256, max_triangles=30_000, for_godot=True)),
}


@dataclass(frozen=True)
class Exported:
    path: Path
    joints: int
    triangles: int
    clips: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # These tell the user what the format could not hold.
    lower_lods: tuple[int, ...] = ()  # These are the triangles in each level of detail after the first.

    @property
    def contents(self) -> str:
        counts = {"joint": self.joints, "triangle": self.triangles, "clip": len(self.clips)}
        listed = ", ".join(f"{n:,} {what}s" if n > 1 else f"1 {what}" for what, n in counts.items() if n)
        if not self.lower_lods:
            return listed
        return f"{listed}, {len(self.lower_lods) + 1} levels of detail down to {self.lower_lods[-1]:,} triangles"
