"""The views that can fill the middle of the window, one to a folder."""
