"""The Crowd Rating window."""
