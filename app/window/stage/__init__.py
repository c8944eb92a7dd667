"""The Stage window."""
