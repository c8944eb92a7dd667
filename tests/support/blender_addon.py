"""Runs inside Blender: installs the add-on, imports a folder's files, sculpts and sends, and saves what it sees."""

import json
import sys
from pathlib import Path

import bpy

FOLDER = Path(sys.argv[sys.argv.index("--") + 1])
AS_EXTENSION = "extension" in sys.argv
SECONDS = 0.4
scene, seen = bpy.context.scene, {}


def install():
    if AS_EXTENSION:
        bpy.ops.extensions.package_install_files(filepath=str(FOLDER / "addon.zip"), repo="user_default")
    else:
        bpy.ops.preferences.addon_install(filepath=str(FOLDER / "addon.zip"))
        bpy.ops.preferences.addon_enable(module="beastwright_blender")
    [name] = (each for each in bpy.context.preferences.addons.keys() if "beastwright" in each)  # noqa: SIM118
    return name


def load(name, **options):
    bpy.ops.import_scene.beastwright(filepath=str(FOLDER / name), **options)
    return bpy.context.object


def refusal(operator, **options):
    try:
        operator(**options)
    except RuntimeError as error:
        return str(error)


def points(items):
    return [(x, z, -y) for x, y, z in (each.co for each in items)]


def census():
    kinds = ("objects", "collections", "meshes", "materials", "images", "actions", "shape_keys", "armatures")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def shader(material):
    inputs = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    values = {each.name: each.default_value for each in inputs if each.type == "VALUE"}
    return values | {each.name: "linked" for each in inputs if each.links}


def describe(thing):
    mesh = thing.data
    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else ()
    return {
        "points": points(mesh.vertices),
        "polygons": [list(each.vertices) for each in mesh.polygons],
        "uvs": [tuple(each.uv) for layer in mesh.uv_layers for each in layer.data],
        "colours": [tuple(each.color) for layer in mesh.color_attributes for each in layer.data],
        "smooth": all(each.use_smooth for each in mesh.polygons),
        "modifiers": [each.type for each in thing.modifiers],
        "levels": [(each.levels, each.render_levels) for each in thing.modifiers if each.type == "SUBSURF"],
        "keys": [key.name for key in keys],
        "materials": {each.name: shader(each) for each in mesh.materials},
        "visible": thing.visible_get() and not thing.users_collection[0].hide_render,
    }


def posed(armature, clip):
    """The first level's skin at a time in a clip, without its subdivision."""
    skin = next(each for each in armature.children if "_LOD0" in each.name and "_fur" not in each.name)
    addon.actions.assign(armature, addon.creature_data.clips_of(armature)[clip])
    frame = SECONDS * scene.render.fps
    scene.frame_set(int(frame), subframe=frame % 1)
    skin.modifiers[-1].show_viewport = False
    found = points(skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)
    skin.modifiers[-1].show_viewport = True
    return {"fps": scene.render.fps, "points": found}


def select(*things):
    bpy.ops.object.select_all(action="DESELECT")
    for thing in things:
        thing.select_set(True)
    bpy.context.view_layer.objects.active = things[0] if things else None


def save_sculpt(name):
    bpy.ops.export_scene.beastwright(filepath=str(FOLDER / name))


addon = sys.modules[install()]
before = census()
seen["refused"] = {
    name: refusal(bpy.ops.import_scene.beastwright, filepath=str(FOLDER / name))
    for name in ("foreign.glb", "cut.glb", "missing.glb")
} | {"empty": refusal(bpy.ops.beastwright.send)}
importing = sys.modules[f"{addon.__name__}.import_creature"]
import_clips, importing.import_clips = importing.import_clips, None
seen["refused"]["fault"] = refusal(bpy.ops.import_scene.beastwright, filepath=str(FOLDER / "bound.glb"))
importing.import_clips = import_clips
seen["untouched"] = census() == before

scene.render.engine = "BLENDER_WORKBENCH"
first = load("skin.glb")
seen["engine"] = scene.render.engine
seen["census"] = census()
seen["objects"] = {each.name: describe(each) for each in first.children if each.type == "MESH"}
seen["first"] = posed(first, "roar")
bpy.data.actions["Wolf_roar"].use_frame_range = True
bpy.data.actions["Wolf_roar"].frame_end = 3
for ending in ("glb", "fbx"):
    bpy.ops.export_scene.beastwright_engine(filepath=str(FOLDER / f"engine.{ending}"), file_format=ending.upper())
animation, subdivision = first.animation_data, bpy.data.objects["Wolf_LOD0"].modifiers["Subdivision"]
seen["after engine"] = [animation.action.name, len(animation.nla_tracks), subdivision.show_viewport]
bpy.data.actions["Wolf_roar"].use_frame_range = False
scene.render.fps = 24
second = load("skin.glb", controls=False)
seen["second"] = posed(second, "roar")
bound = load("bound.glb", controls=False)
seen["bound"] = describe(bound.children[0])
seen["refused"]["no source"] = refusal(bpy.ops.beastwright.send)
save_sculpt("bound again.glb")
select()
seen["refused"]["several"] = refusal(bpy.ops.beastwright.send)

# The first creature is posed and moved. It is swollen on a shape key, and gets a mirrored horn on a bone.
skin = bpy.data.objects["Wolf_LOD0"]
first.location, first.rotation_euler = (3, 1, 2), (0, 0, 1)
swell = skin.shape_key_add(name="swell", from_mix=False)
for point in swell.data:
    point.co.x *= 1.2
swell.value = 1
bpy.data.objects["Wolf_LOD0_fur"].hide_set(True)
bpy.ops.mesh.primitive_cone_add(vertices=7, radius1=0.02, depth=0.2)
horn = bpy.context.object
horn.parent, horn.parent_type, horn.parent_bone, horn.scale = first, "BONE", "head", (-1, 1, 1)
skin.vertex_groups["head"].add([0], 1, "REPLACE")
for group in (each for each in skin.vertex_groups if each.name != "head"):
    group.remove([0])
for group in skin.vertex_groups:
    group.remove([1])
select(first, *first.children)
bpy.ops.object.duplicate()  # The copy is in the same collection, and is no part of the sculpt.
copies = bpy.context.selected_objects[:]
select(skin)
bpy.ops.object.mode_set(mode="EDIT")
before = census()
bpy.ops.beastwright.send()
changed = [kind for kind, names in census().items() if names != before[kind]]
seen["restored"] = [changed, skin.mode, skin.select_get(), first.data.pose_position]
bpy.ops.object.mode_set(mode="OBJECT")
addon.operators.check_inbox()
seen["status"] = bpy.context.window_manager.beastwright_status
[sent] = addon.inbox.inbox_folder().glob("*.glb")
sent.with_suffix(".txt").write_text("An answer.")
sent.rename(FOLDER / "sent.glb")
seen["answered"] = [addon.operators.check_inbox(), bpy.context.window_manager.beastwright_status]

bpy.data.batch_remove(copies)
horn.hide_set(True)
skin.shape_key_remove(swell)
skin.modifiers.new("Multires", "MULTIRES")
bpy.ops.object.multires_subdivide(modifier="Multires")
save_sculpt("multires.glb")
skin.shape_key_clear()
skin.modifiers.remove(skin.modifiers["Multires"])
skin.modifiers.remove(skin.modifiers["Subdivision"])
skin.modifiers.new("Remesh", "REMESH").voxel_size = max(skin.dimensions) / 50
save_sculpt("remeshed.glb")

skin.modifiers.clear()
[overlay] = (area.spaces[0].overlay for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
seen["bones shown"] = []
for mode in ("SCULPT", "OBJECT"):
    bpy.ops.object.mode_set(mode=mode)
    bpy.context.view_layer.update()
    seen["bones shown"].append(overlay.show_bones)
bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
seen["status in another file"] = bpy.context.window_manager.beastwright_status

bpy.ops.preferences.addon_disable(module=addon.__name__)
seen["disabled"] = not hasattr(bpy.types, "BEASTWRIGHT_PT_creature")
(FOLDER / "seen.json").write_text(json.dumps(seen))
