"""Recognises the floor, plinth and loose props in an artist's mesh, and splits them from the animal."""
