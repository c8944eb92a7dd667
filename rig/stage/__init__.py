"""Creatures on a stage: who they are, where they go, how they move there, and the export of it all."""
