"""Reference pictures: their palettes, and the image-text model that compares creatures with them and with words."""
