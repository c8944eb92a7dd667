"""Builds an animator's controls on an imported creature. They need only Blender's constraints and simple drivers."""

import bpy

from .assembly import build
from .operators import OPERATORS
from .panels import PANELS

__all__ = ["build", "register", "unregister"]

register, unregister = bpy.utils.register_classes_factory((*OPERATORS, *PANELS))
