"""Meshes as other programs have them, and as a pool keeps them."""
