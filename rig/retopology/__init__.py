"""Wraps a creature's quad skin onto an artist's sculpt, and bakes the sculpt to its textures."""
