"""Opens a creature in a Blender that Beastwright has just started, whether or not the add-on is installed there."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

from . import register
from .creature_data import creature_of

_VIEW = Euler(np.radians([75, 0, 50]))
_DISTANCE = 1.3  # This is in diagonals of the creature's box.


def open_sent(path: str) -> None:
    """The file is alone in a scratch folder, which is removed."""
    if not hasattr(bpy.types, "BEASTWRIGHT_PT_creature"):
        register()
    cube = bpy.data.objects.get("Cube")
    if cube and cube.type == "MESH" and len(cube.data.vertices) == 8:
        bpy.data.batch_remove([cube.data, cube])
    try:
        bpy.ops.import_scene.beastwright(filepath=path)
    finally:
        shutil.rmtree(Path(path).parent, ignore_errors=True)
    _frame(creature_of(bpy.context.object))
    bpy.ops.object.mode_set(mode="POSE")
    _skip_splash()


def _frame(creature: Any) -> None:
    bpy.context.view_layer.update()
    meshes = [each for each in bpy.context.visible_objects if each.type == "MESH" and creature_of(each) == creature]
    corners = np.concatenate([np.array(each.bound_box) for each in meshes])
    low, high = corners.min(axis=0), corners.max(axis=0)
    size = float(np.linalg.norm(high - low))
    for space in (area.spaces[0] for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        view = space.region_3d
        view.view_location, view.view_distance = (low + high) / 2, _DISTANCE * size
        view.view_rotation = _VIEW.to_quaternion()
        space.clip_start, space.clip_end = min(space.clip_start, size / 100), max(space.clip_end, 20 * size)
    for area in bpy.context.window_manager.windows[0].screen.areas:
        if area.type == "VIEW_3D":
            area.spaces[0].shading.type, area.spaces[0].show_region_ui = "MATERIAL", True


def _skip_splash() -> None:
    """It would cover the creature. The preference is put back as soon as Blender has started."""
    view = bpy.context.preferences.view
    bpy.app.timers.register(partial(setattr, view, "show_splash", view.show_splash))
    view.show_splash = False
