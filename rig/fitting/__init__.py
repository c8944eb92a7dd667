"""Finds the creature and the pose that match a mesh."""
