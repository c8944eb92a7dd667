"""Reduces a closed mesh to a budget of triangles, and keeps its UVs."""
