"""The OpenGL renderer and its contexts."""
