"""The side panels, each a small view of the studio."""
