"""Caches and background work that the window's views share."""
