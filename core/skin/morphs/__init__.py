"""Shapes the morph targets of a cage: those of its faces, and its breath."""
