"""Puts an outside mesh on a creature's rig."""
