"""Finds which way is up and forward on a mesh of an animal."""
