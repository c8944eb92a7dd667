"""Readers for meshes from other programs."""
