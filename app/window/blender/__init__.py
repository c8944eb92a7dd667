"""Sending a creature to Blender, and taking sculpts back."""
