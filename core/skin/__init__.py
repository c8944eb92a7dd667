"""Builds meshes from a `Body`: the continuous skin and the proxy."""
