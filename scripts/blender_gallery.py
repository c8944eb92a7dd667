"""Poses the dragon with the Blender add-on's controls, and renders it with Cycles. Run it with a Python that has bpy:

beastwright export assets/archetypes/dragon.creature --clips none --out build
python scripts/blender_gallery.py build/Dragon.glb docs/gallery/blender.webp
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler, Matrix, Vector

sys.path.insert(0, str(Path(__file__).parents[1] / "app"))
from blender_addon.control_rig.builder import CHAIN, SIDE_COLOURS
from blender_addon.control_rig.description import description_of
from blender_addon.import_creature import import_creature

# Offsets are in heights of the hips, and turns are in degrees. Both are in the armature's axes at rest.
MOVES = {
    "CTRL-body": (0, 0.2, 0.2),
    "CTRL-leg1_L": (0.2, -0.22, 0),
    "CTRL-leg1_R": (-0.24, -0.05, 0),
    "CTRL-leg2_L": (0.25, -0.25, 0.8),
    "CTRL-leg2_R": (-0.3, -0.3, 1.15),
    "CTRL-head": (0.05, -0.22, -0.25),
}
TURNS = {
    "CTRL-body": (-33, 0, 0),
    "CTRL-leg1_L": (0, 0, 16),
    "CTRL-leg1_R": (0, 0, -22),
    "CTRL-leg1_roll_R": (20, 0, 0),
    "CTRL-leg2_L": (15, 0, 8),
    "CTRL-leg2_R": (-15, 0, -15),
    "FK-leg2_toes_L": (20, 0, 0),
    "FK-leg2_toes_R": (20, 0, 0),
    "CTRL-head": (20, 0, -20),
    "FK-jaw": (16, 0, 0),
    "FK-tail1": (21, 0, -10),
    "CTRL-tail_bend": (4, 0, -40),
    "FK-wing1_main1_L": (-4, 10, -12),
    "FK-wing1_main1_R": (-14, -22, 22),
}
FACE = {"snarl": 1.0, "brow_down": 1.0, "nostrils_flare": 1.0, "frill_flare": 1.0}
VIEW, LENS, MARGIN = (0.36, -1, 0.08), 50, 1.14
LAMPS = [  # direction, colour, irradiance, and width as a fraction of the distance
    ((-0.5, -1, 0.9), (1.0, 0.9, 0.78), 7.5, 0.5),
    ((1, -0.5, 0.15), (0.7, 0.8, 1.0), 2.0, 0.9),
    ((0.9, 0.9, 0.55), (0.65, 0.8, 1.0), 9.0, 0.3),
    ((-1, 0.6, 0.45), (1.0, 0.6, 0.35), 8.0, 0.3),
]
FLOOR, SKY = (0.04, 0.045, 0.055), (0.022, 0.026, 0.036)
WIRE = 0.0005  # This is the radius of a control's line, as a fraction of the creature's size.


def pose(rig: Any) -> None:
    bones, height = rig.pose.bones, rig.data.bones["pelvis"].head_local.z
    for name in {*MOVES, *TURNS}:
        offset, axes = Vector(MOVES.get(name, (0, 0, 0))) * height, bones[name].bone.matrix_local.to_3x3().to_4x4()
        turn = Euler([math.radians(angle) for angle in TURNS.get(name, (0, 0, 0))])
        bones[name].matrix_basis = axes.inverted() @ Matrix.LocRotScale(offset, turn, None) @ axes
    for name in FACE.keys() & rig.keys():
        rig[name] = FACE[name]
    rig.update_tag()


def add(name: str, data: Any, location: Any = (0, 0, 0), back: Any = None) -> Any:
    added = bpy.data.objects.new(name, data)
    added.location = location
    if back:
        added.rotation_euler = Vector(back).to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(added)
    return added


def material(name: str, **inputs: Any) -> Any:
    made = bpy.data.materials.new(name)
    for key, value in inputs.items():
        made.node_tree.nodes["Principled BSDF"].inputs[key.replace("_", " ")].default_value = value
    return made


def add_studio(points: Any, centre: Any, size: float) -> None:
    scene = bpy.context.scene
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), back=VIEW)
    scene.camera.data.lens, scene.camera.data.clip_end = LENS * MARGIN, 1000 * size
    fitted = [each for point in points for each in point]
    scene.camera.location = scene.camera.camera_fit_coords(bpy.context.evaluated_depsgraph_get(), fitted)[0]
    scene.camera.data.lens = LENS
    for direction, colour, irradiance, width in LAMPS:
        lamp, distance = bpy.data.lights.new("Lamp", "AREA"), 1.5 * size
        lamp.color, lamp.energy, lamp.size = colour, irradiance * math.pi * distance**2, width * distance
        add("Lamp", lamp, centre + distance * Vector(direction).normalized(), direction)
    add_floor(1.1 * size)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*SKY, 1)


def add_floor(radius: float) -> None:
    """It fades toward its edge, so that there is no horizon."""
    bpy.ops.mesh.primitive_plane_add()
    floor, paint = bpy.context.object, material("Floor", Base_Color=(*FLOOR, 1), Specular_IOR_Level=0)
    floor.scale = radius, radius, radius
    floor.data.materials.append(paint)
    nodes, links = paint.node_tree.nodes, paint.node_tree.links
    place, fade, ease = (nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "TexGradient", "MapRange"))
    fade.gradient_type, ease.interpolation_type = "SPHERICAL", "SMOOTHSTEP"
    ease.inputs["From Max"].default_value = 0.8
    links.new(place.outputs["Object"], fade.inputs[0])
    links.new(fade.outputs[1], ease.inputs[0])
    links.new(ease.outputs[0], nodes["Principled BSDF"].inputs["Alpha"])


def add_wires(rig: Any, size: float) -> None:
    """A render leaves out the shapes of bones, so the visible ones are copied as thin tubes that light nothing."""
    chains, wires = description_of(rig).chains, {}
    for side, (name, colour) in SIDE_COLOURS.items():
        linear = [(level / 255) ** 2.2 for level in bytes.fromhex(colour[1:])]
        wires[side] = bpy.data.curves.new(name, "CURVE")
        wires[side].dimensions, wires[side].bevel_depth = "3D", WIRE * size
        wires[side].materials.append(
            material(name, Base_Color=(0, 0, 0, 1), Emission_Color=(*linear, 1), Emission_Strength=0.9)
        )
        tubes = add(name, wires[side])
        tubes.visible_shadow = tubes.visible_diffuse = tubes.visible_glossy = False
    for bone in rig.pose.bones:
        collection = bone.bone.collections[0]
        if bone.custom_shape and not bone.hide and collection.is_visible and collection.name != "Face":
            own = bone.custom_shape_translation, bone.custom_shape_rotation_euler, bone.custom_shape_scale_xyz
            matrix, shape = bone.matrix @ Matrix.LocRotScale(*own), bone.custom_shape.data
            chain = chains[bone.bone.get(CHAIN, bone.name.removeprefix("VIS-"))]
            for edge in shape.edges:
                line = wires[chain.side].splines.new("POLY")
                line.points.add(1)
                for point, vertex in zip(line.points, edge.vertices, strict=True):
                    point.co = (matrix @ shape.vertices[vertex].co).to_4d()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("glb", type=Path)
    parser.add_argument("picture", type=Path, help="a .png or .webp")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--hide-controls", action="store_true")
    given = parser.parse_args()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = given.width, given.width * 5 // 8
    creature = import_creature(bpy.context, given.glb)
    pose(creature.armature)
    skin = creature.meshes[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    corners = [Vector(corner) for corner in skin.bound_box]
    points, size = [vertex.co.copy() for vertex in skin.data.vertices], max(skin.dimensions)
    add_studio(points, sum(corners, Vector()) / len(corners), size)
    if not given.hide_controls:
        add_wires(creature.armature, size)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", given.samples, True
    scene.view_settings.look = "AgX - Medium High Contrast"
    scene.render.image_settings.file_format = given.picture.suffix[1:].upper()
    scene.render.filepath = str(given.picture.resolve())
    bpy.ops.render.render(write_still=True)


main()
