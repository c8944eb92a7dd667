"""Binds an imported mesh to a creature's rig."""
