"""Briefs, which say in words what creatures should be like."""
