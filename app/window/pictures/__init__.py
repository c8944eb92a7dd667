"""Saves pictures of what the window shows."""
