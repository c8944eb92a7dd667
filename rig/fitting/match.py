"""The result of a fit."""

SCULPT_POSE = "Sculpt"
"""A fitted creature has a pose of this name, in which it lies on the mesh."""
