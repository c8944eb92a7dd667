"""Builds an animator's controls on an imported creature. They need only Blender's constraints and simple drivers."""

import bpy

from .assembly import build
from .operators import OPERATORS
from .panels import PANELS
from .scaling import follow_applied_scale

__all__ = ["build", "register", "unregister"]

_register_classes, _unregister_classes = bpy.utils.register_classes_factory((*OPERATORS, *PANELS))


def register() -> None:
    _register_classes()
    bpy.app.handlers.depsgraph_update_post.append(follow_applied_scale)


def unregister() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(follow_applied_scale)
    _unregister_classes()
