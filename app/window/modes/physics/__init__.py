"""The Physics view."""
