"""Dials, which change a whole creature when its body is built, and leave its other genes as they are."""
