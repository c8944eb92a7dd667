"""Readers for meshes from other programs, and for the creatures that exports embed."""
