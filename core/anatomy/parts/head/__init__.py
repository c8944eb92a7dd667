"""The head and its features."""
