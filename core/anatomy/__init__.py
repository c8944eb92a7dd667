"""Builds a `Body` from a genome."""
