"""Turns a generated skin into a mesh with textures, cards and levels of detail."""
