"""Imported and exported meshes with their materials, and the form in which a pool stores them."""
