"""What is drawn, as plain arrays. Nothing here imports Qt or OpenGL."""
