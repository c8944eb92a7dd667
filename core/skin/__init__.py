"""Surfaces for a Body: the continuous skin and the proxy."""
