"""What the artist is working on, and its undo history. Nothing here imports Qt."""
