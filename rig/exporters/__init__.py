"""The files that creatures leave in."""
