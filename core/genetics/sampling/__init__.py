"""Samples new creatures from archetypes, features and palettes."""
