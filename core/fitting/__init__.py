"""Finds the genes that match a reference mesh."""
