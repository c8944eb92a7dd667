"""Watching one creature move in the large viewport."""
