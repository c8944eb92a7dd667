"""The Crowd window."""
